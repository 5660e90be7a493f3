#!/usr/bin/env bash
# Builds a wheel that needs no compiler, toolkit or system package where it is installed. It runs on Debian or Ubuntu.
#
#   packaging/wheel.sh [FOLDER [PIP'S OPTIONS]]   writes it into FOLDER, or into dist/
#
# PYTHON names the interpreter. From 3.12 on, the wheel also serves every later Python.
set -euo pipefail

# shellcheck source=run
source "$(dirname "$(realpath "${BASH_SOURCE[0]}")")/../run"
folder=$(realpath --canonicalize-missing "${1:-$root/dist}")
work=$root/build-wheel
tools=$work/tools

install_missing "${build_packages[@]}" "${python_packages[@]}"
"${PYTHON:-python3}" -m venv --clear "$tools"
"$tools/bin/pip" install --quiet --disable-pip-version-check --requirement "$root/packaging/requirements.txt"
export PATH=$tools/bin:$PATH
if have ccache; then export CMAKE_CXX_COMPILER_LAUNCHER=ccache CMAKE_CUDA_COMPILER_LAUNCHER=ccache; fi

rm -rf "$work/wheels"
mkdir -p "$work/wheels" "$folder"
cd "$work/wheels"
pip wheel --disable-pip-version-check --no-deps --no-build-isolation --wheel-dir plain \
  --config-settings "build-dir=$work" "${@:2}" "$root"
# cuBLAS is ten times the size of the rest, so it comes in NVIDIA's own wheel, by the extra felsic[cuda].
auditwheel repair --exclude 'libcublas*' --wheel-dir bundled plain/*.whl
wheel unpack --dest . bundled/*.whl
python -B "$root/packaging/licences.py" felsic-*/ "$work"/lib/libfelsic{.so.0,_matlab.so}
wheel pack --dest-dir "$folder" felsic-*/
