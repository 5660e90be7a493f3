cmake_minimum_required(VERSION 3.22)
project(Felsic VERSION 0.1.0 LANGUAGES CXX)

option(FELSIC_CUDA "Build the GPU module, if nvcc is found" ON)
option(FELSIC_ARCHIVES "Read .tar.gz archives, if libarchive is found" ON)
option(FELSIC_GPL "Use the GPL modules of SuiteSparse: UMFPACK and SuiteSparseQR" ON)
option(FELSIC_MPI "Build the solvers over MPI, if Open MPI, ScaLAPACK and MUMPS are found" ON)
option(FELSIC_PYTHON "Build the Python package, with the nanobind of Python_EXECUTABLE" OFF)
option(FELSIC_TESTS "Build the tests and the benchmark" ${PROJECT_IS_TOP_LEVEL})
option(FELSIC_WERROR "Treat warnings as errors" OFF)
option(FELSIC_COVERAGE "Count the lines that run, for gcov" OFF)
set(FELSIC_SANITIZE "" CACHE STRING "Sanitizers for the host's code: address,undefined or thread")

# The same on every distribution.
set(CMAKE_INSTALL_LIBDIR lib CACHE STRING "Where the libraries go, within the prefix")
include(GNUInstallDirs)
set(CMAKE_INSTALL_RPATH $ORIGIN $ORIGIN/../${CMAKE_INSTALL_LIBDIR})
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

include(cmake/Compiler.cmake)
include(cmake/Cuda.cmake)
include(cmake/Fortran.cmake)
include(cmake/SuiteSparse.cmake)

find_package(PkgConfig REQUIRED)
pkg_check_modules(OpenBLAS REQUIRED IMPORTED_TARGET openblas)
find_package(fmt REQUIRED)
find_package(Threads REQUIRED)
include(cmake/Mpi.cmake)

add_library(felsic SHARED)
add_library(Felsic::felsic ALIAS felsic)
target_compile_features(felsic PUBLIC cxx_std_20)
target_include_directories(felsic PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_definitions(felsic PRIVATE FELSIC_VERSION="${PROJECT_VERSION}")
target_link_libraries(felsic PRIVATE felsic_internal PkgConfig::OpenBLAS Threads::Threads ${CMAKE_DL_LIBS})

# For code of this project that includes headers other than the public ones.
add_library(felsic_internal INTERFACE)
target_include_directories(felsic_internal INTERFACE ${PROJECT_SOURCE_DIR})
target_link_libraries(felsic_internal INTERFACE fmt::fmt-header-only)

add_subdirectory(core)
add_subdirectory(dense)
add_subdirectory(sparse)
add_subdirectory(mixed)
add_subdirectory(matrices)
add_subdirectory(validation)
if(FELSIC_HAS_MPI)
  add_subdirectory(distributed)
endif()
add_subdirectory(interfaces)
include(cmake/Install.cmake)

if(FELSIC_TESTS)
  enable_testing()
  add_subdirectory(testing)
endif()
