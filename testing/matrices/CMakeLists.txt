felsic_add_test(matrices
  generators_test.cpp harwell_boeing_test.cpp other_programs_test.cpp packing_test.cpp reader_test.cpp
  sparse_files_test.cpp tables_test.cpp writer_test.cpp)

get_property(reads_archives GLOBAL PROPERTY FELSIC_READS_ARCHIVES)
target_compile_definitions(felsic_test_matrices PRIVATE FELSIC_READS_ARCHIVES=$<BOOL:${reads_archives}>
                                                        FELSIC_READS_MATLAB=$<TARGET_EXISTS:felsic_matlab>)
if(TARGET felsic_matlab)
  add_dependencies(felsic_test_matrices felsic_matlab)
endif()
