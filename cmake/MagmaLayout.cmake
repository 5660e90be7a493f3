# Installs links under MAGMA's file names, for builds that look for MAGMA. They are the component magma_layout, which a
# plain installation leaves out unless FELSIC_MAGMA_LAYOUT is on.
set(component COMPONENT magma_layout)
if(NOT FELSIC_MAGMA_LAYOUT)
  list(APPEND component EXCLUDE_FROM_ALL)
endif()

set(layout ${PROJECT_BINARY_DIR}/magma_layout)
file(REMOVE_RECURSE ${layout})
file(MAKE_DIRECTORY ${layout}/include ${layout}/lib)

set(headers ${PROJECT_SOURCE_DIR}/interfaces/magma/include)
file(GLOB names RELATIVE ${headers} CONFIGURE_DEPENDS ${headers}/*.h)
if(FELSIC_HAS_FORTRAN)
  list(APPEND names magma.mod)
endif()
foreach(name ${names} magma_config.h felsic_magma)
  file(CREATE_LINK felsic-magma/${name} ${layout}/include/${name} SYMBOLIC)
endforeach()

foreach(name magma magma_sparse)
  file(CREATE_LINK libfelsic_magma.so ${layout}/lib/lib${name}.so SYMBOLIC)
  # MFEM's makefile asks for the archive by name. The linker reads a text file in its place as a script.
  file(WRITE ${layout}/lib/lib${name}.a "INPUT(libfelsic_magma.so)\n")
endforeach()

file(STRINGS ${headers}/magma_types.h magma_version REGEX "^#define MAGMA_VERSION_(MAJOR|MINOR|MICRO) ")
list(TRANSFORM magma_version REPLACE ".* " "")
list(JOIN magma_version . magma_version)
file(RELATIVE_PATH to_prefix ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_PREFIX})
foreach(name magma felsic-magma-link)
  configure_file(cmake/package/${name}.pc.in ${layout}/lib/pkgconfig/${name}.pc @ONLY)
endforeach()

configure_file(cmake/package/refuse-real-magma.cmake.in ${layout}/refuse-real-magma.cmake @ONLY)
install(SCRIPT ${layout}/refuse-real-magma.cmake ${component})
install(DIRECTORY ${layout}/include/ TYPE INCLUDE ${component})
install(DIRECTORY ${layout}/lib/ TYPE LIB ${component})
