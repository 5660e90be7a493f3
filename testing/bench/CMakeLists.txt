find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(felsic_bench copy_case.cpp factor_cases.cpp main.cpp normal_equations.cpp output.cpp peer.cpp
                            solve_cases.cpp variant.cpp)
set_target_properties(felsic_bench PROPERTIES OUTPUT_NAME felsic-bench)
target_link_libraries(felsic_bench PRIVATE felsic_reference CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_definitions(felsic_bench PRIVATE FELSIC_HAS_CUSOLVER=$<BOOL:${FELSIC_HAS_CUDA}>)
# All that is timed happens in the libraries, and CLI11 is slow to optimize.
target_compile_options(felsic_bench PRIVATE -O1)
set_source_files_properties(normal_equations.cpp PROPERTIES COMPILE_OPTIONS -O2)

if(FELSIC_HAS_CUDA)
  target_sources(felsic_bench PRIVATE cuda/cusolver.cpp)
  target_link_libraries(felsic_bench PRIVATE CUDA::cusolver CUDA::cublas CUDA::cudart)
endif()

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
