# The parts that the programs felsic and felsic-mpi share.
add_library(felsic_cli_parts STATIC
  common/output.cpp common/overwriting.cpp common/printing.cpp common/program.cpp common/progress.cpp
  solve/arguments.cpp solve/default_rhs.cpp solve/report.cpp solve/request.cpp solve/system_files.cpp)
target_link_libraries(felsic_cli_parts PUBLIC
  felsic felsic_internal CLI11::CLI11 nlohmann_json::nlohmann_json Threads::Threads)
# No code refers to this file's symbols, so the linker would leave it out if it were in the archive.
target_sources(felsic_cli_parts INTERFACE common/blas_threads.cpp)

add_executable(felsic_cli
  main.cpp convert.cpp generate.cpp info.cpp
  factor/factor.cpp factor/factor_report.cpp
  solve/solve.cpp
  validate/child_process.cpp validate/examination.cpp validate/page.cpp validate/pictures.cpp validate/table.cpp
  validate/validate.cpp)
set_target_properties(felsic_cli PROPERTIES OUTPUT_NAME felsic)
target_link_libraries(felsic_cli PRIVATE felsic_cli_parts felsic_validation)

# Optimizing CLI11 and the JSON code would only slow the build. Only default_rhs.cpp loops over a matrix.
target_compile_options(felsic_cli_parts PRIVATE -O0)
target_compile_options(felsic_cli PRIVATE -O0)
set_source_files_properties(solve/default_rhs.cpp PROPERTIES COMPILE_OPTIONS -O1)
if(TARGET felsic_matlab)
  add_dependencies(felsic_cli felsic_matlab)
endif()
