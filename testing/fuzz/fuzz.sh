#!/usr/bin/env bash
# Usage: fuzz.sh FORMAT [SECONDS [LIBFUZZER_OPTION...]]
#
# Fuzzes the reader and the writers under ASan and UBSan from the seeds of one format, which is a folder of seeds/, for
# 10 minutes by default. It needs clang with libFuzzer (clang-22 and libclang-rt-22-dev) and a built Felsic. The corpus
# and findings stay in build/fuzz/FORMAT/.
set -euo pipefail

here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
root=$(realpath "$here/../..")
build=$(realpath "${FELSIC_BUILD_DIR:-$root/build}")
seeds=$here/seeds/${1:?name a folder of $here/seeds}
work=$build/fuzz/$1
mkdir -p "$work/corpus" "$work/sample"
cd "$work"

# These take the place of the library's own copies. As one unit they compile several times sooner.
find "$here"/{properties,target}.cpp "$root"/matrices/{io,summary.cpp,triplets.cpp,triplets_to_csr.cpp} "$root"/core/modules.cpp \
  -name '*.cpp' ! -name '*_refusal.cpp' ! -path '*/module/*' -printf '#include "%p"\n' >unit.cpp
"${CLANG:-clang++-22}" -std=c++20 -O1 -gline-tables-only -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
  -Wno-deprecated-declarations -D_GLIBCXX_ASSERTIONS -DFMT_HEADER_ONLY -I"$root" -I"$root/include" unit.cpp -o fuzzer \
  -L"$build/lib" -Wl,-rpath,"$build/lib" -lfelsic -larchive -lcsv -lz

if [[ $1 == matrix_market ]]; then
  gzip --no-name <"$seeds/symmetric.mtx" >corpus/gzip
  iconv --to-code=UTF-16 <"$seeds/vector.mtx" >corpus/utf16
  cp "$seeds/symmetric.mtx" sample/sample.mtx
  tar --create --blocking-factor=1 --file=corpus/tar sample/sample.mtx
fi

# A header may ask for all the memory that there is, which the reader then never touches.
OPENBLAS_NUM_THREADS=1 exec ./fuzzer -max_total_time="${2:-600}" -malloc_limit_mb=1000000 -rss_limit_mb=8000 -max_len=2048 -timeout=20 -print_final_stats=1 \
  -dict="$here/words.dict" "${@:3}" corpus "$seeds"
