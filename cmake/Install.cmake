# The CMake package and the pkg-config files. Both find the installation from their own place, so it can move.
include(CMakePackageConfigHelpers)

install(TARGETS felsic felsic_cli EXPORT Felsic)
install(DIRECTORY include/ TYPE INCLUDE REGEX "mpi\\.h(pp)?$" EXCLUDE)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/felsic)
if(FELSIC_HAS_CUDA)
  install(TARGETS felsic_cuda LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()
if(TARGET felsic_matlab)
  install(TARGETS felsic_matlab LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()

set(generated ${PROJECT_BINARY_DIR}/package)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/Felsic)
# Under these names, find_package takes both felsic and Felsic.
write_basic_package_version_file(${generated}/felsic-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT Felsic NAMESPACE Felsic:: FILE FelsicTargets.cmake DESTINATION ${package})
install(FILES cmake/package/felsic-config.cmake ${generated}/felsic-config-version.cmake DESTINATION ${package})

file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
if(FELSIC_HAS_FORTRAN)
  set(fortran_library -lfelsic_fortran)
endif()
if(FELSIC_HAS_CUDA)
  # MAGMA's programs call CUDA themselves. One that does not must still start where there is none.
  list(GET CUDAToolkit_INCLUDE_DIRS 0 cuda_headers)
  set(cuda_flags -I${cuda_headers})
  set(cuda_libraries "-L${CUDAToolkit_LIBRARY_DIR} -Wl,-rpath,${CUDAToolkit_LIBRARY_DIR} \
-Wl,--push-state,--as-needed,-lcusparse,-lcublas,-lcudart,--pop-state")
  set(cuda_libraries_for_nvcc
      "-Xlinker -rpath=${CUDAToolkit_LIBRARY_DIR},--push-state,--as-needed,-lcusparse,-lcublas,--pop-state")
endif()
list(JOIN OpenBLAS_LDFLAGS " " lapack_libraries)
foreach(name felsic felsic-magma felsic-magma-testing)
  configure_file(cmake/package/${name}.pc.in ${generated}/${name}.pc @ONLY)
  install(FILES ${generated}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()
install(FILES cmake/package/felsic-magma.flags DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
include(cmake/MagmaLayout.cmake)

# An export of its own, so that a program that does not ask for it never looks for MPI.
if(FELSIC_HAS_MPI)
  install(TARGETS felsic_mpi felsic_mpi_cli EXPORT FelsicMpi)
  install(EXPORT FelsicMpi NAMESPACE Felsic:: FILE FelsicMpiTargets.cmake DESTINATION ${package})
  install(DIRECTORY include/ TYPE INCLUDE FILES_MATCHING REGEX "mpi\\.h(pp)?$")
  configure_file(cmake/package/felsic-mpi.pc.in ${generated}/felsic-mpi.pc @ONLY)
  install(FILES ${generated}/felsic-mpi.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endif()
