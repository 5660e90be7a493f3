felsic_add_test(factors access_test.cpp indefinite_test.cpp many_solves_test.cpp ../mixed/checks.cpp ../sparse/problems.cpp)
