"""Every parameter does what it is for, as shown by the model and not by get_all_params() alone.

Each parameter must have a case in one of the tables here.
"""

import ast
import contextlib
import os
import subprocess
import sys
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pytest
from tables import estimator, mixed_table, raw

from tabbyboost import CatBoostClassifier, CatBoostError
from tabbyboost._parameters import PARAMETERS
from tabbyboost._parameters.catboost_only import FOR_GPUS, WITHOUT_EFFECT


class Shaping(NamedTuple):
    """A value that must change the predictions."""

    value: Any
    beside: dict | None = None
    """The other parameters that it needs, which both of the compared fits get."""
    tasks: tuple[str, ...] = ("regression", "multiclass")
    has_eval_set: bool = False
    decides: tuple[str, ...] = ()
    """The parameters whose defaults are documented to follow this one."""


OVERFITTING = {"iterations": 80, "learning_rate": 1.0}
KEEPING_EVERY_TREE = OVERFITTING | {"use_best_model": False}


def negated_spread(y, predicted):
    """An eval metric that favours bold predictions, and so later trees than the loss does."""
    return -np.std(predicted)


negated_spread.greater_is_better = False

SHAPING = {
    "iterations": Shaping(21),
    "depth": Shaping(3),
    "learning_rate": Shaping(0.123),
    "l2_leaf_reg": Shaping(30),
    "border_count": Shaping(5),
    "bagging_temperature": Shaping(0.3),
    "random_strength": Shaping(10),
    "cat_features": Shaping(["age"]),
    "text_features": Shaping(["city"]),
    "random_state": Shaping(1),
    "derived_features": Shaping([["product", "size", "age"]]),
    "loss_function": Shaping("Huber:delta=0.5", tasks=("regression",), decides=("eval_metric",)),
    "boosting_type": Shaping("Ordered", {"boosting_type": "Plain", "border_step": 1}),
    "has_time": Shaping(True, decides=("permutation_count",)),
    "group_copies": Shaping(True),
    "permutation_count": Shaping(2),
    "bootstrap_type": Shaping("Bernoulli", {"subsample": 0.5}),
    "subsample": Shaping(0.4),
    "rsm": Shaping(0.5),
    "border_step": Shaping(2),
    "features_per_tree": Shaping(2),
    "leaf_estimation_iterations": Shaping(3),
    "min_data_in_leaf": Shaping(40),
    "nan_mode": Shaping("Max"),
    "ignored_features": Shaping(["shop"]),
    "feature_weights": Shaping({"size": 0.1}),
    "monotone_constraints": Shaping({"age": 1}, tasks=("regression", "binary")),
    "interaction_constraints": Shaping([["size", "age"]]),
    "posterior_sampling": Shaping(True),
    "langevin": Shaping(True, decides=("posterior_sampling",)),
    "boost_from_average": Shaping(False),
    "one_hot_max_size": Shaping(100),
    "max_ctr_complexity": Shaping(1),
    "model_size_reg": Shaping(0),
    "class_weights": Shaping([1, 3], tasks=("binary",)),
    "auto_class_weights": Shaping("Balanced", tasks=("binary", "multiclass")),
    "scale_pos_weight": Shaping(3, tasks=("binary",)),
    "eval_metric": Shaping(negated_spread, OVERFITTING, has_eval_set=True),
    "early_stopping_rounds": Shaping(3, KEEPING_EVERY_TREE, has_eval_set=True),
    "od_type": Shaping("Iter", KEEPING_EVERY_TREE, has_eval_set=True),
    "use_best_model": Shaping(False, OVERFITTING, has_eval_set=True),
}


class Neutral(NamedTuple):
    """A value that must leave the predictions as they are."""

    value: Any
    shown_by: str
    """The test of the effect that it does have."""
    beside: dict | None = None


SNAPSHOTS = {"snapshot_file": "snapshot"}
NEUTRAL = {
    "verbose": Neutral(5, "test_verbosity"),
    "thread_count": Neutral(3, "test_thread_count_is_the_number_of_threads"),
    "unknown_categories": Neutral("error", "test_unknown_categories"),
    "used_ram_limit": Neutral(0, "test_used_ram_limit_lowers_the_peak_memory"),
    "custom_metric": Neutral("MAE", "test_metric_period"),
    "metric_period": Neutral(7, "test_metric_period"),
    "time_limit": Neutral(1e6, "test_a_time_limit_leaves_a_model"),
    "snapshot_file": Neutral("snapshot", "test_a_killed_fit_resumes"),
    "snapshot_interval": Neutral(0, "test_a_killed_fit_resumes", SNAPSHOTS),
    "save_snapshot": Neutral(True, "test_fit_refuses", SNAPSHOTS),
    "allow_writing_files": Neutral(False, "test_fit_refuses"),
}


class Placeholder(NamedTuple):
    """A parameter of CatBoost's that takes no value, or only the one that describes every fit."""

    refused: Any
    advice: str
    accepted: Any = None


PLACEHOLDERS = {
    "grow_policy": Placeholder("Lossguide", "raise depth", "SymmetricTree"),
    "max_leaves": Placeholder(31, "set depth"),
}
SILENT = {"train_dir": "logs", "name": "first try", **dict.fromkeys(FOR_GPUS, "0")}
WARNING = {
    "task_type": "GPU",
    "leaf_estimation_method": "Exact",
    **dict.fromkeys(WITHOUT_EFFECT, 1),
}


