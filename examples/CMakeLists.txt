# Against an installed Felsic: cmake -S examples -B FOLDER -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.22)
project(FelsicExamples LANGUAGES C CXX Fortran)
find_package(Felsic REQUIRED)

function(add_example name source library)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE ${library})
endfunction()

add_example(solve_cpp solve.cpp Felsic::felsic)
add_example(solve_c solve.c Felsic::felsic)
add_example(solve_fortran solve.f90 Felsic::fortran)
add_example(magma_dense magma_dense.c Felsic::magma)
add_example(magma_sparse magma_sparse.cpp Felsic::magma)
add_example(magma_module magma_module.F90 Felsic::magma)
