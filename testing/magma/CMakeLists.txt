felsic_add_test(magma dense_test.cpp runtime_test.cpp old/sparse_outputs_test.cpp old/sparse_test.cpp old/testings_test.cpp)
target_link_libraries(felsic_test_magma PRIVATE felsic_magma_testing)
target_include_directories(felsic_test_magma BEFORE PRIVATE ${installed_headers}/felsic-magma
                                                            ${installed_headers}/felsic-magma/testing)
add_dependencies(felsic_test_magma felsic_installed)

if(FELSIC_HAS_FORTRAN)
  add_executable(felsic_test_magma_fortran module_test.F90)
  set_target_properties(felsic_test_magma_fortran PROPERTIES OUTPUT_NAME felsic-test-magma-fortran)
  target_link_libraries(felsic_test_magma_fortran PRIVATE felsic_magma felsic_magma_module)
  target_include_directories(felsic_test_magma_fortran PRIVATE . ${PROJECT_SOURCE_DIR}/interfaces/magma/fortran)
  target_compile_options(felsic_test_magma_fortran PRIVATE -O0 $<$<Fortran_COMPILER_ID:GNU>:-ffree-line-length-none>)
  add_test(NAME magma-fortran COMMAND felsic_test_magma_fortran)
  add_test(NAME magma-all-called COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/all_called.sh ${installed}/lib
                                         $<TARGET_FILE:felsic_test_magma> $<TARGET_FILE:felsic_test_magma_fortran>)
endif()
