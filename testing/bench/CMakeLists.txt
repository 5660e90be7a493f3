find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(felsic_bench
  application_matrices.cpp
  batched_cases.cpp batched_solve_case.cpp copy_case.cpp direct_case.cpp factor_cases.cpp kernel_matrices.cpp krylov_peer.cpp library_calls.cpp main.cpp
  normal_equations.cpp output.cpp peer.cpp solve_cases.cpp sparse_cases.cpp sparse_matrices.cpp sparse_system.cpp variant.cpp)
set_target_properties(felsic_bench PROPERTIES OUTPUT_NAME felsic-bench)
target_link_libraries(felsic_bench PRIVATE felsic_reference felsic_magma CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_definitions(felsic_bench PRIVATE FELSIC_HAS_CUSOLVER=$<BOOL:${FELSIC_HAS_CUDA}>)
# All that is timed happens in the libraries, and CLI11 is slow to optimize.
target_compile_options(felsic_bench PRIVATE -O1)
set_source_files_properties(application_matrices.cpp normal_equations.cpp sparse_matrices.cpp sparse_system.cpp
                            PROPERTIES COMPILE_OPTIONS -O2)
set_source_files_properties(library_calls.cpp PROPERTIES COMPILE_OPTIONS -O3)

find_package(OpenMP QUIET COMPONENTS CXX)
if(Eigen3_FOUND AND OpenMP_CXX_FOUND)
  set(has_eigen 1)
  # A target of its own, since all of Eigen's work is in its headers, and must be fully optimized.
  add_library(felsic_eigen_peer OBJECT eigen_peer.cpp)
  target_link_libraries(felsic_eigen_peer PRIVATE felsic_reference Eigen3::Eigen OpenMP::OpenMP_CXX)
  target_compile_definitions(felsic_eigen_peer PUBLIC FELSIC_HAS_EIGEN=1 PRIVATE NDEBUG)
  target_compile_options(felsic_eigen_peer PRIVATE -O3 -ffp-contract=fast)
  target_link_libraries(felsic_bench PRIVATE felsic_eigen_peer)
else()
  message(STATUS "Felsic: the benchmark has no Eigen peer, since Eigen or OpenMP was not found")
  target_compile_definitions(felsic_bench PRIVATE FELSIC_HAS_EIGEN=0)
endif()

target_compile_definitions(felsic_bench PRIVATE FELSIC_HAS_DIRECT_PEERS=$<BOOL:${FELSIC_GPL}>)
if(FELSIC_GPL)
  target_sources(felsic_bench PRIVATE direct_peers.cpp)
  felsic_link_suitesparse(felsic_bench cholmod umfpack klu)
endif()

if(FELSIC_HAS_CUDA)
  target_sources(felsic_bench PRIVATE cuda/cublas.cpp cuda/cusolver.cpp cuda/cusolver_refinement.cpp cuda/cusparse.cpp)
  target_link_libraries(felsic_bench PRIVATE CUDA::cusolver CUDA::cusparse CUDA::cublas CUDA::cudart)
endif()

set(FELSIC_CUDSS "" CACHE PATH "The folder that holds cuDSS's include/ and lib/, to make it the benchmark's peer")
if(FELSIC_CUDSS)
  find_library(cudss_library NAMES cudss libcudss.so.1 PATHS ${FELSIC_CUDSS} PATH_SUFFIXES lib lib64 NO_DEFAULT_PATH NO_CACHE)
  if(NOT FELSIC_HAS_CUDA OR NOT cudss_library OR NOT EXISTS ${FELSIC_CUDSS}/include/cudss.h)
    message(FATAL_ERROR "Felsic: FELSIC_CUDSS needs a build with CUDA, and include/cudss.h and lib/libcudss.so.1 in ${FELSIC_CUDSS}")
  endif()
  target_sources(felsic_bench PRIVATE cudss/cudss_peer.cpp)
  target_include_directories(felsic_bench SYSTEM PRIVATE ${FELSIC_CUDSS}/include)
  target_link_libraries(felsic_bench PRIVATE ${cudss_library} ${CMAKE_DL_LIBS})
endif()
target_compile_definitions(felsic_bench PRIVATE FELSIC_HAS_CUDSS=$<BOOL:${FELSIC_CUDSS}>)

# Checks the error, the steps and the precision in each row, and no time.
add_test(NAME bench COMMAND felsic_bench lu getrf -n 200 --device cpu --precision mixed --runs 1
                            --tune default --tune lu_block=32,triangle_columns=0)
set(by_peer "e-1[56] +1 +double [^\n]*OpenBLAS gesv\n")
set(refined "e-1[67] +[2-6] +single [^\n]*Felsic")
set(factored "e-1[56] +- +double [^\n]*Felsic\n")
set_tests_properties(bench PROPERTIES PASS_REGULAR_EXPRESSION
                     "${by_peer}.*${refined}\n.*${refined} lu_block=32.*getrf 200.*${factored}")

set(exact "0.0e.00 [^\n]*")
foreach(type d z)
  add_test(NAME bench-family-${type} COMMAND felsic_bench cholesky least-squares potrf geqrf copy -n 200 --type ${type}
                                             --device cpu --precision mixed --accuracy forward --runs 1)
  set(small "e-1[5-9] [^\n]*")
  set(bounded "e-1[6-9] +[2-9] +single [^\n]*Felsic .bound [0-9.]+e-15.\n")
  set(solves "${small}posv\n.*${bounded}least-squares.*${small}gels\n.*${bounded}")
  set(factors "potrf.*${small}OpenBLAS\n.*${small}Felsic\ngeqrf.*${small}OpenBLAS\n.*${small}Felsic\n")
  set(copies "copy.*${exact}lacpy.*${exact}geadd.*${exact}lag2[sc].*${exact}lag2[dz]")
  set_tests_properties(bench-family-${type} PROPERTIES PASS_REGULAR_EXPRESSION "${solves}${factors}${copies}")
endforeach()

# Every contender must reach the tolerance, and the mixed one must do so in single precision.
set(reached "e-1[1-9] +[0-9]+")
set(by_calls "${reached} +double [^\n]*OpenBLAS[^\n]*\n")
set(by_felsic "[^\n]*${reached} +double [^\n]*Felsic double[^\n]*\n[^\n]*${reached} +single [^\n]*Felsic mixed")
set(by_eigen "")
if(has_eigen)
  set(by_eigen "[^\n]*${reached} +double [^\n]*Eigen[^\n]*\n")
endif()
foreach(precond none jacobi)
  set(options -n 14 --device cpu --tol 9e-11 --precond ${precond} --runs 1)
  add_test(NAME bench-cg-${precond} COMMAND felsic_bench cg --matrix diffusion ${options})
  set_tests_properties(bench-cg-${precond} PROPERTIES PASS_REGULAR_EXPRESSION "${by_calls}${by_eigen}${by_felsic}")
  foreach(method gmres bicgstab)
    add_test(NAME bench-${method}-${precond} COMMAND felsic_bench ${method} ${options})
    set_tests_properties(bench-${method}-${precond} PROPERTIES PASS_REGULAR_EXPRESSION "${by_calls}${by_felsic}")
  endforeach()
endforeach()

add_test(NAME bench-spmv COMMAND felsic_bench spmv -n 14 --device cpu --runs 1)
set_tests_properties(bench-spmv PROPERTIES PASS_REGULAR_EXPRESSION
                     "2744 rows, 18032 entries.*e-1[67] [^\n]*Felsic CSR.*e-1[67] [^\n]*Felsic sliced ELL")
add_test(NAME bench-spmv-power-law COMMAND felsic_bench spmv --matrix power-law -n 30 --device cpu --runs 1)
set_tests_properties(bench-spmv-power-law PROPERTIES PASS_REGULAR_EXPRESSION "e-1[67] [^\n]*Felsic CSR")

foreach(matrix poisson steady-convection poisson-2d)
  add_test(NAME bench-direct-${matrix} COMMAND felsic_bench direct --matrix ${matrix} -n 12 --device cpu
                                               --precision mixed --runs 1)
  set_tests_properties(bench-direct-${matrix} PROPERTIES PASS_REGULAR_EXPRESSION
                       "${refined}$<$<BOOL:${FELSIC_GPL}>:.*e-1[56] +- +double>")
endforeach()
# The counts pin each generator's structure, and Cholesky needs a matrix that is symmetric and positive definite.
foreach(row "elasticity;882 rows, 51984 entries;cholesky" "tetrahedra;216 rows;cholesky" "network;36 rows;lu"
            "helmholtz;216 rows, 1296 entries;lu" "control;648 rows, 3456 entries;ldlt" "stokes;95 rows, 492 entries;lu")
  list(POP_FRONT row matrix size method)
  add_test(NAME bench-direct-${matrix} COMMAND felsic_bench direct --matrix ${matrix} -n 6 --device cpu --runs 1)
  set_tests_properties(bench-direct-${matrix} PROPERTIES PASS_REGULAR_EXPRESSION
                       "${size}[^\n]*\n[^\n]*e-1[5-7] [^\n]*Felsic[^\n]* ${method} by")
endforeach()

add_test(NAME bench-batched COMMAND felsic_bench batched-gesv batched-geadd -n 7 --count 90 --device cpu --runs 1)
set_tests_properties(bench-batched PROPERTIES PASS_REGULAR_EXPRESSION
                     "loop .90 of 90 pass.*Felsic .90 of 90 pass.*${exact}plain copy.*${exact}geadd")
add_test(NAME bench-batched-solve COMMAND felsic_bench batched-solve -n 7 --count 90 --condition 1e12 --device cpu --runs 1)
set_tests_properties(bench-batched-solve PROPERTIES PASS_REGULAR_EXPRESSION
                     "plain gesv.*e-1[67] .*checked solve .[1-9][0-9] retried, 0 singly. 0 flagged, 0 unsolved")

if(Eigen3_FOUND AND FELSIC_HAS_PETSC)
  add_subdirectory(adapters)
endif()

if(FELSIC_HAS_MPI)
  add_executable(felsic_bench_mpi mpi/dense.cpp mpi/main.cpp mpi/sparse.cpp)
  set_target_properties(felsic_bench_mpi PROPERTIES OUTPUT_NAME felsic-bench-mpi)
  target_link_libraries(felsic_bench_mpi PRIVATE felsic_mpi felsic_engines felsic_cli_parts)
  target_compile_options(felsic_bench_mpi PRIVATE -O1)
  set_source_files_properties(mpi/main.cpp PROPERTIES COMPILE_OPTIONS -O0)
endif()
