"""Derived features work on every route, and callers see only their own columns."""

import pickle

import c_library
import numpy as np
import pandas as pd
import pytest
from business import spelled, tickets
from exports import exported
from tables import fit_regressor, raw

from tabbyboost import CatBoostError, Model, Pool, cv, sum_models

TYPED, Y = tickets()
X = spelled(TYPED)


@pytest.fixture(scope="module")
def model():
    return fit_regressor(X, Y, iterations=80, learning_rate=0.2)


def test_new_rows_are_predicted_well(model):
    new, y = tickets(seed=1)
    assert model.score(spelled(new), y) > 0.95


def test_batches_rows_and_the_c_library_agree(model):
    expected = raw(model, X)
    iso = TYPED.assign(opened=TYPED["opened"].dt.strftime("%FT%T"), closed=X["closed"])
    _, handle = c_library.load(model.model_.to_bytes())
    for form in (X, iso, TYPED):
        assert np.array_equal(raw(model, form), expected)
        assert list(map(model.predict_one, form.to_dict("records"))) == expected.tolist()
    for form in (X, iso):
        assert np.array_equal(c_library.predict(handle, form.to_numpy())[:, 0], expected)


def test_saving_pools_and_threads_change_nothing(model):
    content = model.model_.to_bytes()
    pooled = fit_regressor(Pool(X, Y), None, iterations=80, learning_rate=0.2, thread_count=1)
    for same in (Model.from_bytes(content), pickle.loads(pickle.dumps(model)), pooled):
        assert np.array_equal(same.predict(X), model.predict(X))
        assert same.describe_features() == model.describe_features()


def test_explanations_credit_the_input_columns(model):
    assert list(model.feature_names_) == list(X)
    assert model.feature_importances_.shape == (4,)
    assert model.feature_importances_.min() > 1
    values = model.get_feature_importance(Pool(X), "ShapValues")
    assert values.shape == (len(X), 5)
    np.testing.assert_allclose(values.sum(axis=1), raw(model, X), atol=1e-5)
    is_angry = X["remark"].str.contains("angry")
    np.testing.assert_allclose(values[:, 3], np.where(is_angry, 1, -1), atol=0.5)


def test_models_are_continued_and_summed(model):
    later, y = tickets(seed=2)
    y = y + 3 * later["remark"].str.contains("calm")
    more = type(model)(40, learning_rate=0.3).fit(later, y, init_model=model)
    assert model.score(later, y) < 0 < 0.9 < more.score(later, y)
    np.testing.assert_allclose(more.predict(X, ntree_end=80), model.predict(X), atol=1e-5)
    both = sum_models([model, more], [0.25, 0.75])
    np.testing.assert_allclose(
        both.predict(X), 0.25 * raw(model, X) + 0.75 * raw(more, X), atol=1e-5
    )


def test_cross_validation_reads_raw_columns():
    scores = cv(Pool(X, Y), {"loss_function": "RMSE", "iterations": 40, "learning_rate": 0.3})
    assert np.asarray(scores["test-RMSE-mean"])[-1] < 0.3 * Y.std()


@pytest.mark.parametrize("format", ["onnx", "json"])
def test_exports_refuse_text_by_name(model, format):
    with pytest.raises(CatBoostError, match="'remark', which is one of the text_features"):
        exported(model, format)


def test_a_constraint_on_a_date_holds_for_all_that_is_made_from_it():
    model = fit_regressor(X, Y, monotone_constraints={"opened": 1})
    sweep = X.iloc[[0] * 3000].assign(opened=pd.date_range("2022-01-01", periods=3000, freq="7h"))
    assert np.diff(model.predict(sweep)).min() >= 0


def test_an_ordered_category_takes_a_monotone_constraint():
    levels = ["low", "fair", "good", "best"]
    grades = pd.Categorical(levels * 50, levels, ordered=True)
    model = fit_regressor({"x": grades}, np.tile([0, 3, 2, 5], 50), monotone_constraints={"x": 1})
    low, fair, good, best = model.predict({"x": levels})
    assert low < fair <= good < best


def test_an_unused_column_is_neither_stored_nor_required():
    table = {"amount": TYPED["amount"], "email": [f"user{i}@example.com" for i in range(len(X))]}
    model = fit_regressor(table, TYPED["amount"])
    assert not model.describe_features()["email"]["is_used"]
    assert b"example.com" not in model.model_.to_bytes()
    assert np.array_equal(model.predict(TYPED[["amount"]]), model.predict(table))
    assert model.predict_one({"amount": TYPED["amount"][0]}) == model.predict(table)[0]
