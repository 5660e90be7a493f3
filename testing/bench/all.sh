#!/usr/bin/env bash
# Usage: all.sh FELSIC_BENCH FOLDER dense|others|direct|cpu...
#
# Repeats the measurements of docs/performance.md, each into a JSON file in the folder.
# All but `cpu` need a GPU with 80 GB. `direct` has a peer if the build was given FELSIC_CUDSS.
set -euo pipefail
bench=$1 folder=$2
mkdir -p "$folder"

measure() {
  local start=$SECONDS
  "$bench" "${@:2}" --device "$device" --json >"$folder/$1.json"
  echo "$1: $((SECONDS - start)) s"
}

dense() {
  local device=gpu condition matrix seed sizes=2048,4096,8192,16384,32768
  measure small lu -n 256,512,1024,2048 --runs 21
  measure lu lu -n 4096,8192,10007,16384,20001,32768,49152
  for seed in 2 3 4; do measure "seed-$seed" lu -n 32768 --seed "$seed" --runs 1 --no-one-shot; done
  for matrix in uniform kernel jitter; do measure "cholesky-$matrix" cholesky -n "$sizes" --matrix "$matrix"; done
  measure radial lu -n "$sizes" --matrix radial
  measure complex lu --type z
  measure mixed-peers lu -n 16384,32768 --matrix dominant --mixed-peers --no-one-shot
  measure rhs-64 lu --rhs 64 --no-one-shot
  measure rhs-1024 lu --rhs 1024 --no-one-shot
  measure rhs-1024-complex lu --rhs 1024 --type z --no-one-shot
  measure gesv gesv --rhs 16384
  for condition in 1e6 1e9 1e14; do measure "condition-$condition" lu --condition "$condition" --no-one-shot; done
  measure from-host lu -n 16384,32768 --from-host --no-one-shot
  measure other-cards lu -n 32768 --no-one-shot --tune panel_kind=portable --tune lookahead_columns=unlimited
  measure least-squares least-squares --no-one-shot
  measure factors getrf potrf geqrf -n 2048,4096,8192,16384
  measure factors-large getrf potrf -n 32768 --runs 1
  # The check needs cuSOLVER's ormqr, which refuses so large a square.
  measure geqrf-large geqrf -n 32768 --runs 1 --no-check
}

others() {
  local device=gpu
  measure copy copy
  measure copy-complex copy --type z
  measure batched batched-gesv -n 3,8,16,17,32,33,64,100,128,256 --runs 11
  measure batched-mixed batched-mixed -n 32,128,512 --runs 11
  measure batched-solve batched-solve -n 8,16,17,32,33,64,100,128,256 --runs 11
  measure batched-geadd batched-geadd
  measure cg cg -n 100,215,256 --runs 1
  measure cg-jacobi cg --matrix diffusion --precond jacobi --runs 1
  measure bicgstab bicgstab -n 200 --runs 1
  measure gmres gmres -n 160 --runs 1
  measure spmv spmv
  measure spmv-power-law spmv --matrix power-law -n 160
}

direct() {
  local device=gpu problem
  for problem in poisson:64,100 poisson-2d:1000,1500 elasticity:50 tetrahedra:60 steady-convection:64,80,100 \
    network:707 helmholtz:64 control:48 stokes:600; do
    measure "direct-${problem%:*}" direct --matrix "${problem%:*}" -n "${problem#*:}"
  done
}

cpu() {
  local device=cpu
  measure cpu-lu lu -n 4000,8000 --runs 5 --no-one-shot
  measure cpu-cg cg --runs 1
  # CHOLMOD's own threads would fight those of the BLAS.
  OMP_THREAD_LIMIT=1 measure cpu-direct-poisson direct --runs 1
  OMP_THREAD_LIMIT=1 measure cpu-direct-convection direct --matrix steady-convection -n 48 --runs 1
}

for group in "${@:3}"; do
  case $group in
    dense) dense ;;
    others) others ;;
    direct) direct ;;
    cpu) cpu ;;
    *) echo "there is no group $group" >&2 && exit 2 ;;
  esac
done
