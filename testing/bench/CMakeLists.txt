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
