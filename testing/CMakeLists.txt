find_package(GTest)
find_package(Eigen3 3.4 QUIET NO_MODULE)

# Ranks may outnumber the cores, and must then yield them.
set(mpi_environment
  "OMPI_ALLOW_RUN_AS_ROOT=1;OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1;OMPI_MCA_rmaps_base_oversubscribe=1;\
OMPI_MCA_mpi_yield_when_idle=1;OMPI_MCA_hwloc_base_binding_policy=none;OPENBLAS_NUM_THREADS=1")

# The tests themselves are not instrumented, so the compiler's cache serves every build.
get_directory_property(options COMPILE_OPTIONS)
list(REMOVE_ITEM options ${instruments})
set_directory_properties(PROPERTIES COMPILE_OPTIONS "${options}")

add_subdirectory(support)
if(NOT instruments)
  add_subdirectory(bench)
endif()
add_subdirectory(c)
add_subdirectory(installed)
if(FELSIC_PYTHON)
  add_subdirectory(python)
  add_subdirectory(interfaces)
endif()

if(NOT GTest_FOUND)
  message(STATUS "Felsic: building without the tests, since GoogleTest was not found")
  return()
endif()

# Builds bin/felsic-test-NAME, from the target felsic_test_NAME. CTest runs each program whole, since a
# process for each case would start CUDA hundreds of times.
function(felsic_add_test name)
  add_executable(felsic_test_${name} ${ARGN})
  set_target_properties(felsic_test_${name} PROPERTIES OUTPUT_NAME felsic-test-${name})
  target_link_libraries(felsic_test_${name} PRIVATE felsic_test_support GTest::gtest_main)
  # The arithmetic is in the library and in support/, so optimizing the cases only slows the build.
  target_compile_options(felsic_test_${name} PRIVATE -O0)
  add_test(NAME ${name} COMMAND felsic_test_${name} --gtest_brief=1)
endfunction()

# Tells a target's code which of the optional file formats this build has.
function(felsic_tell_formats target)
  get_property(reads_archives GLOBAL PROPERTY FELSIC_READS_ARCHIVES)
  target_compile_definitions(${target} PRIVATE FELSIC_READS_ARCHIVES=$<BOOL:${reads_archives}>
                                               FELSIC_READS_MATLAB=$<TARGET_EXISTS:felsic_matlab>)
  if(TARGET felsic_matlab)
    add_dependencies(${target} felsic_matlab)
  endif()
endfunction()

add_subdirectory(core)
add_subdirectory(dense)
add_subdirectory(batched)
add_subdirectory(sparse)
add_subdirectory(multigrid)
add_subdirectory(mixed)
add_subdirectory(factors)
add_subdirectory(properties)
add_subdirectory(matrices)
add_subdirectory(fuzz)
add_subdirectory(cli)
add_subdirectory(ipopt)
add_subdirectory(magma)
add_subdirectory(resources)
if(Eigen3_FOUND)
  add_subdirectory(eigen)
endif()
if(FELSIC_HAS_PETSC)
  add_subdirectory(petsc)
endif()
if(FELSIC_HAS_CUDA)
  add_subdirectory(cuda)
endif()
if(FELSIC_HAS_MPI)
  add_subdirectory(distributed)
endif()
