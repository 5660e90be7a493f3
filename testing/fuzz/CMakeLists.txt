# Only fuzz.sh runs target.cpp. It is compiled here so that it is checked like the rest.
felsic_add_test(fuzz mutations_test.cpp properties.cpp target.cpp)
find_package(ZLIB REQUIRED)
target_link_libraries(felsic_test_fuzz PRIVATE ZLIB::ZLIB)
felsic_tell_formats(felsic_test_fuzz)
target_compile_definitions(felsic_test_fuzz PRIVATE FELSIC_SEEDS="${CMAKE_CURRENT_SOURCE_DIR}/seeds")
