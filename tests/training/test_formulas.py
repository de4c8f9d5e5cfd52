"""Formulas of numeric columns: their values, when a fit finds them, and every route."""

import json
import pickle

import c_library
import numpy as np
import pandas as pd
import pytest
import reference_model
from exports import exported, run_onnx
from hypothesis import given
from hypothesis import strategies as st
from tables import fit_regressor, loss, raw

from tabbyboost import CatBoostError, CatBoostRegressor, Model, Pool, cv, sum_models

FORMULAS = [
    ["difference", "a", "b"],
    ["sum", "a", "c"],
    ["product", "b", "c"],
    ["ratio", "c", "b"],
    ["less_mean", "a", "shop"],
    ["exact_value", "code"],
    ["exact_value", "b"],
]


def shops(rows=1500, seed=0):
    rng, fixed = np.random.default_rng(seed), np.random.default_rng(99)
    shop, code = rng.integers(30, size=rows), rng.integers(60, size=rows)
    usual = 3 * fixed.normal(size=30)[shop]
    a, b, c = usual + rng.normal(size=rows), rng.normal(size=rows).round(1), rng.normal(size=rows)
    y = a - usual + b * c + fixed.normal(size=60)[code] + np.tanh(a - b)
    y += np.tanh(a + 3 * c) + np.arctan2(c, abs(b)) * np.sign(b)
    frame = pd.DataFrame({"a": a, "b": b, "c": c, "code": code, "shop": [f"s{x}" for x in shop]})
    return frame.mask(rng.random(frame.shape) < 0.02), y


X, Y = shops()
NEW = shops(300, seed=1)[0]
NEW.loc[:5, "shop"] = "unheard of"
NEW.loc[3:8, "b"] = [0.0, -0.0, np.inf, -np.inf, 0.123, 1e300]
NEW.loc[7:9, "code"] = [-5, 7.4, 1000]


@pytest.fixture(scope="module")
def model():
    return fit_regressor(X, Y, iterations=150, learning_rate=0.1, derived_features=FORMULAS)


def derived_names(model):
    return {x.name for x in reference_model.parse(model).features if x.inputs}


def test_values_are_those_of_the_specification(model):
    assert len(derived_names(model)) == len(FORMULAS)
    expected = reference_model.predict_raw(reference_model.parse(model), NEW)
    np.testing.assert_allclose(raw(model, NEW), expected, atol=1e-5)


def test_the_constants_come_from_the_training_rows(model):
    features = {x.name: x for x in reference_model.parse(model).features}
    groups = X.groupby("shop")["a"]
    means = (groups.sum() + 5 * X["a"].mean()) / (groups.count() + 5)
    expected = [*means[features["shop"].levels], X["a"].mean()]
    np.testing.assert_allclose(features["a - its mean by shop"].constants[1:], expected)
    assert features["a + scaled c"].constants[0] == pytest.approx(X["a"].std(), rel=0.3)
    assert features["code: exact value"].levels == list(map(str, range(60)))


def test_rows_files_the_c_library_and_onnx_agree(model):
    expected = raw(model, NEW)
    assert list(map(model.predict_one, NEW.to_dict("records"))) == expected.tolist()
    content = model.model_.to_bytes()
    assert np.array_equal(Model.from_bytes(content).predict(NEW), expected)
    assert np.array_equal(pickle.loads(pickle.dumps(model)).predict(NEW), expected)
    handle = c_library.load(content)[1]
    assert np.array_equal(c_library.predict(handle, NEW.to_numpy())[:, 0], expected)
    np.testing.assert_allclose(run_onnx(model, NEW)["prediction"], expected, atol=1e-5)
    dumped = json.loads(exported(model, "json"))["features"]
    assert {x["operation"] for x in dumped[5:]} == {x[0] for x in FORMULAS}


def test_explanations_credit_the_input_columns(model):
    values = model.get_feature_importance(Pool(NEW), "ShapValues")
    assert values.shape == (len(NEW), 6)
    np.testing.assert_allclose(values.sum(axis=1), raw(model, NEW), atol=1e-5)
    assert model.feature_importances_.shape == (5,)
    assert model.describe_features()["code"]["derived"] == ["exact value"]


def test_models_with_other_levels_are_summed_and_continued(model):
    other, y = shops(seed=2)
    other["shop"] = other["shop"].replace("s3", "unheard of")
    second = fit_regressor(other, y, derived_features=FORMULAS)
    both = sum_models([second, model], [0.25, 0.75])
    np.testing.assert_allclose(
        both.predict(NEW), 0.25 * raw(second, NEW) + 0.75 * raw(model, NEW), atol=1e-5
    )
    more = CatBoostRegressor(30, derived_features=FORMULAS).fit(X, Y, init_model=model)
    np.testing.assert_allclose(more.predict(NEW, ntree_end=150), raw(model, NEW), atol=1e-5)


