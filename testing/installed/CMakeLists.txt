# An installation within the build, for the tests that must see what users get.
set(installed ${PROJECT_BINARY_DIR}/installed)
add_custom_command(OUTPUT ${installed}/stamp
  COMMAND ${CMAKE_COMMAND} -E env --unset=DESTDIR ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --prefix ${installed}
          > install.log
  COMMAND ${CMAKE_COMMAND} -E touch ${installed}/stamp
  DEPENDS felsic felsic_cli felsic_ipopt felsic_magma felsic_magma_testing $<TARGET_NAME_IF_EXISTS:felsic_cuda>
          $<TARGET_NAME_IF_EXISTS:felsic_fortran> $<TARGET_NAME_IF_EXISTS:felsic_magma_module>
          $<TARGET_NAME_IF_EXISTS:felsic_mpi_cli> $<TARGET_NAME_IF_EXISTS:felsic_petsc>)
add_custom_target(felsic_installed ALL DEPENDS ${installed}/stamp)
set(installed ${installed} PARENT_SCOPE)
set(installed_headers ${installed}/${CMAKE_INSTALL_INCLUDEDIR} PARENT_SCOPE)

# Gives clang-tidy the examples' flags.
add_library(felsic_examples OBJECT ../../examples/solve.cpp ../../examples/magma_sparse.cpp)
target_link_libraries(felsic_examples PRIVATE felsic felsic_magma)

if(FELSIC_HAS_FORTRAN)
  add_test(NAME examples COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/examples.sh ${installed} ${PROJECT_SOURCE_DIR}/examples
                                 $<$<BOOL:${FELSIC_HAS_CUDA}>:${CMAKE_CUDA_COMPILER}>)
endif()

if(FELSIC_HAS_CUDA)
  add_test(NAME magma-cuda-headers COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/cuda_headers.sh ${installed})
endif()

add_test(NAME examples-in-magma-layout
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/magma_layout.sh ${PROJECT_BINARY_DIR} ${PROJECT_SOURCE_DIR}/examples
                 $<BOOL:${FELSIC_MAGMA_LAYOUT}> $<$<BOOL:${FELSIC_HAS_FORTRAN}>:${CMAKE_Fortran_COMPILER}>)
add_test(NAME examples-with-unusable-gpu
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/unusable_gpu.sh ${installed} ${PROJECT_SOURCE_DIR}/examples)

add_test(NAME configure COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/configure.sh ${PROJECT_SOURCE_DIR})

foreach(library felsic felsic_ipopt felsic_magma felsic_magma_testing felsic_mpi felsic_petsc)
  if(TARGET ${library})
    add_test(NAME symbols-${library} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/symbols.sh $<TARGET_FILE:${library}>)
  endif()
endforeach()

add_library(felsic_decoy_blas MODULE decoy_blas.cpp)
add_test(NAME symbols-of-another-blas COMMAND sh -c "$0 generate uniform 300 -o decoy.mtx && $0 solve decoy.mtx --precision mixed"
                                              $<TARGET_FILE:felsic_cli>)
set_tests_properties(symbols-of-another-blas PROPERTIES ENVIRONMENT LD_PRELOAD=$<TARGET_FILE:felsic_decoy_blas>)
