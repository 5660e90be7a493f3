#!/usr/bin/env bash
# Usage: sanitize.sh address|thread [CTEST_ARGUMENT...]
#
# Builds for the CPU in build-address/ or build-thread/, and runs the tests under the sanitizer.
# `address` adds UBSan, and fails if less than 90% of the lines have run. Unless FELSIC_TEST_THOROUGH is set, it
# leaves out the checks of pointers and of scopes, which treble the time to build, MPI, and the slowest tests.
set -euo pipefail
cd "$(dirname "$(realpath "${BASH_SOURCE[0]}")")/.."

export FELSIC_BUILD_DIR=$PWD/build-${1:-}
source ./run

build_with() {
  install_missing "${build_packages[@]}" "${mpi_packages[@]}" gcovr:gcovr
  options=(-DFELSIC_CUDA=OFF -DFELSIC_UNITY=ON -DFELSIC_WERROR=ON)
  # These come last, and so prevail over what `configure` finds.
  purpose="to sanitize" FELSIC_CMAKE_ARGS="${*:2}" configure
  compile "$1"
}

run_tests() { ctest --test-dir "$build" --output-on-failure --no-tests=error --parallel "$(nproc)" "$@"; }

address() {
  local checks=undefined flags="" mpi=ON uncounted="testing|examples"
  # Shadow memory does not fit under a limit on the address space.
  export GTEST_FILTER='-*Large*:MemoryCap.*:Validate.KeepsToTheMemoryLimit'
  if [[ -z ${FELSIC_TEST_THOROUGH:-} ]]; then
    checks=shift,signed-integer-overflow,integer-divide-by-zero,bounds,bool,enum,return,unreachable,builtin
    checks+=,nonnull-attribute
    flags=-fno-sanitize-address-use-after-scope
    GTEST_FILTER+=':*Soak*:*AllLaterAllocations*:*/simulated'
    mpi=OFF uncounted+="|distributed|interfaces/mpi"
    export FELSIC_TEST_CASES=${FELSIC_TEST_CASES:-300}
  fi
  build_with all "-DFELSIC_SANITIZE=address,$checks" "-DFELSIC_SANITIZE_FLAGS=$flags" -DFELSIC_COVERAGE=ON "-DFELSIC_MPI=$mpi"
  find "$build" -name '*.gcda' -delete
  export ASAN_OPTIONS=allocator_may_return_null=1 UBSAN_OPTIONS=print_stacktrace=1 OPENBLAS_NUM_THREADS=1
  # The C library never frees its copy of LOCPATH.
  echo leak:__argz_add_sep >"$build/leaks.txt"
  export LSAN_OPTIONS=suppressions=$build/leaks.txt:print_suppressions=0
  # The examples are built as users would, without the sanitizer's runtime. That for coverage exports a symbol.
  run_tests --exclude-regex 'mpi|examples|symbols' "$@"
  # Open MPI never frees much of what it allocates.
  [[ $mpi == OFF ]] || ASAN_OPTIONS+=:detect_leaks=0 run_tests --tests-regex '^mpi_(c|cli|on_2)$'
  # Racing threads can leave a branch with a negative count.
  gcovr --root . --exclude "($uncounted)/" -j "$(nproc)" --gcov-ignore-parse-errors --print-summary \
    --output "$build/coverage.txt" --fail-under-line 90 "$build" 2>"$build/gcovr.log" ||
    { cat "$build/gcovr.log" >&2 && return 1; }
}

thread() {
  build_with felsic_test_threads -DFELSIC_SANITIZE=thread
  # The sanitizer cannot see how OpenBLAS's own threads wait for each other.
  # Nor can it see the C library's lock on the time zone, which each zip member's date reloads unless TZ is set.
  TZ=UTC OPENBLAS_NUM_THREADS=1 run_tests --tests-regex '^threads$' "$@"
}

case ${1:-} in
  address) address "${@:2}" ;;
  thread) thread "${@:2}" ;;
  *) echo "usage: $0 address|thread" >&2 && exit 2 ;;
esac
