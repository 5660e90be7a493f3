# Enables Fortran and sets FELSIC_HAS_FORTRAN, if it is wanted and a compiler is found.
option(FELSIC_FORTRAN "Build the Fortran modules, if a compiler is found" ON)
set(FELSIC_HAS_FORTRAN OFF)
if(FELSIC_FORTRAN)
  include(CheckLanguage)
  check_language(Fortran)
endif()
if(NOT FELSIC_FORTRAN OR NOT CMAKE_Fortran_COMPILER)
  message(STATUS "Felsic: building without the Fortran modules")
  return()
endif()

enable_language(Fortran)
set(FELSIC_HAS_FORTRAN ON)
