add_library(felsic_mpi SHARED
  block_cyclic_system.cpp distributed_system.cpp files.cpp mumps.cpp row_system.cpp scalapack.cpp
  scalapack_factors.cpp solver.cpp spread.cpp team.cpp)
add_library(Felsic::mpi ALIAS felsic_mpi)
set_target_properties(felsic_mpi PROPERTIES EXPORT_NAME mpi)
target_link_libraries(felsic_mpi PUBLIC felsic $<BUILD_INTERFACE:MPI::MPI_CXX> PRIVATE felsic_internal felsic_engines)
# The loops over whole matrices are in the main library and in the engines.
target_compile_options(felsic_mpi PRIVATE -O2)
