felsic_add_test(matrices
  generators_test.cpp other_programs_test.cpp packing_test.cpp reader_test.cpp sparse_files_test.cpp writer_test.cpp)

get_property(reads_archives GLOBAL PROPERTY FELSIC_READS_ARCHIVES)
set_source_files_properties(packing_test.cpp PROPERTIES
  COMPILE_DEFINITIONS FELSIC_READS_ARCHIVES=$<BOOL:${reads_archives}>)
