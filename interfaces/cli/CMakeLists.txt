find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

# What felsic-mpi needs too.
add_library(felsic_cli_parts STATIC
  output.cpp printing.cpp program.cpp progress.cpp solve_arguments.cpp solve_report.cpp system_files.cpp)
target_link_libraries(felsic_cli_parts PUBLIC
  felsic felsic_internal CLI11::CLI11 nlohmann_json::nlohmann_json Threads::Threads)
# Nothing refers to it, so the linker would not take it from the archive.
target_sources(felsic_cli_parts INTERFACE blas_threads.cpp)

add_executable(felsic_cli
  child_process.cpp convert.cpp generate.cpp info.cpp main.cpp solve.cpp validate.cpp validate_file.cpp
  validate_page.cpp validate_pictures.cpp validate_table.cpp)
set_target_properties(felsic_cli PROPERTIES OUTPUT_NAME felsic)
target_link_libraries(felsic_cli PRIVATE felsic_cli_parts)
# Every loop over data is in the library, so optimizing CLI11 and the JSON code only slows the build.
target_compile_options(felsic_cli_parts PRIVATE -O0)
target_compile_options(felsic_cli PRIVATE -O0)
