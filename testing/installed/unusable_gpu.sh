#!/usr/bin/env bash
# Usage: unusable_gpu.sh PREFIX EXAMPLES
# Checks that magma_init takes the CPU where the driver shows no GPU, and fails where it shows one that cannot be used.
set -euo pipefail

here=$(dirname "$(realpath "$0")")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -a "$1" "$scratch/prefix"
cd "$scratch"
unset FELSIC_DEVICE

read -ra flags < <(PKG_CONFIG_PATH=$scratch/prefix/lib/pkgconfig pkg-config --cflags --libs felsic-magma)
cc "$2/magma_dense.c" -o dense "${flags[@]}"
for count in 0 1; do
  mkdir "shows_$count"
  cc -shared -fPIC "-DGPU_COUNT=$count" "$here/fake_driver.c" -o "shows_$count/libcuda.so.1"
done

# with_gpus COUNT: runs the example with a driver that shows so many.
with_gpus() { LD_LIBRARY_PATH=$scratch/shows_$1:${LD_LIBRARY_PATH:-} ./dense; }

# refuses_only_with_a_gpu CAUSE
refuses_only_with_a_gpu() {
  with_gpus 0 | grep 'x = 1 1 1'
  FELSIC_DEVICE=cpu with_gpus 1 | grep 'x = 1 1 1'
  if with_gpus 1 2>said; then exit 1; fi
  grep "^magma_init: the program has a GPU that Felsic cannot use (.*$1.*FELSIC_DEVICE=cpu" said
}

refuses_only_with_a_gpu "no GPU can be used"
rm -f prefix/lib/libfelsic_cuda.so
refuses_only_with_a_gpu "built without CUDA"
