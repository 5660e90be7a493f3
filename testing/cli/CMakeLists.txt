find_package(nlohmann_json REQUIRED)

felsic_add_test(cli
  commands_test.cpp factor_test.cpp formats_test.cpp krylov_test.cpp memory_cap_test.cpp overwriting_test.cpp solve_test.cpp
  validate_test.cpp verdict_test.cpp)
target_link_libraries(felsic_test_cli PRIVATE felsic_validation nlohmann_json::nlohmann_json)
target_compile_definitions(felsic_test_cli PRIVATE
  FELSIC_PROGRAM_FOLDER="$<TARGET_FILE_DIR:felsic_cli>" FELSIC_SAMPLES="${PROJECT_SOURCE_DIR}/matrices/samples")
add_dependencies(felsic_test_cli felsic_cli)
get_property(reads_archives GLOBAL PROPERTY FELSIC_READS_ARCHIVES)
set_source_files_properties(validate_test.cpp PROPERTIES
  COMPILE_DEFINITIONS FELSIC_READS_ARCHIVES=$<BOOL:${reads_archives}>)

find_package(Python3 3.10 COMPONENTS Interpreter)
if(Python3_FOUND)
  add_test(NAME download COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/download_test.py)
endif()
