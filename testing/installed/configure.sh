#!/usr/bin/env bash
# Usage: configure.sh SOURCE
# Checks what configuring says on a machine that lacks something.
set -euo pipefail
source=$1
work=$(mktemp --directory)
trap 'rm -rf "$work"' EXIT

configure() {
  cmake -S "$source" -B "$work/build" -DFELSIC_TESTS=OFF -DFELSIC_FORTRAN=OFF -DFELSIC_MPI=OFF -DFELSIC_PETSC=OFF "$@" 2>&1 |
    tr -s ' \n' ' ' >"$work/said"
}

expect() {
  grep --quiet --fixed-strings "$1" "$work/said" || { echo "\"$1\" is not in: $(<"$work/said")"; exit 1; }
}

# Every missing library is named at once.
if configure -DFELSIC_CUDA=OFF -DCMAKE_DISABLE_FIND_PACKAGE_{fmt,FastFloat}=ON; then exit 1; fi
expect "fmt 9 or later (on Debian and Ubuntu, libfmt-dev)"
expect libfast-float-dev

# An nvcc that cannot compile leaves a build for the CPU.
printf '#!/bin/sh\necho "no C++20 here" >&2\nexit 1\n' >"$work/nvcc"
chmod +x "$work/nvcc"
configure -DFELSIC_CUDA=ON "-DCMAKE_CUDA_COMPILER=$work/nvcc" -DCMAKE_DISABLE_FIND_PACKAGE_{fmt,FastFloat}=OFF
expect "building for the CPU alone"
expect "no C++20 here"
