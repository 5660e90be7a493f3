# Against an installed Felsic: cmake -S examples/mpi -B FOLDER -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.22)
project(FelsicMpiExamples LANGUAGES C CXX)
find_package(Felsic REQUIRED COMPONENTS mpi)

add_executable(sparse sparse.cpp)
target_link_libraries(sparse PRIVATE Felsic::mpi)

# This one makes a grid, so it calls ScaLAPACK itself.
pkg_search_module(ScaLAPACK REQUIRED IMPORTED_TARGET scalapack-openmpi scalapack)
add_executable(dense dense.c)
target_link_libraries(dense PRIVATE Felsic::mpi PkgConfig::ScaLAPACK)
