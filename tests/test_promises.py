"""The six promises of docs/architecture.md, over random frames and parameters."""

import os
import tempfile
from typing import NamedTuple

import c_library
import numpy as np
import pandas as pd
import pytest
import reference_model
from hypothesis import given, settings
from hypothesis import strategies as st
from tables import TASKS, estimator, raw

from tabbyboost import CatBoostError, Model, load_model
from tabbyboost._parameters import PARAMETERS as DEFINITIONS
from tabbyboost._parameters.catboost_only import FOR_GPUS, WITHOUT_EFFECT

pytestmark = pytest.mark.filterwarnings("ignore:the model is a constant")

CELLS = st.sampled_from(
    [st.floats() | st.none(), st.integers(-3, 3), st.sampled_from(["a", "b", "c", "d", None])]
)
SETTINGS = st.fixed_dictionaries(
    {"iterations": st.integers(1, 12)},
    optional={
        "depth": st.integers(1, 9),
        "learning_rate": st.floats(1e-6, 2),
        "l2_leaf_reg": st.sampled_from([0, 1e-30, 1e30]),
        "border_count": st.sampled_from([1, 3, 300]),
        "bagging_temperature": st.sampled_from([0, 0.5, 100]),
        "random_strength": st.sampled_from([0, 1e6]),
        "boosting_type": st.sampled_from(["Plain", "Ordered"]),
        "subsample": st.sampled_from([1e-9, 0.5, 1]),
        "rsm": st.sampled_from([1e-9, 0.5]),
        "one_hot_max_size": st.sampled_from([0, 2, 254]),
        "has_time": st.booleans(),
    },
)


class Case(NamedTuple):
    task: str
    parameters: dict
    X: pd.DataFrame
    y: np.ndarray
    weights: np.ndarray

    def fit(self, **more):
        return estimator(self.task, **self.parameters | more).fit(self.X, self.y, self.weights)


@st.composite
def small_cases(draw):
    """Every cell is drawn, so these have infinities, subnormals and wholly missing columns."""
    task, rows = draw(st.sampled_from(TASKS)), draw(st.integers(3, 40))

    def column(values):
        return draw(st.lists(values, min_size=rows, max_size=rows))

    kinds = draw(st.lists(CELLS, min_size=1, max_size=4))
    X = pd.DataFrame(
        {f"x{i}": pd.Series(column(kind), dtype=object) for i, kind in enumerate(kinds)}
    )
    y = column(st.floats(-1e30, 1e30)) if task == "regression" else np.arange(rows) % 3
    weights = np.array(column(st.sampled_from([1e-30, 1, 7, 1e30])))
    return Case(
        task, draw(SETTINGS), X, np.minimum(y, 1) if task == "binary" else np.array(y), weights
    )


@st.composite
def large_cases(draw):
    """Enough rows for threads, with extreme scales, huge outliers or separable classes."""
    task, rows = draw(st.sampled_from(TASKS)), draw(st.integers(700, 5000))
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    scales = st.sampled_from([1e-30, 1e-3, 1, 1e30])
    x, level = rng.normal(size=rows), rng.integers(draw(st.sampled_from([3, 40, 2000])), size=rows)
    X = pd.DataFrame(
        {"x": x * draw(scales), "partial": np.where(rng.random(rows) < 0.3, np.nan, -x)}
    )
    X["level"], X["other"] = (
        level.astype(str).astype(object),
        rng.choice(list("abcdefghijkl"), rows),
    )
    signal = x + draw(st.sampled_from([0, 1])) * (level % 2 + rng.normal(size=rows))
    y = np.digitize(signal, [0] if task == "binary" else [-0.5, 0.5])
    if task == "regression":
        y = signal * draw(scales)
        y[0] = draw(st.sampled_from([y[0], 1e30]))
    weights = 10 ** rng.uniform(-1, 1, rows) * draw(scales)
    weights[1] = draw(st.sampled_from([weights[1], 1e-30, 1e30]))
    return Case(task, draw(SETTINGS), X, y, weights)


CASES = small_cases() | large_cases()


@given(CASES)
@settings(max_examples=100)
def test_any_table_trains_to_the_finite_scores_that_its_file_states(case):
    model = case.fit()
    assert model.tree_count_ == case.parameters["iterations"]
    parsed = reference_model.parse(model)
    assert all(tree.weights.sum() == pytest.approx(len(case.y), rel=1e-4) for tree in parsed.trees)
    size = np.abs(parsed.bias).max() + sum(np.abs(tree.values).max() for tree in parsed.trees)
    assert np.isfinite(size)
    expected = reference_model.predict_raw(parsed, case.X[:50])
    np.testing.assert_allclose(raw(model, case.X[:50]), expected, atol=1e-5 * size, equal_nan=False)


