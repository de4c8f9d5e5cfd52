#!/usr/bin/env bash
# Builds the sdist and, from it, a Linux wheel for each CPython. Each wheel gets OpenMP bundled, and
# is tried in a clean environment.
# Usage: wheels/build.sh [output folder [python ...]]. The default is every CPython from 3.14 here.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
output=$(realpath -m "${1:-$root/wheelhouse}")
pythons=("${@:2}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

if ((${#pythons[@]} == 0)); then
  for minor in {14..29}; do
    for python in $(type -ap "python3.$minor") "${PYENV_ROOT:-$HOME/.pyenv}/versions/3.$minor."*/bin/python; do
      "$python" -c 'import ensurepip' 2>/dev/null && pythons+=("$python") && break
    done
  done
fi

# conda-forge's compiler targets glibc 2.17. Its C++ library is newer than old systems', so that is
# linked in and hidden. With the system's compiler, the wheels need this machine's glibc.
if micromamba create --quiet --yes --prefix "$work/compiler" --channel conda-forge --override-channels \
  "gxx_linux-$(uname -m | sed s/x86_//)=13" "sysroot_linux-$(uname -m | sed s/x86_//)=2.17" ccache; then
  export CXX=$work/compiler/bin/$(uname -m)-conda-linux-gnu-g++
  export CMAKE_CXX_COMPILER_LAUNCHER=$work/compiler/bin/ccache CCACHE_DIR=$work/cache
  export LDFLAGS="-static-libstdc++ -Wl,--exclude-libs,ALL -Wl,--gc-sections"
  libraries=$work/compiler/lib
else
  echo "No compiler from micromamba, so the wheels are built with the system's." >&2
fi

"${pythons[0]}" -m venv "$work/tools"
"$work/tools/bin/pip" install --quiet build auditwheel patchelf
"$work/tools/bin/python" -m build --sdist --outdir "$work/sdist" "$root"
mkdir -p "$work/source" "$output"
tar --extract --file "$work"/sdist/*.tar.gz --directory "$work/source" --strip-components 1
cp "$work"/sdist/*.tar.gz "$output"

cd "$work"
for python in "${pythons[@]}"; do
  rm -rf trial raw repaired
  "$python" -m venv trial
  trial/bin/pip wheel --quiet --no-deps --wheel-dir raw ./source
  LD_LIBRARY_PATH=${libraries:-} PATH=$work/tools/bin:$PATH auditwheel repair --wheel-dir repaired raw/*.whl
  wheel=$(echo repaired/*.whl)
  size=$(stat --format %s "$wheel")
  ((size <= 5000000)) || { echo "$wheel has $size bytes, which is over 5 MB" >&2; exit 1; }
  trial/bin/pip install --quiet "$wheel"
  trial/bin/python "$root/wheels/try_wheel.py"
  cp "$wheel" "$output"
  echo "Built and tried $output/$(basename "$wheel"), of $size bytes"
done
