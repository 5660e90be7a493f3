felsic_add_test(rules
  backward_error_test.cpp budgets_test.cpp correctors_test.cpp escalation_test.cpp forward_error_test.cpp
  foresight_test.cpp learning_test.cpp rank_test.cpp resolve_test.cpp singularity_test.cpp stopping_test.cpp)
