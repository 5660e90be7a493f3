find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(felsic_cli
  child_process.cpp convert.cpp generate.cpp info.cpp main.cpp output.cpp printing.cpp progress.cpp solve.cpp
  solve_arguments.cpp solve_report.cpp validate.cpp validate_file.cpp validate_page.cpp validate_pictures.cpp
  validate_table.cpp)
set_target_properties(felsic_cli PROPERTIES OUTPUT_NAME felsic)
target_link_libraries(felsic_cli PRIVATE
  felsic felsic_internal CLI11::CLI11 nlohmann_json::nlohmann_json Threads::Threads)
# Every loop over data is in the library, so optimizing CLI11 and the JSON code only slows the build.
target_compile_options(felsic_cli PRIVATE -O0)
