#!/usr/bin/env bash
# Installs a wheel into a fresh environment, and checks that it solves with none of the system's numerical libraries.
#
#   packaging/try_wheel.sh WHEEL
set -euo pipefail

root=$(dirname "$(realpath "${BASH_SOURCE[0]}")")/..
scratch=$(mktemp --directory)
trap 'rm -rf "$scratch"' EXIT
"${PYTHON:-python3}" -m venv "$scratch"
"$scratch/bin/pip" install --quiet --disable-pip-version-check "$1"
"$scratch/bin/felsic" solve "$root/matrices/samples/uniform_100.mtx"
"$scratch/bin/python" -I -B "$root/testing/installed/wheel_test.py"
