find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(felsic_bench getrf_case.cpp lu_case.cpp lu_peer.cpp main.cpp output.cpp variant.cpp)
set_target_properties(felsic_bench PROPERTIES OUTPUT_NAME felsic-bench)
target_link_libraries(felsic_bench PRIVATE felsic_reference CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_definitions(felsic_bench PRIVATE FELSIC_HAS_CUSOLVER=$<BOOL:${FELSIC_HAS_CUDA}>)
# All that is timed happens in the libraries, and CLI11 is slow to optimize.
target_compile_options(felsic_bench PRIVATE -O1)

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
