target_link_libraries(felsic PRIVATE ZLIB::ZLIB FastFloat::fast_float)
target_sources(felsic PRIVATE
  collection.cpp row_sums.cpp summary.cpp triplets.cpp triplets_to_csr.cpp
  generators/dense_generators.cpp generators/sparse_generators.cpp
  io/foreign_formats.cpp io/matrix_reader.cpp io/number_spellings.cpp io/output_file.cpp io/text_scanner.cpp
  io/bytes/file_source.cpp io/bytes/utf16_source.cpp
  io/matrix_market/file_entries.cpp io/matrix_market/file_header.cpp io/matrix_market/matrix_writer.cpp
  io/plain_rows/plain_rows.cpp)

if(FELSIC_ARCHIVES)
  find_package(LibArchive)
endif()
if(LibArchive_FOUND)
  target_link_libraries(felsic PRIVATE LibArchive::LibArchive)
  target_sources(felsic PRIVATE io/bytes/archive_source.cpp)
  set_property(GLOBAL PROPERTY FELSIC_READS_ARCHIVES TRUE)
else()
  message(STATUS "Felsic: building without libarchive, so .tar.gz archives cannot be read")
  target_sources(felsic PRIVATE io/bytes/archive_refusal.cpp)
endif()
