target_sources(felsic_mpi PRIVATE entry_points.cpp)

add_executable(felsic_mpi_cli main.cpp solve.cpp)
set_target_properties(felsic_mpi_cli PROPERTIES OUTPUT_NAME felsic-mpi EXPORT_NAME mpi_cli)
target_link_libraries(felsic_mpi_cli PRIVATE felsic_cli_parts felsic_mpi PkgConfig::OpenBLAS)
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
set_source_files_properties(solve.cpp PROPERTIES COMPILE_OPTIONS -O1)
