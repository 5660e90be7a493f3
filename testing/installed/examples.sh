#!/usr/bin/env bash
# Usage: examples.sh PREFIX EXAMPLES [NVCC]
# Builds the examples against a moved copy of the installation, with CMake and with make, and checks their answers.
# Also builds and runs the README's C++.
set -euo pipefail

here=$(dirname "$(realpath "$0")")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -r "$1" "$scratch/moved"
cd "$scratch"

cmake -S "$2" -B by_cmake -DCMAKE_PREFIX_PATH="$scratch/moved" --log-level=WARNING
cmake --build by_cmake --parallel
mkdir by_make
export PKG_CONFIG_PATH=$scratch/moved/lib/pkgconfig
make -j -C by_make -f "$2/Makefile"

for program in by_{cmake,make}/{solve_{cpp,c,fortran},magma_{dense,sparse,module}}; do
  "$program" | grep -E '^ ?x =( +1(\.0+)?){3}(,|$)'
done
moved/bin/felsic --version

mkdir readme
cat >readme/CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.22)
project(Readme LANGUAGES CXX)
find_package(Felsic REQUIRED)
add_executable(snippet snippet.cpp)
target_link_libraries(snippet PRIVATE Felsic::felsic)
END
# The README's C++, with all that follows its include put in a function.
awk '/^```/ { inside = /cpp/; next } inside { print } inside && /^#include/ { print "int main() {" } END { print "}" }' \
  "$2/../README.md" >readme/snippet.cpp
cmake -S readme -B readme -DCMAKE_PREFIX_PATH="$scratch/moved" --log-level=WARNING
cmake --build readme
ln -s "$2/../matrices" matrices
readme/snippet

FELSIC_DEVICE=cpu by_make/magma_dense
if FELSIC_DEVICE=elsewhere by_make/magma_dense; then exit 1; fi

read -ra flags < <(pkg-config --cflags --libs felsic-magma)
cc -Wall -Wextra -Wpedantic -Werror "$here/old_forms.c" -o old_forms "${flags[@]}"
./old_forms
if [[ -n ${3:-} ]]; then
  read -ra flags < <(pkg-config --variable=nvcc_flags felsic-magma)
  "$3" -x cu "$here/old_forms.c" -o old_forms "${flags[@]}"
  ./old_forms
fi
