#!/usr/bin/env bash
# Usage: examples.sh PREFIX EXAMPLES
# Builds the examples of MPI against an installation, with CMake and with pkg-config, and checks their answers.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cmake -S "$2" -B "$scratch" -DCMAKE_PREFIX_PATH="$1" --log-level=WARNING
cmake --build "$scratch" --parallel
read -ra flags < <(PKG_CONFIG_PATH=$1/lib/pkgconfig pkg-config --cflags --libs felsic-mpi scalapack-openmpi)
mpicc -Wall -Wextra -Werror "$2/dense.c" -o "$scratch/by_mpicc" "${flags[@]}"
for program in dense sparse by_mpicc; do
  mpirun -n 3 "$scratch/$program" | grep '^x begins with 1\.000000,'
done
"$1/bin/felsic-mpi" --version
# The rest of Felsic must start where there is no MPI.
if ldd "$1/bin/felsic" | grep -E 'libmpi|scalapack|mumps'; then exit 1; fi
