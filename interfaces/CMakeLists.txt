add_subdirectory(c)
add_subdirectory(cli)
add_subdirectory(fortran)
add_subdirectory(magma)