def test_an_eval_set_is_scored_as_the_model_would():
    new, y = shops(400, seed=3)
    weights = np.arange(len(X)) % 3
    model = CatBoostRegressor(40, derived_features=FORMULAS).fit(X, Y, weights, eval_set=(new, y))
    assert model.best_score_["validation"]["RMSE"] == pytest.approx(loss(model, new, y), rel=1e-5)


def test_a_new_number_counts_as_the_nearest_only_if_that_is_common():
    values = np.r_[np.repeat([1.0, 2, 3], 50), 10.1, 10.2, 10.3]
    parsed = reference_model.parse(
        fit_regressor({"x": values}, values == 2, derived_features=[["exact_value", "x"]])
    )
    new = pd.DataFrame({"x": [-7, 1.4, 1.6, 6, 7, 10.2, float(np.float32(10.2)), 10.21, 11, None]})
    assert reference_model.category_ids(parsed, new, 1).tolist() == [1, 1, 2, 3, 7, 5, 5, 7, 7, 0]


@given(st.lists(st.floats(), min_size=2, max_size=30))
def test_any_numbers_give_a_model_that_loads(values):
    frame = pd.DataFrame({"a": values * 3, "b": values[::-1] * 3, "c": 1.0, "code": values * 3})
    frame["shop"] = ["x", "y", "z"] * len(values)
    frame = pd.concat([frame, X[:20]])
    model = fit_regressor(frame, np.arange(len(frame)) % 7, iterations=5, derived_features=FORMULAS)
    expected = Model.from_bytes(model.model_.to_bytes()).predict(frame)
    assert list(map(model.predict_one, frame.to_dict("records"))) == expected.tolist()


def test_a_default_fit_finds_them_unless_it_is_told_not_to():
    new, y = shops(seed=4)
    found = CatBoostRegressor().fit(X, Y)
    plain = CatBoostRegressor(derived_features=False).fit(X, Y)
    assert {"code: exact value", "a - its mean by shop"} <= derived_names(found)
    assert not derived_names(plain)
    assert loss(found, new, y) < 0.9 * loss(plain, new, y)


def test_two_hundred_integer_codes_are_told_apart():
    rng = np.random.default_rng(0)
    effect, codes = rng.normal(size=200), rng.integers(200, size=8000)
    table = np.c_[codes, rng.normal(size=8000)]
    model = CatBoostRegressor().fit(table, effect[codes] + rng.normal(size=8000) * 0.1)
    assert np.std(model.predict(table) - effect[codes]) < 0.15


def test_constraints_and_weights_hold():
    sweep = X.iloc[[0] * 200].assign(a=np.linspace(-9, 9, 200))
    for formulas in (None, FORMULAS):
        rising = CatBoostRegressor(monotone_constraints={"a": 1}, derived_features=formulas)
        assert np.diff(rising.fit(X[:500], Y[:500]).predict(sweep)).min() >= 0
        blind = CatBoostRegressor(feature_weights={"a": 0}, derived_features=formulas)
        assert np.ptp(blind.fit(X[:500], Y[:500]).predict(sweep)) == 0
    apart = fit_regressor(X, Y, derived_features=FORMULAS, interaction_constraints=[["b", "c"]])
    assert derived_names(apart) <= {"b * c", "c / b", "b: exact value", "code: exact value"}


def test_all_folds_take_the_formulas_of_the_first():
    scores = cv(Pool(X[:600], Y[:600]), {"loss_function": "RMSE"}, fold_count=2)
    assert np.asarray(scores["test-RMSE-mean"])[-1] < 0.8 * Y.std()


@pytest.mark.parametrize(
    ("formulas", "message"),
    [
        ([["ratio", "a"]], "a list of formulas"),
        ([["power", "a", "b"]], "a list of formulas"),
        ([["ratio", "a", "z"]], "derived_features.*'z'"),
        ([["ratio", "a", "shop"]], "a / shop, but a formula takes only"),
        ([["less_mean", "a", "b"]], "a mean is by a plain category"),
        ([["ratio", "a", "b"], ["ratio", 0, 1]], "twice"),
        (True, "needs a blend"),
    ],
)
def test_bad_formulas_are_refused(formulas, message):
    with pytest.raises(CatBoostError, match=message):
        fit_regressor(X, Y, derived_features=formulas)
