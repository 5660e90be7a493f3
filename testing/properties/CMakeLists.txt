felsic_add_test(properties edges_test.cpp judge.cpp judge_test.cpp oracle.cpp problem.cpp properties_test.cpp trials.cpp)
# This file does the tests' own arithmetic.
set_source_files_properties(oracle.cpp PROPERTIES COMPILE_OPTIONS -O2)
