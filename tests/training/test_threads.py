"""The package shares a process with other users of OpenMP, and obeys their limits on threads."""

import importlib.util
import os
import subprocess
import sys

import pytest

OTHERS = [name for name in ("sklearn", "lightgbm", "xgboost") if importlib.util.find_spec(name)]

FIT_ALL = """
import importlib, sys
import numpy as np

X = np.random.default_rng(0).normal(size=(20_000, 4))
kinds = {
    "tabbyboost": ("tabbyboost", "CatBoostRegressor", {"iterations": 40}),
    "sklearn": ("sklearn.ensemble", "HistGradientBoostingRegressor", {"max_iter": 40}),
    "lightgbm": ("lightgbm", "LGBMRegressor", {"n_estimators": 40, "verbose": -1}),
    "xgboost": ("xgboost", "XGBRegressor", {"n_estimators": 40}),
}
for name in sys.argv[1:]:
    importlib.import_module(kinds[name][0])
for module, kind, settings in map(kinds.get, sys.argv[1:] * 2):
    assert getattr(sys.modules[module], kind)(**settings).fit(X, X[:, 0]).score(X, X[:, 0]) > 0.95
"""


@pytest.mark.parametrize("order", [["tabbyboost", *OTHERS], [*reversed(OTHERS), "tabbyboost"]])
def test_any_order_of_imports(order):
    subprocess.run([sys.executable, "-c", FIT_ALL, *order], check=True, timeout=300)


COUNT_THREADS = """
import os
import joblib, numpy as np, threadpoolctl

def threads_started():
    from tabbyboost import CatBoostRegressor

    X = np.random.default_rng(0).normal(size=(20_000, 4))
    before = len(os.listdir("/proc/self/task"))
    CatBoostRegressor(50).fit(X, X[:, 0]).predict(X)
    return len(os.listdir("/proc/self/task")) - before

import tabbyboost
with threadpoolctl.threadpool_limits(1):
    print(threads_started())
with joblib.parallel_config("loky", inner_max_num_threads=1):
    print(*joblib.Parallel(2)([joblib.delayed(threads_started)()]))
print(threads_started())
"""


@pytest.mark.skipif(
    sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="counts threads"
)
def test_threadpoolctl_and_joblib():
    environment = {name: x for name, x in os.environ.items() if name != "OMP_NUM_THREADS"}
    output = subprocess.check_output([sys.executable, "-c", COUNT_THREADS], env=environment)
    limited, in_job, free = map(int, output.split())
    assert limited == in_job == 0 < free


EXIT_WHILE_BUSY = """
import sys, threading, time
import numpy as np
from tabbyboost import CatBoostRegressor

class Slow:
    def __del__(self, sleep=time.sleep):
        sleep(0.3)  # The other threads ask for the GIL while the interpreter is exiting.

X = np.random.default_rng(0).normal(size=(20_000, 4))
model = CatBoostRegressor(50).fit(X, X[:, 0])
for work in (
    lambda: CatBoostRegressor(10**6).fit(X, X[:, 0]),
    lambda: CatBoostRegressor(10**6).fit(X, X[:, 0], callbacks=[lambda _: time.sleep(0.01)]),
    lambda: all(len(model.predict(X)) for _ in range(10**9)),
):
    threading.Thread(target=work, daemon=True).start()
time.sleep(0.3)
sys.modules["slow"] = Slow()
"""


def test_the_interpreter_exits_cleanly_while_daemon_threads_work():
    subprocess.run([sys.executable, "-c", EXIT_WHILE_BUSY], check=True, timeout=300)
