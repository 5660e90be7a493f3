add_executable(felsic_test_distributed
  failure_test.cpp layouts.cpp main.cpp solve_test.cpp ../mixed/checks.cpp ../mixed/problems.cpp
  ../sparse/problems.cpp ../support/failing_new.cpp)
set_target_properties(felsic_test_distributed PROPERTIES OUTPUT_NAME felsic-test-distributed)
target_link_libraries(felsic_test_distributed PRIVATE felsic_test_support felsic_mpi felsic_engines)
target_compile_options(felsic_test_distributed PRIVATE -O0)

enable_language(C)
add_executable(felsic_test_mpi_c calls.c ../c/checks.c)
set_target_properties(felsic_test_mpi_c PROPERTIES OUTPUT_NAME felsic-test-mpi-c C_STANDARD 99 C_EXTENSIONS OFF)
target_link_libraries(felsic_test_mpi_c PRIVATE felsic_mpi felsic_engines m)
target_compile_options(felsic_test_mpi_c PRIVATE -O0 -Wall -Wextra -Wpedantic $<$<BOOL:${FELSIC_WERROR}>:-Werror>)

find_package(nlohmann_json REQUIRED)
felsic_add_test(mpi_cli command_test.cpp)
target_link_libraries(felsic_test_mpi_cli PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(felsic_test_mpi_cli PRIVATE
  FELSIC_PROGRAM_FOLDER="$<TARGET_FILE_DIR:felsic_cli>" FELSIC_MPIEXEC="${MPIEXEC_EXECUTABLE}")
add_dependencies(felsic_test_mpi_cli felsic_cli felsic_mpi_cli)

add_test(NAME mpi_c COMMAND ${MPIEXEC_EXECUTABLE} -n 3 $<TARGET_FILE:felsic_test_mpi_c>)
if(TARGET felsic_bench_mpi)
  add_test(NAME mpi_bench_dense COMMAND ${MPIEXEC_EXECUTABLE} -n 2 $<TARGET_FILE:felsic_bench_mpi> dense 150)
  add_test(NAME mpi_bench_sparse COMMAND ${MPIEXEC_EXECUTABLE} -n 2 $<TARGET_FILE:felsic_bench_mpi> sparse 7)
endif()
add_test(NAME mpi_examples COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/examples.sh ${installed} ${PROJECT_SOURCE_DIR}/examples/mpi)
foreach(ranks 1 2 3 4)
  add_test(NAME mpi_on_${ranks}
           COMMAND ${MPIEXEC_EXECUTABLE} -n ${ranks} $<TARGET_FILE:felsic_test_distributed> --gtest_brief=1)
endforeach()

# A rank that waits for ever is a failure.
get_property(tests DIRECTORY PROPERTY TESTS)
set_tests_properties(${tests} PROPERTIES TIMEOUT 600 ENVIRONMENT "${mpi_environment}")

# Gives clang-tidy the example's flags.
add_library(felsic_mpi_example OBJECT ../../examples/mpi/sparse.cpp)
target_link_libraries(felsic_mpi_example PRIVATE felsic_mpi)
