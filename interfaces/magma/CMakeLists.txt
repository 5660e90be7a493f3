add_library(felsic_magma SHARED
  argument.cpp auxiliary.cpp batched.cpp blas.cpp call.cpp context.cpp converters.cpp factorizations.cpp failure.cpp
  fortran.cpp helpers.cpp host_services.cpp memory.cpp mixed.cpp options.cpp runtime.cpp
  vbatched.cpp old_forms/vectors.cpp sparse/kernels.cpp sparse/matrices.cpp sparse/ownership.cpp sparse/solvers.cpp)
add_library(felsic_magma_testing SHARED testing/harness.cpp)

set(installed ${CMAKE_INSTALL_INCLUDEDIR}/felsic-magma)
set(generated ${CMAKE_CURRENT_BINARY_DIR}/include)
include(${PROJECT_SOURCE_DIR}/cmake/MagmaHeaders.cmake)
felsic_generate_magma_headers(${generated})
target_include_directories(felsic_magma PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<BUILD_INTERFACE:${generated}> $<INSTALL_INTERFACE:${installed}>)
target_include_directories(felsic_magma_testing PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include/testing> $<INSTALL_INTERFACE:${installed}/testing>)
target_compile_definitions(felsic_magma INTERFACE "$<$<COMPILE_LANGUAGE:Fortran>:magma_devptr_t=integer(kind=8)>")
# magma_lapack.h has callers call LAPACK themselves.
target_link_libraries(felsic_magma PUBLIC PkgConfig::OpenBLAS PRIVATE ${CMAKE_DL_LIBS})
target_link_libraries(felsic_magma_testing PUBLIC felsic_magma)

foreach(name magma magma_testing)
  add_library(Felsic::${name} ALIAS felsic_${name})
  felsic_shared_library(felsic_${name} cmake/exports/magma.map)
  set_target_properties(felsic_${name} PROPERTIES EXPORT_NAME ${name})
  target_link_libraries(felsic_${name} PRIVATE felsic felsic_internal)
  target_link_options(felsic_${name} PRIVATE LINKER:--no-undefined)
  # The solvers' loops are in libfelsic, so optimizing further only slows the build.
  target_compile_options(felsic_${name} PRIVATE -Og)
  install(TARGETS felsic_${name} EXPORT Felsic)
endforeach()
# These loops are not in libfelsic.
set_source_files_properties(sparse/kernels.cpp PROPERTIES COMPILE_OPTIONS -O2)
install(DIRECTORY include/ ${generated}/ fortran DESTINATION ${installed})

if(FELSIC_HAS_CUDA)
  target_sources(felsic_cuda PRIVATE cuda/layout_kernels.cu cuda/services.cpp)
endif()

if(FELSIC_HAS_FORTRAN)
  # The module holds no code, so only magma.mod is of use.
  add_library(felsic_magma_module OBJECT fortran/magma.F90)
  set(modules ${CMAKE_CURRENT_BINARY_DIR}/modules)
  set_target_properties(felsic_magma_module PROPERTIES Fortran_MODULE_DIRECTORY ${modules})
  target_include_directories(felsic_magma_module INTERFACE ${modules})
  install(FILES ${modules}/magma.mod DESTINATION ${installed})
endif()
