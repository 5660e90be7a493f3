# Enables CUDA and sets FELSIC_HAS_CUDA, if it is wanted and nvcc is found.
set(FELSIC_HAS_CUDA OFF)
if(FELSIC_CUDA)
  find_program(CMAKE_CUDA_COMPILER nvcc HINTS ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES bin)
endif()
if(NOT FELSIC_CUDA OR NOT CMAKE_CUDA_COMPILER)
  message(STATUS "Felsic: building without CUDA")
  return()
endif()

# Hopper's code, and code that any card from Ampere on can compile when it loads.
set(CMAKE_CUDA_ARCHITECTURES "80-virtual;90-real" CACHE STRING "The GPUs to build for")
enable_language(CUDA)
find_package(CUDAToolkit 12 REQUIRED)
set(FELSIC_HAS_CUDA ON)

# CMake before 3.25.2 does not know that nvcc has C++20.
if(NOT CMAKE_CUDA20_STANDARD_COMPILE_OPTION)
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
endif()
set(CMAKE_CUDA_STANDARD 20)
add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda;--expt-relaxed-constexpr;-Xcompiler=-Wall,-Wextra>")
