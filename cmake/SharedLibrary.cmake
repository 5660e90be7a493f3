# Gives a shared library its soname, and exports only the names that the linker script `exports` lists. With HIDDEN, a
# name must also be marked FELSIC_API or FELSIC_EXPORT.
#
# The soname follows the C and MAGMA interfaces, whose compiled programs keep working. C++ structs that change carry
# FELSIC_LAYOUT_OF instead.
function(felsic_shared_library target exports)
  set_target_properties(${target} PROPERTIES SOVERSION ${PROJECT_VERSION_MAJOR} VISIBILITY_INLINES_HIDDEN ON
                                             LINK_DEPENDS ${PROJECT_SOURCE_DIR}/${exports})
  # A wheel cannot hold a symbolic link, so there the file has the soname itself.
  if(NOT SKBUILD)
    set_target_properties(${target} PROPERTIES VERSION ${PROJECT_VERSION})
  endif()
  if("HIDDEN" IN_LIST ARGN)
    set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET hidden)
  endif()
  target_link_options(${target} PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/${exports})
  # The threads of the pool outlive any call, so dlclose must leave their code in place.
  target_link_options(${target} PRIVATE LINKER:-z,nodelete)
endfunction()
