#!/usr/bin/env bash
# Usage: cuda_headers.sh PREFIX
# Checks which of CUDA's headers come with MAGMA's, and that a program may include either cuBLAS header before or after.
set -euo pipefail

export PKG_CONFIG_PATH=$1/lib/pkgconfig
read -ra flags < <(pkg-config --cflags felsic-magma)

# compiles BODY HEADER...: a function with that body must compile after those headers, as C and as C++.
compiles() {
  local language
  for language in c c++; do
    { printf '#include <%s>\n' "${@:2}" && echo "void use(double* x) { $1 }"; } |
      cc -x "$language" -fsyntax-only -Wall -Wextra -Wpedantic -Werror "${flags[@]}" - ||
      { echo "As $language, after ${*:2}, this does not compile: $1"; exit 1; }
  done
}

old='cublasInit(); cublasDscal(1, 2.0, x, 1); cublasDscal_v2(0, 1, x, x, 1);'
new='cublasHandle_t handle; cublasCreate(&handle); cublasDscal(handle, 1, x, x, 1);'
others='
#ifndef MAGMA_HAVE_CUDA
#error
#endif
cuModuleUnload((CUmodule)0); cusparseDestroy(magma_queue_get_cusparse_handle(0)); cudaFree(x);'

compiles "$new $others" magma_v2.h
compiles "$old $others" magma.h
for magma in magma.h magma_v2.h; do
  compiles "$old" cublas.h "$magma"
  compiles "$old" "$magma" cublas.h
  compiles "$new" cublas_v2.h "$magma"
  compiles "$new" "$magma" cublas_v2.h
done

printf 'extern "C" {\n#include <magma_v2.h>\n}\n__half h;\n' | c++ -x c++ -fsyntax-only "${flags[@]}" -

# CUDA's headers declare `half`, so this compiles only without them.
printf '#include <magma_v2.h>\n#ifndef MAGMA_HAVE_CUDA\ndouble half;\n#endif\ndouble* p = &half;\n' |
  c++ -x c++ -fsyntax-only -DFELSIC_MAGMA_NO_CUDA "${flags[@]}" -
