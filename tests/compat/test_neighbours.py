"""Beside other libraries, and the operating system."""

import copy
import os
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sklearn
import skops.io
from business import tickets
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from tabbyboost import CatBoostRanker, CatBoostRegressor, OrderedTargetEncoder

NUMBERS = np.random.default_rng(0).normal(size=(100, 2))
needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="forks, or sets Linux's limits")


def run_python(*arguments, **environment):
    kept = {name: x for name, x in os.environ.items() if not name.startswith("OMP_")}
    done = subprocess.run(
        [sys.executable, *arguments], env=kept | environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_libraries_that_look_for_catboost_find_us():
    script, names = Path(__file__).with_name("with_neighbours.py"), ["shap", "mlflow", "optuna"]
    assert run_python("-m", "tabbyboost", script, *names).count(" works") == len(names)


def test_skops_round_trip():
    X, y = tickets()
    encoder = OrderedTargetEncoder().fit(X[["opened"]], y)
    for fitted, method in [(CatBoostRegressor(5).fit(X, y), "predict"), (encoder, "transform")]:
        content = skops.io.dumps(fitted)
        loaded = skops.io.loads(content, trusted=skops.io.get_untrusted_types(data=content))
        assert np.array_equal(getattr(loaded, method)(X), getattr(fitted, method)(X))


MISUSE = """
import contextlib, copy, gc, pickle, tabbyboost
from tabbyboost import _core
pool = tabbyboost.Pool([[1, "a"], [2, "b"]], [0, 1])
model = tabbyboost.CatBoostRegressor(2).fit(pool)
parts = model.model_._predictor.evaluator.parts
objects = [pool, model, model.model_, parts, parts.link, *parts.features, *parts.splits]
objects += [*vars(model.model_._predictor).values(), _core.Reading(), _core.Options()]
public = [getattr(tabbyboost, name) for name in tabbyboost.__all__]
for kind in [*vars(_core).values(), *map(type, objects), *public]:
    with contextlib.suppress(Exception):
        objects += [kind.__new__(kind)] if isinstance(kind, type) else []
calls = [copy.copy, copy.deepcopy, repr, lambda x: x.__reduce__(), lambda x: x.__getstate__()]
calls += [lambda x, p=p: pickle.loads(pickle.dumps(x, p)) for p in range(6)]
for own in objects:
    for call in calls + [lambda x, name=name: getattr(x, name) for name in dir(own)]:
        with contextlib.suppress(Exception):
            call(own)
print(len(objects))
"""


def test_no_object_ends_the_process_however_it_is_made_or_copied():
    assert int(run_python("-c", MISUSE)) > 30


def test_a_fitted_model_outlives_a_function_that_pickle_cannot_name():
    model = CatBoostRegressor(5, eval_metric=lambda y, p: abs(y - p).mean())
    model.fit(NUMBERS, NUMBERS[:, 0])
    assert copy.deepcopy(model).eval_metric is copy.copy(model).eval_metric is model.eval_metric
    with pytest.warns(UserWarning, match="set eval_metric again"):
        loaded = pickle.loads(pickle.dumps(model))
    assert np.array_equal(loaded.predict(NUMBERS), model.predict(NUMBERS))


SHORT_WRITE = """
import resource, sys, tabbyboost
model = tabbyboost.CatBoostRegressor(50).fit([[0], [1]], [0, 1])
resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999))
try:
    model.save_model(open(sys.argv[1], "wb", buffering=0))
except OSError:
    print("raised")
"""


@needs_linux
def test_a_short_write_to_an_open_file_raises(tmp_path):
    assert run_python("-c", SHORT_WRITE, tmp_path / "model") == "raised"


IMPORT_AFTER_FORK = """
import os, signal, lightgbm, numpy as np
X = np.random.default_rng(0).normal(size=(20_000, 4))
lightgbm.train({"num_threads": 2, "verbose": -1}, lightgbm.Dataset(X, X[:, 0]), 2)
if (child := os.fork()) == 0:
    signal.alarm(60)
    from tabbyboost import CatBoostRegressor
    CatBoostRegressor(5, thread_count=2).fit(X, X[:, 0])
    os._exit(0)
print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
"""


@needs_linux
def test_a_child_that_imports_us_after_the_fork_does_not_hang():
    assert run_python("-c", IMPORT_AFTER_FORK) == "0"


NEW_THREADS = """
import os, numpy as np
from tabbyboost import CatBoostRegressor
X = np.random.default_rng(0).normal(size=(20_000, 4))
before = len(os.listdir("/proc/self/task"))
CatBoostRegressor(10).fit(X, X[:, 0])
print(len(os.listdir("/proc/self/task")) - before)
"""


@needs_linux
def test_binding_threads_to_cores_leaves_their_number():
    counts = [
        run_python("-c", NEW_THREADS, OMP_PROC_BIND=x, OMP_NUM_THREADS="2")
        for x in ("true", "false")
    ]
    assert counts[0] == counts[1]


def test_integer_column_labels_are_no_feature_names():
    columns = ColumnTransformer([("e", OrderedTargetEncoder(), [1])]).set_output(transform="pandas")
    assert columns.fit_transform(pd.DataFrame(NUMBERS.round()), NUMBERS[:, 0]).shape == (100, 1)


def test_a_ranker_is_scored_in_a_pipeline_with_routing():
    y, groups = (NUMBERS[:, 0] > 0) * 1, np.arange(100) // 10
    with sklearn.config_context(enable_metadata_routing=True):
        ranker = CatBoostRanker(5).set_fit_request(group_id=True).set_score_request(group_id=True)
        pipeline = make_pipeline(StandardScaler(), ranker).fit(NUMBERS, y, group_id=groups)
        assert pipeline.score(NUMBERS, y, group_id=groups) > 0.9
