# The tests import what a wheel holds.
set(site ${PROJECT_BINARY_DIR}/python)
file(GLOB_RECURSE package_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/interfaces/python/*.py)
add_custom_command(OUTPUT ${site}/stamp
  COMMAND ${CMAKE_COMMAND} -E env --unset=DESTDIR ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --prefix ${site}
          --component python > install.log
  COMMAND ${CMAKE_COMMAND} -E touch ${site}/stamp
  DEPENDS felsic felsic_cli felsic_python $<TARGET_NAME_IF_EXISTS:felsic_cuda> $<TARGET_NAME_IF_EXISTS:felsic_matlab>
          ${package_files})
add_custom_target(felsic_python_installed ALL DEPENDS ${site}/stamp)

add_test(NAME python COMMAND ${Python_EXECUTABLE} -B -m pytest --quiet ${CMAKE_CURRENT_SOURCE_DIR})
get_property(reads_archives GLOBAL PROPERTY FELSIC_READS_ARCHIVES)
set(left_out "$<$<NOT:$<BOOL:${reads_archives}>>:.npz> $<$<NOT:$<TARGET_EXISTS:felsic_matlab>>:.mat>")
set_tests_properties(python PROPERTIES ENVIRONMENT "PYTHONPATH=${site};FELSIC_TEST_WITHOUT=${left_out}")
