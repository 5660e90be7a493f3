# Enables CUDA and sets FELSIC_HAS_CUDA, if it is wanted and nvcc is found.
set(FELSIC_HAS_CUDA OFF)
if(FELSIC_CUDA)
  find_program(CMAKE_CUDA_COMPILER nvcc HINTS ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES bin)
endif()
if(NOT FELSIC_CUDA OR NOT CMAKE_CUDA_COMPILER)
  message(STATUS "Felsic: building without CUDA")
  return()
endif()

# An nvcc before 12.0 lacks C++20, and each nvcc refuses the versions of GCC that are newer than itself.
if(NOT FELSIC_WORKING_NVCC STREQUAL CMAKE_CUDA_COMPILER)
  set(host $ENV{CUDAHOSTCXX} ${CMAKE_CUDA_HOST_COMPILER})
  list(TRANSFORM host PREPEND -ccbin=)
  separate_arguments(flags UNIX_COMMAND "$ENV{CUDAFLAGS} ${CMAKE_CUDA_FLAGS}")
  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} ${host} ${flags} -std=c++20 -x cu -E /dev/null
                  RESULT_VARIABLE failed OUTPUT_QUIET ERROR_VARIABLE complaint)
  if(failed)
    message(WARNING "Felsic: building for the CPU alone. A GPU needs nvcc from CUDA 12.0 or later, and a GCC that it accepts, "
                    "which CUDAHOSTCXX can name. ${CMAKE_CUDA_COMPILER} said:\n${complaint}")
    return()
  endif()
  set(FELSIC_WORKING_NVCC ${CMAKE_CUDA_COMPILER} CACHE INTERNAL "")
endif()

# Ampere's code, Hopper's, and code that any newer card can compile when it loads.
set(CMAKE_CUDA_ARCHITECTURES "80-real;90" CACHE STRING "The GPUs to build for")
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

# Every cuda/ folder builds into this module, which the library opens on first use of a GPU.
add_library(felsic_cuda MODULE)
set_target_properties(felsic_cuda PROPERTIES CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden)
target_include_directories(felsic_cuda PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(felsic_cuda PRIVATE CUDA::cudart_static CUDA::cublas CUDA::cublasLt ${CMAKE_DL_LIBS})
target_link_options(felsic_cuda PRIVATE LINKER:--no-undefined)
