target_include_directories(felsic SYSTEM PRIVATE ${FELSIC_CSV_HEADERS})
target_link_libraries(felsic PRIVATE ZLIB::ZLIB FastFloat::fast_float ${FELSIC_CSV_LIBRARY})
target_sources(felsic PRIVATE
  collection.cpp row_sums.cpp summary.cpp triplets.cpp triplets_to_csr.cpp
  generators/dense_generators.cpp generators/sparse_generators.cpp
  io/file_choice.cpp io/foreign_formats.cpp io/loaded_matrix.cpp io/matrix_reader.cpp io/matrix_writer.cpp
  io/number_spellings.cpp io/output_file.cpp io/text_scanner.cpp
  io/bytes/input_file.cpp io/bytes/seekable_file.cpp io/bytes/utf16_source.cpp
  io/harwell_boeing/fortran_fields.cpp io/harwell_boeing/harwell_boeing.cpp
  io/matlab/framing.cpp io/matlab/matlab_files.cpp
  io/matrix_market/file_entries.cpp io/matrix_market/file_header.cpp io/matrix_market/file_writer.cpp
  io/numpy/npy_array.cpp io/numpy/numpy_reader.cpp io/numpy/numpy_writer.cpp
  io/tables/cells.cpp io/tables/coordinate_lists.cpp io/tables/records.cpp io/tables/table_head.cpp
  io/tables/table_labels.cpp io/tables/table_reader.cpp io/tables/table_reading.cpp io/tables/table_text.cpp
  io/tables/table_writer.cpp)

if(FELSIC_ARCHIVES)
  find_package(LibArchive)
endif()
if(LibArchive_FOUND)
  target_link_libraries(felsic PRIVATE LibArchive::LibArchive)
  target_sources(felsic PRIVATE io/bytes/archive_source.cpp io/bytes/zip_archive.cpp)
  set_property(GLOBAL PROPERTY FELSIC_READS_ARCHIVES TRUE)
else()
  message(STATUS "Felsic: building without libarchive, so .tar.gz and .npz files cannot be used")
  target_sources(felsic PRIVATE io/bytes/archive_refusal.cpp)
endif()

if(FELSIC_MATLAB)
  pkg_check_modules(Matio QUIET IMPORTED_TARGET matio>=1.5.18)
endif()
if(FELSIC_MATLAB AND Matio_FOUND)
  add_library(felsic_matlab MODULE io/matlab/module/matio_reader.cpp io/matlab/module/module.cpp)
  set_target_properties(felsic_matlab PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  target_link_libraries(felsic_matlab PRIVATE felsic felsic_internal FastFloat::fast_float PkgConfig::Matio)
  target_link_options(felsic_matlab PRIVATE LINKER:--as-needed)
else()
  message(STATUS "Felsic: building without matio, so .mat files cannot be used")
endif()
