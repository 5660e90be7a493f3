add_library(felsic_test_drivers STATIC
  c_drivers.cpp driver.cpp magma_drivers.cpp problem.cpp routine_drivers.cpp solver_drivers.cpp
  ../sparse/problems.cpp)
target_link_libraries(felsic_test_drivers PUBLIC felsic_test_support felsic_magma)
target_compile_options(felsic_test_drivers PRIVATE -O0)
felsic_tell_formats(felsic_test_drivers)
# These do the tests' own arithmetic, on millions of entries.
set_source_files_properties(problem.cpp ../sparse/problems.cpp PROPERTIES COMPILE_OPTIONS -O1)

felsic_add_test(memory attempt.cpp exhaustion_test.cpp soak_test.cpp ../support/failing_new.cpp)
felsic_link_suitesparse(felsic_test_memory suitesparseconfig)
# A process of its own, in which nothing of CUDA has started yet.
felsic_add_test(full_gpu attempt.cpp full_gpu_test.cpp)
felsic_add_test(threads threads_test.cpp)
felsic_add_test(interruption interruption_test.cpp long_calls_test.cpp ../sparse/problems.cpp)
# The tests on a GPU watch the free memory of the whole card, so they run apart and alone.
if(FELSIC_HAS_CUDA)
  add_test(NAME gpu_memory COMMAND felsic_test_memory --gtest_brief=1)
  set_tests_properties(memory PROPERTIES ENVIRONMENT GTEST_FILTER=-*/gpu)
  set_tests_properties(gpu_memory PROPERTIES ENVIRONMENT GTEST_FILTER=*/gpu)
  set_tests_properties(gpu_memory full_gpu PROPERTIES RUN_SERIAL ON)
endif()

foreach(name memory full_gpu threads)
  target_link_libraries(felsic_test_${name} PRIVATE felsic_test_drivers)
endforeach()
