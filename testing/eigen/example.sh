#!/usr/bin/env bash
# Usage: example.sh PREFIX EXAMPLE
# Builds the example for Eigen against an installation, and checks its answers.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cmake -S "$2" -B "$scratch" -DCMAKE_PREFIX_PATH="$1" --log-level=WARNING
cmake --build "$scratch"
"$scratch/solve" | diff - <(printf '%s\n' 'x = 1 1 1' 'x = 0.5 0.5 0.5' 'y = 1 + 2 t')
