#!/usr/bin/env bash
# Usage: magma_layout.sh BUILD EXAMPLES IS_OPTION_ON [FORTRAN_COMPILER]
# Installs Felsic under MAGMA's file names, moves it, and builds the examples in each way that MAGMA's clients do.
set -euo pipefail

build=$1 examples=$2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
unset DESTDIR

install_layout() { cmake --install "$build" --prefix "$scratch/$1" --component magma_layout; }
solves() { "$@" | grep -E '^ ?x =( +1(\.0+)?){3}(,|$)'; }

# The option alone decides whether a plain installation has MAGMA's names.
cmake --install "$build" --prefix "$scratch/first" >installed
[[ $(find first/lib first/include -maxdepth 1 -name libmagma.so -o -name magma_v2.h | wc -l) == $((2 * $3)) ]]
install_layout first
# The layout may replace itself.
install_layout first
mv first moved
prefix=$scratch/moved

for file in include/magma_v2.h lib/libmagma.so; do
  mkdir -p real/{include,lib}
  echo real >"real/$file"
  if install_layout real 2>said; then exit 1; fi
  tr -s ' \n' ' ' <said | grep "another MAGMA"
  [[ $(<"real/$file") == real && ! -e real/lib/libmagma_sparse.so ]]
  rm -r real
done

# With pkg-config. A Fortran program defines magma_devptr_t itself.
export PKG_CONFIG_PATH=$prefix/lib/pkgconfig
read -ra flags < <(pkg-config --cflags --libs magma)
cc "$examples/magma_dense.c" -o dense "${flags[@]}"
solves ./dense
if [[ -n ${4:-} ]]; then
  "$4" '-Dmagma_devptr_t=integer(kind=8)' "$examples/magma_module.F90" -o module "${flags[@]}"
  solves ./module
fi
[[ $(pkg-config --variable=prefix magma) -ef $prefix ]]
unset PKG_CONFIG_PATH

# SUNDIALS reads these two lines as text.
grep -xE 'Version: [0-9]\.[0-9]\.[0-9]' "$prefix/lib/pkgconfig/magma.pc"
[[ $(grep 'Libs:' "$prefix/lib/pkgconfig/magma.pc") == "Libs: -L\${libdir} -lmagma_sparse -lmagma" ]]

# With flags of the client's own.
for library in -lmagma -l:libmagma.a; do
  cc "$examples/magma_dense.c" -o dense "-I$prefix/include" "-L$prefix/lib" "$library"
  solves env "LD_LIBRARY_PATH=$prefix/lib" ./dense
done

# With a search in CMake.
mkdir client
cat >client/CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.22)
project(Client LANGUAGES CXX)
find_path(headers magma_v2.h HINTS $ENV{MAGMA_DIR}/include NO_DEFAULT_PATH REQUIRED)
find_library(dense magma HINTS $ENV{MAGMA_DIR}/lib NO_DEFAULT_PATH REQUIRED)
find_library(sparse magma_sparse HINTS $ENV{MAGMA_DIR}/lib NO_DEFAULT_PATH REQUIRED)
add_executable(client ${source})
target_include_directories(client PRIVATE ${headers})
target_link_libraries(client PRIVATE ${sparse} ${dense})
END
MAGMA_DIR=$prefix cmake -S client -B client "-Dsource=$examples/magma_sparse.cpp" --log-level=WARNING
cmake --build client
solves client/client
