add_executable(felsic_bench_adapters overhead.cpp)
set_target_properties(felsic_bench_adapters PROPERTIES OUTPUT_NAME felsic-bench-adapters)
target_link_libraries(felsic_bench_adapters PRIVATE felsic felsic_with_petsc Eigen3::Eigen)
target_compile_options(felsic_bench_adapters PRIVATE -O1)
add_dependencies(felsic_bench_adapters felsic_petsc)

# It fails unless the adapters' answers are those of the Solver.
add_test(NAME bench-adapters COMMAND felsic_bench_adapters -dll_append $<TARGET_FILE:felsic_petsc> -runs 1 -scale 0.15)
set_tests_properties(bench-adapters PROPERTIES ENVIRONMENT "${mpi_environment}")
