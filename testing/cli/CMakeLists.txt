find_package(nlohmann_json REQUIRED)

felsic_add_test(cli commands_test.cpp krylov_test.cpp solve_test.cpp)
target_link_libraries(felsic_test_cli PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(felsic_test_cli PRIVATE
  FELSIC_PROGRAM_FOLDER="$<TARGET_FILE_DIR:felsic_cli>" FELSIC_SAMPLES="${PROJECT_SOURCE_DIR}/matrices/samples")
add_dependencies(felsic_test_cli felsic_cli)
