#!/usr/bin/env bash
# Builds the C++ in the ways that .ci/run does not, with warnings as errors, and runs its tests.
# Usage: wheels/try_compilers.sh BUILD_FOLDER [gcc] [clang] [threads] [aarch64] [fuzz]
# It needs CMake and Ninja; Clang 16 or newer with its runtimes (or set CLANG); and Debian's
# g++-aarch64-linux-gnu and qemu-user.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
builds=$(realpath -m "$1")
clang=-DCMAKE_CXX_COMPILER=${CLANG:-clang++}

build() {
  cmake -S "$root" -B "$builds/$way" -G Ninja -DTABBYBOOST_WERROR=ON "$@"
  cmake --build "$builds/$way" --parallel "$(nproc)"
}
run_tests() {
  build -DTABBYBOOST_TESTS=ON "$@"
  ctest --test-dir "$builds/$way" --output-on-failure
}

for way in "${@:2}"; do
  case $way in
    gcc) run_tests -DCMAKE_CXX_COMPILER=g++ ;;
    clang) run_tests "$clang" ;;
    threads) # Without OpenMP, whose runtime ThreadSanitizer cannot see into.
      run_tests "$clang" -DTABBYBOOST_OPENMP=OFF -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS="-O1 -g1 -fsanitize=thread" ;;
    aarch64)
      run_tests -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
        -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++ \
        -DCMAKE_CROSSCOMPILING_EMULATOR="qemu-aarch64;-L;/usr/aarch64-linux-gnu" ;;
    fuzz)
      build "$clang" -DTABBYBOOST_FUZZER=ON -DTABBYBOOST_OPENMP=OFF -DCMAKE_BUILD_TYPE=None \
        -DCMAKE_CXX_FLAGS="-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS"
      mkdir -p "$builds/corpus"
      cp "$root"/tests/models/*/*.tbm "$builds/corpus"
      "$builds/fuzz/fuzz_model" -max_total_time=600 -timeout=20 \
        -artifact_prefix="$root/tests/models/fuzzed/" "$builds/corpus"
      "$builds/fuzz/fuzz_text" -max_total_time=300 -timeout=20 -artifact_prefix="$builds/" ;;
    *) echo "There is no way called $way" >&2 && exit 2 ;;
  esac
done
