#!/usr/bin/env bash
# Usage: example.sh PLUGIN SOURCE
# Builds the example with PETSc alone, and runs it with an installed plug-in, on one process and on two.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
read -ra flags < <(pkg-config --cflags --libs PETSc)
mpicc -Wall -Wextra -Werror "$2" -o "$scratch/poisson" "${flags[@]}"
if readelf --dynamic "$scratch/poisson" | grep 'NEEDED.*felsic'; then exit 1; fi
program=("$scratch/poisson" -dll_append "$1" -ksp_view)

# Runs the rest of the arguments, whose output must have the right answer and the pattern $1.
expect() {
  "${@:2}" >"$scratch/output"
  grep '^x lies from 1\.000000 to 1\.000000$' "$scratch/output"
  grep "$1" "$scratch/output"
}

# Loading the plug-in changes none of PETSc's defaults.
expect 'factorization: petsc' "${program[@]}"
expect 'factorization: petsc' "${program[@]}" -pc_type lu
expect 'ordering: amd' "${program[@]}" -pc_type lu -pc_factor_mat_solver_type felsic -mat_felsic_ordering amd
expect 'levels: [2-9]' "${program[@]}" -pc_type felsic -ksp_type cg
expect 'levels: [2-9]' mpirun -n 2 "${program[@]}" -pc_type bjacobi -sub_pc_type felsic -ksp_type cg
expect 'method: ldlt' mpirun -n 2 "${program[@]}" -pc_type redundant -redundant_pc_type cholesky \
  -redundant_pc_factor_mat_solver_type felsic -redundant_mat_felsic_method ldlt

if "${program[@]}" -pc_type lu -pc_factor_mat_solver_type felsic -malloc_dump | grep ' bytes '; then exit 1; fi

for type in lu felsic; do
  if mpirun -n 2 "${program[@]}" -pc_type $type -pc_factor_mat_solver_type felsic &>"$scratch/output"; then exit 1; fi
  grep -m 1 'Felsic takes a matrix on one process' "$scratch/output"
done
