felsic_add_test(sparse endings_test.cpp formats_test.cpp krylov_test.cpp multiply_test.cpp problems.cpp
                iterative_solver_test.cpp krylov_defaults_test.cpp
  krylov_rules_test.cpp preconditioner_test.cpp)
felsic_add_test(direct direct_checks.cpp direct_failure_test.cpp direct_refactor_test.cpp direct_test.cpp
                direct_indefinite_test.cpp direct_structure_test.cpp
                analysis_test.cpp hard_systems_test.cpp factorization_test.cpp one_solver_test.cpp problems.cpp ../mixed/checks.cpp)
felsic_add_test(structure dense_rows_test.cpp null_space_test.cpp problems.cpp triangle_test.cpp)
felsic_add_test(ordering ordering_test.cpp ordering_option_test.cpp matching_test.cpp suitesparse_order_test.cpp
                problems.cpp)
# This file does the tests' own arithmetic, on millions of entries.
set_source_files_properties(problems.cpp PROPERTIES COMPILE_OPTIONS -O1)
