felsic_add_test(matrices
  generators_test.cpp harwell_boeing_test.cpp other_programs_test.cpp packing_test.cpp reader_test.cpp
  sparse_files_test.cpp tables_test.cpp writer_test.cpp)
felsic_tell_formats(felsic_test_matrices)
