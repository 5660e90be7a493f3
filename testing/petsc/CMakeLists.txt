add_executable(felsic_test_petsc direct_test.cpp main.cpp multigrid_test.cpp)
set_target_properties(felsic_test_petsc PROPERTIES OUTPUT_NAME felsic-test-petsc)
target_include_directories(felsic_test_petsc PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(felsic_test_petsc PRIVATE felsic_with_petsc GTest::gtest)
target_compile_options(felsic_test_petsc PRIVATE -O0)
add_dependencies(felsic_test_petsc felsic_petsc)

add_test(NAME petsc COMMAND felsic_test_petsc --gtest_brief=1 -dll_append $<TARGET_FILE:felsic_petsc>)
add_test(NAME petsc_examples COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/example.sh ${installed}/${CMAKE_INSTALL_LIBDIR}/libfelsic_petsc.so
                                     ${PROJECT_SOURCE_DIR}/examples/petsc/poisson.c)
set_tests_properties(petsc petsc_examples PROPERTIES TIMEOUT 600 ENVIRONMENT "${mpi_environment}")
