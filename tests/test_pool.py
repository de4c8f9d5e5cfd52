"""Pools, and the cross-validation that takes them."""

import io
import pickle
from unittest import mock

import numpy as np
import polars as pl
import pytest
from sklearn.model_selection import KFold
from tables import estimator, loss, mixed_table, raw

from tabbyboost import CatBoostClassifier, CatBoostError, CatBoostRegressor, Pool, _core, cv


def test_a_pool_is_binned_once_and_gives_the_same_models():
    X, y = mixed_table(500)
    weights = np.arange(500) % 4
    pool = Pool(X.to_numpy(), y, ["age"], weight=weights, feature_names=X.columns)
    settings = [
        {},
        {"random_state": 1, "depth": 3},
        {"boosting_type": "Plain"},
        {"border_count": 9},
    ]
    X = X.astype({"colour": int})
    expected = [
        CatBoostClassifier(9, **x).fit(X, y, weights, cat_features=["age"]) for x in settings
    ]
    with mock.patch.object(_core, "BinnedRows", wraps=_core.BinnedRows) as binning:
        for parameters, direct in zip(settings, expected, strict=True):
            model = CatBoostClassifier(9, use_best_model=False, **parameters).fit(
                pool, eval_set=pool
            )
            assert np.array_equal(raw(model, pool), raw(direct, X))
    assert binning.call_count == 2
    assert model.feature_names_ == pool.get_feature_names() == list(X.columns)
    assert model.score(pickle.loads(pickle.dumps(pool))) == direct.score(X, y, weights)


@pytest.mark.parametrize("task", ["regression", "multiclass"])
def test_a_baseline_is_added_in_training_and_prediction(task):
    X, y = mixed_table(800, task)
    numbers = X[["size", "age"]]
    baseline = raw(estimator(task, iterations=50).fit(X.drop(columns=["size", "shop"]), y), X)
    pool = Pool(numbers, y, baseline=baseline)
    model = estimator(task, iterations=30, use_best_model=False).fit(pool, eval_set=pool)
    np.testing.assert_allclose(raw(model, pool), raw(model, numbers) + baseline, atol=1e-12)
    for (values,) in (series.values() for series in model.evals_result_.values()):
        assert values[-1] == pytest.approx(loss(model, pool, y), rel=1e-5)
    with pytest.raises(CatBoostError, match="both have a baseline"):
        model.fit(pool, eval_set=(numbers, y))
    with pytest.raises(CatBoostError, match="baseline must have"):
        model.fit(numbers, y, baseline=np.zeros((800, 2)))


def test_what_a_pool_refuses():
    X, y = mixed_table(10)
    for call, message in (
        (lambda: Pool(X, y[:5]), "label has 5 rows"),
        (lambda: Pool(X, y, weight=-y), "weight is negative"),
        (lambda: Pool(X, y, baseline=np.full(10, np.inf)), "baseline is infinite"),
        (lambda: Pool(X, feature_names=["a"]), "1 names for 6 columns"),
        (lambda: CatBoostClassifier().fit(Pool(X, y), y), "must hold the label itself"),
        (lambda: CatBoostClassifier().fit(Pool(X)), "y is None"),
        (lambda: cv(Pool(X, y), {"iterations": 3}), "needs a loss_function"),
    ):
        with pytest.raises(CatBoostError, match=message):
            call()


@pytest.mark.parametrize("convert", [lambda X: X, pl.from_pandas, lambda X: X.to_dict("list")])
def test_cv_is_the_mean_over_its_folds(convert):
    X, y = mixed_table(450, "regression")
    X = X.astype({"colour": str})
    parameters = {"loss_function": "RMSE", "n_estimators": 12, "custom_metric": "MAE"}
    table = cv(Pool(convert(X), y), parameters, folds=KFold(3))
    losses = [
        loss(CatBoostRegressor(12).fit(X.iloc[train], y[train]), X.iloc[test], y[test])
        for train, test in KFold(3).split(X)
    ]
    assert table.shape == (12, 9)
    assert table["test-RMSE-mean"].iloc[-1] == pytest.approx(np.mean(losses), rel=1e-5)
    assert table["test-RMSE-std"].iloc[-1] == pytest.approx(np.std(losses, ddof=1), rel=1e-3)
    assert table.equals(cv(Pool(X, y), parameters, shuffle=False))


def test_cv_with_a_rare_class_early_stopping_and_a_chosen_tree_count():
    X, y = mixed_table(300)
    y[0] = 2
    table, models = cv(
        Pool(X, y), {"objective": "MultiClass"}, early_stopping_rounds=3, return_models=True
    )
    assert len(table) == max(model.tree_count_ for model in models)
    assert len({model.learning_rate_ for model in models}) == 1
    assert not table.isna().any(axis=None)


@pytest.mark.parametrize(("kind", "sizes"), [("Inverted", [40] * 3), ("TimeSeries", [30, 60, 90])])
def test_cv_keeps_groups_whole(kind, sizes):
    group = np.arange(120) % 12
    pool = Pool({"g": group.astype(str), "x": np.arange(120.0)}, np.arange(120), group_id=group)
    parameters = {"loss_function": "RMSE", "iterations": 2}
    _, models = cv(pool, parameters, type=kind, return_models=True)
    assert [120 - model.model_.count_unknown(pool)["g"] for model in models] == sizes


@pytest.mark.parametrize("method", ["grid_search", "randomized_search"])
def test_the_estimators_own_searches(method):
    model = CatBoostClassifier(20, eval_metric="AUC")
    result = getattr(model, method)({"rsm": [0.01, 1.0], "depth": [1, 5]}, *mixed_table(600))
    assert result["params"]["depth"] == model.get_param("depth") == 5
    assert model.is_fitted()
    assert len(result["cv_results"]["test-AUC-mean"]) == 20


def test_saving_to_bytes_and_files_keeps_every_parameter():
    X, y = mixed_table(100)
    parameters = {"class_weights": {0: 1.0, 1: 2.0}, "feature_weights": {0: 2.0, "age": 3.0}}
    model, file = CatBoostClassifier(3, **parameters).fit(X, y), io.BytesIO()
    with pytest.warns(UserWarning, match="CatBoost cannot read"):
        model.save_model(file, format="cbm")
    for source in ({"blob": file.getvalue()}, {"stream": io.BytesIO(file.getvalue())}):
        assert CatBoostClassifier().load_model(**source).get_params() == model.get_params()


def test_weights_and_baselines_can_be_read_back():
    pool = Pool([[0], [1]], [0, 1])
    assert (pool.get_weight().tolist(), pool.get_baseline().shape) == ([1, 1], (2, 0))
    pool.set_weight([2, 3]).set_baseline([0.5, 1])
    assert (pool.get_weight().tolist(), pool.get_baseline().tolist()) == ([2, 3], [[0.5], [1]])
