felsic_add_test(multigrid choice_test.cpp cycle_test.cpp meshes.cpp products_test.cpp ../sparse/problems.cpp)
# These files do the tests' own arithmetic.
set_source_files_properties(meshes.cpp ../sparse/problems.cpp PROPERTIES COMPILE_OPTIONS -O1)
