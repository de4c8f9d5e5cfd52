"""A pool holds a table with its labels, and bins it once."""

import pickle
from unittest import mock

import numpy as np
import pytest
from tables import estimator, fit_regressor, loss, mixed_table, raw

from tabbyboost import CatBoostClassifier, CatBoostError, Pool, _core, cv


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


def test_weights_and_baselines_can_be_read_back():
    pool = Pool([[0], [1]], [0, 1])
    assert (pool.get_weight().tolist(), pool.get_baseline().shape) == ([1, 1], (2, 0))
    pool.set_weight([2, 3]).set_baseline([0.5, 1])
    assert (pool.get_weight().tolist(), pool.get_baseline().tolist()) == ([2, 3], [[0.5], [1]])


def test_a_slice_of_a_pool_keeps_the_kinds_of_its_columns():
    pool = Pool({"price": ["1", "2", "2.5"], "note": [None, None, "late"]}, [1, 2, 3])
    assert pool.get_cat_feature_indices() == pool.slice([0, 1]).get_cat_feature_indices() == [1]
    with pytest.raises(CatBoostError, match="at least one row"):
        pool.slice([])
    with pytest.raises(CatBoostError, match="weight"):
        fit_regressor(pool.set_weight([0, 0, 1]).slice([0, 1]), None)
