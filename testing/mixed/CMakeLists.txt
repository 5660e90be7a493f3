felsic_add_test(mixed accuracy_test.cpp checks.cpp cholesky_test.cpp failure_test.cpp foresight_test.cpp forward_test.cpp
                      refinement_test.cpp least_squares_checks.cpp least_squares_test.cpp problems.cpp solver_test.cpp
                      rank_test.cpp)
add_subdirectory(rules)
