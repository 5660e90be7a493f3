if(NOT FELSIC_HAS_FORTRAN)
  return()
endif()

# Static, so that a program carries the sizes of the types that it was compiled with.
add_library(felsic_fortran STATIC felsic.f90)
add_library(Felsic::fortran ALIAS felsic_fortran)
set_target_properties(felsic_fortran PROPERTIES
  EXPORT_NAME fortran POSITION_INDEPENDENT_CODE ON Fortran_MODULE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/modules)
target_include_directories(felsic_fortran PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}/modules>)
target_link_libraries(felsic_fortran PUBLIC felsic)
target_compile_options(felsic_fortran PRIVATE
  "$<$<Fortran_COMPILER_ID:GNU>:-std=f2008;-Wall;-Wextra;$<$<BOOL:${FELSIC_WERROR}>:-Werror>>")
install(TARGETS felsic_fortran EXPORT Felsic)
# The source is for other compilers, which cannot read this one's module.
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/modules/felsic.mod felsic.f90 TYPE INCLUDE)
