# What the benchmark shares with the tests, and so must not need GoogleTest.
add_library(felsic_reference STATIC algebra.cpp backward_error.cpp lapack.cpp matrices.cpp ratios.cpp)
set_source_files_properties(algebra.cpp matrices.cpp ratios.cpp PROPERTIES COMPILE_OPTIONS -O1)
target_link_libraries(felsic_reference PUBLIC felsic felsic_internal PkgConfig::OpenBLAS)

if(GTest_FOUND)
  add_library(felsic_test_support STATIC assertions.cpp devices.cpp padded.cpp protected_arena.cpp simulated_gpu.cpp)
  target_link_libraries(felsic_test_support PUBLIC felsic_reference GTest::gtest)
  target_compile_options(felsic_test_support PRIVATE -O1)
endif()
