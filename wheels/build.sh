#!/usr/bin/env bash
# Builds a Linux wheel from the sdist, bundles OpenMP into it, and tries it in a clean environment.
# Usage: wheels/build.sh [output folder]. PYTHON chooses the interpreter.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
output=$(realpath -m "${1:-$root/wheelhouse}")
python=${PYTHON:-python3}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"$python" -m venv "$work/tools"
"$work/tools/bin/pip" install --quiet build auditwheel patchelf
"$work/tools/bin/python" -m build --outdir "$work/raw" "$root"
PATH="$work/tools/bin:$PATH" auditwheel repair --wheel-dir "$work/repaired" "$work"/raw/*.whl
wheel=$(echo "$work"/repaired/*.whl)

"$python" -m venv "$work/trial"
"$work/trial/bin/pip" install --quiet "$wheel"
cd "$work"
trial/bin/python "$root/wheels/try_wheel.py"

mkdir -p "$output"
cp "$wheel" "$output"
echo "Built and tried $output/$(basename "$wheel")"