@given(st.integers(0, 2**32), st.sampled_from(TASKS), st.integers(1, 8), SETTINGS)
def test_no_leak(seed, task, rows_of_a_level, parameters):
    """Pure noise stays unlearned, though a row's own label would nearly give its mean or score."""
    rng = np.random.default_rng(seed)
    X = {name: rng.integers(4000 // rows_of_a_level, size=4000) for name in "ab"}
    X["text"] = [f"w{a} w{b} w{c}" for a, b, c in rng.integers(1500, size=(4000, 3))]
    X["vector"] = rng.normal(size=(4000, 300))
    parameters |= {"cat_features": ["a", "b"], "embedding_features": ["vector"]}
    y = rng.integers(3 if task == "multiclass" else 2, size=4000)
    parameters |= {"depth": min(parameters.get("depth", 3), 3), "learning_rate": 0.3}
    model = estimator(task, **parameters).fit(X, y, (1.0 + y) * 10 ** rng.uniform(-30, 30))
    shares = np.bincount(y, 1.0 + y) / (1.0 + y).sum()
    blind = np.sqrt(shares.prod()) if task == "regression" else -shares @ np.log(shares)
    (learn,) = model.evals_result_["learn"].values()
    assert model.get_text_feature_indices() == [2]
    assert learn[-1] > 0.96 * blind


@given(CASES, st.integers(2, 7))
def test_one_answer(case, threads):
    model = case.fit(thread_count=1)
    scores = raw(model, case.X)
    assert np.array_equal(raw(case.fit(thread_count=threads, used_ram_limit=0), case.X), scores)
    rows = case.X[:9].to_numpy(object).tolist()
    assert np.array_equal([model.model_.predict_raw([row])[0] for row in rows], scores[:9])
    _, handle = c_library.load(model.model_.to_bytes())
    from_c = c_library.predict(handle, rows)
    c_library.library.tabbyboost_free(handle)
    assert np.array_equal(from_c.ravel(), scores[:9].ravel())


VALUES = [-1, 0, 1, 2, 0.5, np.nan, np.inf, 1e40, True, "", "Min", [0], {}, object()]


def expected_refusal(case, name, value):
    """Return the pattern of the error that a fit must raise, or None if it must succeed."""
    try:
        checked = DEFINITIONS[name].check(value)
    except CatBoostError, TypeError:
        return f"{name} must be .*, not "
    columns, classes = case.X.shape[1], len(set(case.y))
    if name in ("class_weights", "scale_pos_weight") and case.task == "regression":
        return f"{name} needs one class for each row"
    if name == "class_weights" and value == [0]:
        return f"{name} has 1 weights for {classes} classes"
    if name == "scale_pos_weight" and classes != 2:
        return f"{name} needs two classes"
    if name in ("feature_weights", "monotone_constraints") and value == [0] and columns != 1:
        return f"{name} has 1 values for {columns} columns"
    if name == "embedding_features" and value == [0] and case.X["x0"].notna().any():
        return "column 'x0' of X: row .* not a vector"
    if name == "smoothed_dates" and value == [0]:
        return f"{name} has 'x0', which holds no dates"
    if name == "loss_function":
        return f"{name}={value!r} does not suit"
    if name in ("eval_metric", "custom_metric") and checked:  # An empty one counts as none.
        return f"{value!r} is not a metric of"
    if name == "use_best_model" and checked:
        return f"{name} needs an eval_set"
    if name == "derived_features" and checked is True:
        return f"{name}=True needs a blend"
    if name == "classes_count" and case.task == "regression":
        return f"{name} needs a classifier"
    if name == "classes_count" and max(case.y) >= value:
        return "y has the label"
    if name == "save_snapshot" and checked:
        return f"{name} must be True exactly when there is a snapshot_file"
    return None


@pytest.mark.parametrize(
    "name", sorted(set(DEFINITIONS) - {"snapshot_file", "name", *FOR_GPUS, *WITHOUT_EFFECT})
)
@given(small_cases())
@settings(max_examples=6)
@pytest.mark.filterwarnings("ignore:early stopping needs")
def test_any_value_of_a_parameter_is_refused_for_its_reason_or_reproducible(name, case):
    """That an accepted value has its effect is shown in parameters/test_effects.py."""
    case = case._replace(parameters={"iterations": 3})
    plain = raw(case.fit(), case.X)
    for value in VALUES:
        if refusal := expected_refusal(case, name, value):
            with pytest.raises((CatBoostError, TypeError), match=f"^{refusal}"):
                case.fit(**{name: value})
            continue
        model = case.fit(**{name: value})
        used = {key: model.get_all_params()[key] for key in DEFINITIONS}
        expected = DEFINITIONS[name].check(value)
        if name == "permutation_count" and used[name] == 1 and used["boosting_type"] == "Plain":
            expected = 1  # Plain boosting on a table without statistics has nothing to permute.
        if name in ("text_features", "embedding_features", "column_formats", "smoothed_dates"):
            expected = used[name]  # These are reported by name, as they were found.
        if name in ("derived_features", "eval_metric") and not expected:
            expected = used[name]  # An empty one counts as none.
        assert used[name] == (list(expected) if isinstance(expected, tuple) else expected)
        others = {
            "depth": 6,
            "l2_leaf_reg": 3,
            "border_count": 128,
            "random_strength": 1,
            "nan_mode": None,
        }
        assert all(used[other] == others[other] for other in others.keys() - {name})
        if DEFINITIONS[name].shapes_model:
            assert np.array_equal(raw(model, case.X), raw(case.fit(**used), case.X))
        elif name != "time_limit":  # On a busy machine, half a second may be reached.
            assert np.array_equal(raw(model, case.X), plain)


@given(CASES, st.integers(0, 2**32))
def test_a_row_of_weight_zero_is_absent(case, seed):
    rng = np.random.default_rng(seed)
    order = np.sort(np.append(np.arange(len(case.y)), rng.integers(len(case.y), size=5)))
    is_extra = np.append(False, np.diff(order) == 0)
    y = np.where(is_extra, 99 if case.task == "regression" else case.y[0], case.y[order])
    padded = case._replace(X=case.X.iloc[order], y=y, weights=case.weights[order] * ~is_extra)
    assert np.array_equal(raw(padded.fit(), case.X), raw(case.fit(), case.X))


@given(small_cases().filter(lambda case: case.task != "regression"))
def test_a_class_with_no_weight_stays_a_class(case):
    weightless = case.y[0]
    model = case._replace(weights=case.weights * (case.y != weightless)).fit()
    assert model.classes_.tolist() == sorted(set(case.y))
    assert weightless not in model.predict(case.X)


@given(st.integers(-(2**63), 2**63 - 9), st.booleans(), st.sampled_from([1e-30, 1, 1e30]))
def test_values_keep_their_precision(first, is_category, scale):
    ids = first + np.arange(400) % 8
    X, as_category = pd.DataFrame({"id": ids}), ["id"] if is_category else None
    settings = {"iterations": 40, "learning_rate": 1, "cat_features": as_category}
    assert np.array_equal(estimator("multiclass", **settings).fit(X, ids).predict(X), ids)
    y = scale * (1e9 + ids % 2)
    error = estimator("regression", **settings).fit(X, y).predict(X) - y
    assert np.abs(error).max() < 0.01 * scale


@given(small_cases(), st.data())
def test_nothing_is_written_unasked_and_damage_is_refused(case, data):
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        model = case.fit()
        assert os.listdir() == []
        model.save_model("m")
        assert os.listdir() == ["m"]
        assert np.array_equal(raw(load_model("m"), case.X), raw(model, case.X))
    content = bytearray(model.model_.to_bytes())
    content[data.draw(st.integers(0, len(content) - 1))] ^= data.draw(st.integers(1, 255))
    with pytest.raises(CatBoostError, match="damaged"):
        Model.from_bytes(content)


@given(large_cases(), st.sampled_from(["y", "sample_weight", "x"]), st.integers(0, 699), st.data())
@settings(max_examples=30)
def test_bad_input_is_named_and_the_previous_fit_survives(case, place, row, data):
    model = case.fit()
    before, y, weights, X = model.model_, case.y.astype(float), case.weights.copy(), case.X
    if place == "x":
        X = X.astype({"x": object})
        X.loc[row, "x"] = data.draw(st.sampled_from(["word", "1,5", "--1"]))
    else:
        (y if place == "y" else weights)[row] = data.draw(
            st.sampled_from([np.nan, np.inf, -np.inf])
        )
    with pytest.raises(ValueError, match=rf"\b{place}\b.*row {row}\b"):
        model.fit(case.X, y, weights, eval_set=(X, case.y))
    assert model.model_ is before
