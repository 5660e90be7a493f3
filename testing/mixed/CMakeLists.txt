felsic_add_test(mixed accuracy_test.cpp checks.cpp failure_test.cpp ladder_test.cpp solver_test.cpp)
