"""Check an installed wheel, in an environment with only its required dependencies."""

import ctypes
import importlib.metadata
import importlib.util
import pickle
import sys
from pathlib import Path

import numpy as np

import tabbyboost

assert not any(map(importlib.util.find_spec, ("sklearn", "pandas"))), "the environment is not clean"
rng = np.random.default_rng(0)
X = np.column_stack([rng.normal(size=20_000), rng.integers(50, size=20_000)])
y = X[:, 0] + X[:, 1] % 2 > 0.5
model = tabbyboost.CatBoostClassifier(50, cat_features=[1], thread_count=2).fit(X, y)
assert model.score(X, y) > 0.95

model.save_model("model.tbm")
for restored in (tabbyboost.load_model("model.tbm"), pickle.loads(pickle.dumps(model))):
    assert np.array_equal(restored.predict_proba(X), model.predict_proba(X))
    assert repr(restored) == "CatBoostClassifier(cat_features=[1], iterations=50, thread_count=2)"

name = {"darwin": "libtabbyboost.dylib", "win32": "tabbyboost.dll"}.get(
    sys.platform, "libtabbyboost.so"
)
library = ctypes.CDLL(str(Path(tabbyboost.get_library_dir(), name)))
assert library.tabbyboost_load_file(b"model.tbm", ctypes.byref(ctypes.c_void_p())) == 0
assert Path(tabbyboost.get_include(), "tabbyboost.h").is_file()

assert any(x.name == "THIRD_PARTY_NOTICES.md" for x in importlib.metadata.files("tabbyboost"))
if sys.platform == "linux":
    mapped = Path("/proc/self/maps").read_text(encoding="utf-8").splitlines()
    runtimes = [line for line in mapped if "libgomp" in line or "libomp" in line]
    assert runtimes, "no OpenMP runtime is loaded"
    assert all("tabbyboost.libs" in line for line in runtimes), "OpenMP is not bundled"
print(f"The wheel works, with the {tabbyboost._core.INSTRUCTION_SET} kernels.")