def test_every_parameter_has_one_case():
    # These need tables of their own, so their cases are in test_related_rows.py and in raw/.
    others = "validation", "embedding_features", "column_formats", "date_parts", "smoothed_dates"
    others += "effort", "members"  # These change other parameters, as test_blends.py shows.
    others += "class_names", "classes_count", "allow_const_label"  # In compat/test_scripts.py.
    neutral = [*NEUTRAL, *SILENT, *WARNING]
    assert sorted([*SHAPING, *neutral, *PLACEHOLDERS, *others]) == sorted(PARAMETERS)
    assert set(neutral) == {name for name, x in PARAMETERS.items() if not x.shapes_model}


@pytest.mark.parametrize("name", SILENT | WARNING)
def test_a_parameter_for_catboost_alone_changes_nothing(name):
    X, y = mixed_table(200)
    with pytest.warns(UserWarning, match=name) if name in WARNING else contextlib.nullcontext():
        model = CatBoostClassifier(5, **{name: (SILENT | WARNING)[name]}).fit(X, y)
    assert np.array_equal(raw(model, X), raw(CatBoostClassifier(5).fit(X, y), X))


def used_parameters(model):
    return {name: value for name, value in model.get_all_params().items() if name in PARAMETERS}


@pytest.mark.parametrize("mode", ["Plain", "Ordered"])
@pytest.mark.parametrize(
    ("name", "task"), [(name, task) for name, case in SHAPING.items() for task in case.tasks]
)
def test_a_parameter_changes_the_model_and_no_other_parameter(name, task, mode):
    case, (X, y) = SHAPING[name], mixed_table(1500, task)
    eval_set = mixed_table(300, task, seed=1) if case.has_eval_set else None
    base = {"iterations": 20, "learning_rate": 0.2, "boosting_type": mode} | (case.beside or {})
    plain, changed = (
        estimator(task, **parameters).fit(X, y, eval_set=eval_set)
        for parameters in (base, base | {name: case.value})
    )
    assert not np.array_equal(raw(changed, X), raw(plain, X))

    before, after = used_parameters(plain), used_parameters(changed)
    # The default of used_ram_limit follows the size of the statistics, and shapes nothing.
    differing = {key for key in PARAMETERS if before[key] != after[key]} - {"used_ram_limit"}
    assert differing - {name} == set(case.decides)
    assert callable(case.value) or after[name] == case.value  # A model keeps no functions.
    # Had the parameter overridden another behind the report, this fit would differ.
    refit = estimator(task, **after | {name: case.value}).fit(X, y, eval_set=eval_set)
    assert np.array_equal(raw(refit, X), raw(changed, X))


def test_temperature_has_its_effect_beside_subsample():
    X, y = mixed_table(500)
    models = [CatBoostClassifier(10, bagging_temperature=t, subsample=0.5) for t in (0, 1, 2)]
    assert len({raw(model.fit(X, y), X).tobytes() for model in models}) == 3


@pytest.mark.parametrize("name", NEUTRAL)
def test_a_neutral_parameter_changes_no_prediction(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    case, (X, y) = NEUTRAL[name], mixed_table(1500, "regression")
    plain, changed = (
        estimator("regression", iterations=20, **parameters).fit(X, y, eval_set=(X, y))
        for parameters in ({}, {name: case.value} | (case.beside or {}))
    )
    assert np.array_equal(raw(changed, X), raw(plain, X))


def test_the_test_named_for_a_neutral_parameter_exists_and_sets_it():
    sources = {
        node.name: ast.unparse(node)
        for path in Path(__file__).parents[1].rglob("test_*.py")
        for node in ast.parse(path.read_text(encoding="utf-8")).body
        if isinstance(node, ast.FunctionDef)
    }
    assert [name for name, x in NEUTRAL.items() if name not in sources.get(x.shown_by, "")] == []


STATUS_AFTER_A_FIT = """
import numpy as np
from tabbyboost import CatBoostRegressor

X = np.random.default_rng(0).integers(30, size=(100_000, 40), dtype=np.int8)
CatBoostRegressor(6, 2, cat_features=range(40), permutation_count=8, **{}).fit(X, X[:, 0])
print(open("/proc/self/status").read())
"""
needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's counters")


def counter_after_a_fit(counter, **parameters):
    """Fit in a fresh process, whose threads and memory no other test has touched."""
    environment = {name: x for name, x in os.environ.items() if not name.startswith("OMP_")}
    command = [sys.executable, "-c", STATUS_AFTER_A_FIT.format(parameters)]
    words = subprocess.check_output(command, env=environment, text=True).split()
    return int(words[words.index(f"{counter}:") + 1])


@needs_linux
def test_thread_count_is_the_number_of_threads():
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("needs two cores")
    one, two = (counter_after_a_fit("Threads", thread_count=count) for count in (1, 2))
    assert two == one + 1


@needs_linux
def test_used_ram_limit_lowers_the_peak_memory():
    low, high = (counter_after_a_fit("VmHWM", used_ram_limit=x, thread_count=1) for x in (0, "1gb"))
    assert high - low > 20_000  # In kilobytes. The statistics of these columns take about 45 MB.


@pytest.mark.parametrize("name", PLACEHOLDERS)
def test_a_placeholder_refuses_whatever_would_need_an_effect(name):
    case, (X, y) = PLACEHOLDERS[name], mixed_table(200)
    with pytest.raises(CatBoostError, match=f"^{name} must be .*{case.advice}"):
        CatBoostClassifier(5, **{name: case.refused}).fit(X, y)
    accepted = CatBoostClassifier(5, **{name: case.accepted}).fit(X, y)
    assert np.array_equal(raw(accepted, X), raw(CatBoostClassifier(5).fit(X, y), X))
