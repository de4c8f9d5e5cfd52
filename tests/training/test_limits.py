"""Past a limit, or out of memory, the caller gets an exception and the process lives."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from tabbyboost import CatBoostClassifier, CatBoostError, CatBoostRegressor, Pool


@pytest.mark.parametrize("shape", [(500_000_001, 1), (2, 1_000_001)])
def test_rows_and_columns(shape):
    X, y = np.broadcast_to(0.0, shape), np.broadcast_to(0.0, shape[0])
    for call in (CatBoostRegressor().fit, Pool):
        with pytest.raises(CatBoostError, match="limits are 500,000,000 and 1,000,000"):
            call(X, y)


def test_a_table_whose_bins_fit_no_machine():
    X = np.broadcast_to(np.float32(0), (5_000_000, 200_000))
    with pytest.raises(CatBoostError, match="would take 1000 GB"):
        CatBoostRegressor().fit(X, np.broadcast_to(0.0, len(X)))


def test_classes_and_depth():
    with pytest.raises(CatBoostError, match="10001 classes, and the limit is 10000"):
        CatBoostClassifier().fit(np.zeros((10_001, 1)), np.arange(10_001))
    with pytest.raises(CatBoostError, match=r"depth must be .* 16"):
        CatBoostRegressor(depth=17).fit([[0], [1]], [0, 1])


@pytest.mark.parametrize("dtype", [object, "string[pyarrow]", "category"])
def test_the_length_of_a_level(dtype):
    def table(size):
        return pd.DataFrame({"note": pd.Series(["a", "b" * size], dtype=dtype)})

    model = CatBoostRegressor(5).fit(table(10**6), [0, 1])
    assert np.diff(model.predict(table(10**6))) > 0
    assert model.predict(table(10**6 + 1)).shape == (2,)  # It is merely unknown.
    with pytest.raises(CatBoostError, match=r"'note'.* 1000001 bytes, and the limit is 1000000"):
        model.fit(table(10**6 + 1), [0, 1])


OUT_OF_MEMORY = """
import resource
import numpy as np
from tabbyboost import CatBoostClassifier, Model

rng = np.random.default_rng(0)
X = np.column_stack([rng.normal(size=(60_000, 3)), rng.integers(900, size=(60_000, 2))])
y = rng.integers(3, size=len(X))
model = CatBoostClassifier(3, cat_features=[3, 4], thread_count=3)
with open("/proc/self/statm") as file:
    used = int(file.read().split()[0]) * resource.getpagesize()
for megabytes in [*np.arange(0, 40, 0.13), 1000]:
    resource.setrlimit(resource.RLIMIT_AS, (used + int(megabytes * 2**20), resource.RLIM_INFINITY))
    try:
        model.fit(X, y).get_feature_importance(X[:2000], type="ShapValues")
        Model.from_bytes(model.model_.to_bytes()).predict(X)
        outcome = "done"
    except MemoryError:
        outcome = "refused"
    resource.setrlimit(resource.RLIMIT_AS, (resource.RLIM_INFINITY,) * 2)
    print(outcome)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="limits the address space")
def test_running_out_of_memory():
    outcomes = subprocess.check_output([sys.executable, "-c", OUT_OF_MEMORY], text=True).split()
    assert (outcomes[0], outcomes[-1]) == ("refused", "done")


# A heap with room in it, and stacks that earlier threads left, let a thread start on no new memory.
NO_ROOM_FOR_A_THREAD = """
import resource
import numpy as np
from tabbyboost import CatBoostRegressor

X = np.random.default_rng(0).normal(size=(300, 40))
for pages in [7000] * 3 + [*range(8)] * 10:
    with open("/proc/self/statm") as file:
        limit = (int(file.read().split()[0]) + pages) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (limit, resource.RLIM_INFINITY))
    try:
        CatBoostRegressor(1, depth=1, thread_count=3).fit(X, X[:, 0])
    except MemoryError:
        pass
    resource.setrlimit(resource.RLIMIT_AS, (resource.RLIM_INFINITY,) * 2)
print("alive")
"""


@pytest.mark.skipif(sys.platform != "linux", reason="limits the address space")
def test_a_thread_that_starts_with_no_memory_left():
    assert subprocess.check_output([sys.executable, "-c", NO_ROOM_FOR_A_THREAD]).strip() == b"alive"
