felsic_add_test(batched blas_test.cpp checked_test.cpp guards_test.cpp mixed_test.cpp solvers_test.cpp)
