# Writes the MAGMA headers that depend on the build into `folder`. felsic_magma/toolkit.h explains both.
function(felsic_generate_magma_headers folder)
  set(FELSIC_MAGMA_BUILT_WITH_CUDA ${FELSIC_HAS_CUDA})
  configure_file(${PROJECT_SOURCE_DIR}/interfaces/magma/magma_config.h.in ${folder}/magma_config.h)

  set(renamings "")
  if(FELSIC_HAS_CUDA)
    find_file(cublas_header cublas_v2.h HINTS ${CUDAToolkit_INCLUDE_DIRS} NO_CACHE REQUIRED)
    set(renaming "^#define (cublas[A-Za-z0-9]+) (cublas[A-Za-z0-9]+_v2)$")
    file(STRINGS ${cublas_header} renamings REGEX ${renaming})
    list(TRANSFORM renamings REPLACE ${renaming} "#define \\2 FELSIC_MAGMA_CUBLAS(\\1, \\2)")
    list(JOIN renamings "\n" renamings)
  endif()
  file(CONFIGURE OUTPUT ${folder}/felsic_magma/cublas_names.h
       CONTENT "/* The routines that cublas_v2.h renames, for toolkit.h. */\n${renamings}\n")
endfunction()
