# SuiteSparse 5 has no CMake package, so its libraries are found by name.
find_path(FELSIC_SUITESPARSE_HEADERS amd.h PATH_SUFFIXES suitesparse REQUIRED)

function(felsic_link_suitesparse target)
  target_include_directories(${target} SYSTEM PRIVATE ${FELSIC_SUITESPARSE_HEADERS})
  foreach(module IN LISTS ARGN)
    find_library(FELSIC_LIBRARY_${module} ${module} REQUIRED)
    target_link_libraries(${target} PRIVATE ${FELSIC_LIBRARY_${module}})
  endforeach()
endfunction()
