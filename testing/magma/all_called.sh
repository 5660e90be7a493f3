#!/usr/bin/env bash
# Usage: all_called.sh LIBRARY_FOLDER TEST_PROGRAM...
# Fails if the MAGMA libraries export a routine that no program refers to.
set -euo pipefail

routines() { nm --dynamic --format=just-symbols "$@" | grep -E '^(_Z[0-9]+)?(magma|lapack|blas_)' | sort -u; }

exported=$(routines --defined-only "$1"/libfelsic_magma*.so)
uncalled=$(comm -23 <(echo "$exported") <(routines --undefined-only "${@:2}"))
echo "$(wc -l <<<"$exported") routines are exported. No test calls: ${uncalled:-none}"
[[ -z $uncalled ]]
