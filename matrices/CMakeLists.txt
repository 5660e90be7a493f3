find_package(ZLIB REQUIRED)
find_package(FastFloat REQUIRED)
target_link_libraries(felsic PRIVATE ZLIB::ZLIB FastFloat::fast_float)
target_sources(felsic PRIVATE
  collection.cpp compression.cpp dense_generators.cpp file_entries.cpp file_header.cpp file_source.cpp
  foreign_formats.cpp matrix_reader.cpp matrix_writer.cpp number_spellings.cpp output_file.cpp
  plain_rows.cpp row_sums.cpp sparse_generators.cpp summary.cpp text_scanner.cpp triplets.cpp utf16_source.cpp)

if(FELSIC_ARCHIVES)
  find_package(LibArchive)
endif()
if(LibArchive_FOUND)
  target_link_libraries(felsic PRIVATE LibArchive::LibArchive)
  target_sources(felsic PRIVATE archive_source.cpp)
  set_property(GLOBAL PROPERTY FELSIC_READS_ARCHIVES TRUE)
else()
  message(STATUS "Felsic: building without libarchive, so .tar.gz archives cannot be read")
  target_sources(felsic PRIVATE archive_refusal.cpp)
endif()
