felsic_add_test(properties
  edges_test.cpp exact_rank.cpp hard_problem.cpp judge.cpp judge_test.cpp oracle.cpp
  least_squares_judge.cpp least_squares_problem.cpp least_squares_trial.cpp
  problem.cpp properties_test.cpp structure.cpp trials.cpp)
# These do the tests' own arithmetic.
set_source_files_properties(exact_rank.cpp least_squares_judge.cpp oracle.cpp PROPERTIES COMPILE_OPTIONS -O2)
