#!/usr/bin/env bash
# Usage: symbols.sh LIBRARY
# Fails unless the library's C symbols are those listed in symbols/. A listed one is released, and may never go.
set -euo pipefail

list=$(dirname "$0")/symbols/$(basename "$1" .so).txt
# C++ names and the toolchain's own begin with an underscore.
nm --dynamic --defined-only --format=just-symbols "$1" | grep -v '^_' | LC_ALL=C sort |
  diff --unified=0 --label "$list" --label "$1" "$list" -
