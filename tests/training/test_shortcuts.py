"""The ways in which a fit saves work cost little or nothing in accuracy."""

import numpy as np
import pytest
import scipy.sparse
from reference_model import parse
from tables import estimator, fit_regressor, loss, raw

from tabbyboost import CatBoostError, CatBoostRanker, Pool


def used_features(model):
    return [{split.source for split in tree.splits} for tree in parse(model).trees]


def test_strong_features_are_always_seen_and_weak_ones_get_their_turn():
    X = np.random.default_rng(0).normal(size=(2000, 300))
    y = 8 * X[:, 7] + X[:, 100:110].sum(axis=1)
    model = fit_regressor(X, y, iterations=150, learning_rate=0.1, features_per_tree=16)
    trees = used_features(model)
    assert all(7 in tree for tree in trees[:10])
    assert set(range(100, 110)) <= set().union(*trees)
    assert fit_regressor(X, y, iterations=1).get_all_params()["features_per_tree"] == 88


@pytest.mark.parametrize("border_step", [1, 2, 4])
@pytest.mark.parametrize("edge", [0, 37, 98])
def test_every_border_gets_its_turn(border_step, edge):
    x = np.tile([np.nan, *range(100)], 10)
    y = np.where(np.isnan(x), 5, x > edge)
    model = fit_regressor(x[:, None], y, iterations=200, learning_rate=0.5, border_step=border_step)
    np.testing.assert_allclose(model.predict(x[:, None]), y, atol=0.05)


def sparse_table(rows, seed):
    rng = np.random.default_rng(seed)
    places = np.arange(20 * rows) // 20, (1000 ** rng.random(20 * rows)).astype(int) - 1
    X = scipy.sparse.csr_matrix((rng.normal(size=20 * rows).round(1), places), (rows, 1000))
    signal = X[:, 40:80] @ np.linspace(-2, 2, 40) + X[:, 0].toarray()[:, 0]
    X.data[::97] = np.nan
    return X, signal + rng.normal(0, 0.1, rows)


@pytest.mark.parametrize("boosting_type", ["Plain", "Ordered"])
def test_a_wide_sparse_table_is_learned_as_its_dense_form_is(boosting_type):
    (X, y), (new, new_y) = sparse_table(3000, 0), sparse_table(1000, 1)
    weights = 1.0 * (np.arange(3000) % 10 > 0)
    settings = {"iterations": 80, "learning_rate": 0.3, "boosting_type": boosting_type}
    dense = estimator("regression", **settings).fit(X.toarray(), y, weights)
    for form in (new, new.toarray()):
        model = estimator("regression", **settings, use_best_model=False)
        model.fit(X, y, weights, eval_set=(form, new_y))
        assert model.evals_result_["validation"]["RMSE"][-1] == pytest.approx(
            loss(model, new, new_y), rel=1e-5
        )
    assert loss(model, new, new_y) < 1.1 * loss(dense, new, new_y) < 0.8 * new_y.std()
    assert np.array_equal(raw(model, new), raw(model, new.toarray()))


def test_a_sparse_default_fit_is_the_same_on_any_threads():
    X, y = sparse_table(600, 0)
    one, three = (estimator("binary", thread_count=x).fit(X, y > 0) for x in (1, 3))
    assert np.array_equal(raw(one, X), raw(three, X))
    assert one.score(X, y > 0) > 0.7


def test_too_many_sparse_columns_are_refused_before_they_are_converted():
    with pytest.raises(CatBoostError, match="268,435,456 columns, and the limit is 1,000,000"):
        fit_regressor(scipy.sparse.csr_matrix((10, 2**28)), np.arange(10))


@pytest.mark.parametrize("spread", [0.1, 6])
def test_pair_logit_on_a_large_group_is_the_sum_over_its_pairs(spread):
    rng = np.random.default_rng(0)
    side, y, scores = (
        rng.integers(2, size=900),
        rng.integers(9, size=900),
        rng.normal(0, spread, 900),
    )
    y += side
    pool = Pool(side[:, None], y, group_id=np.zeros(900), baseline=scores)
    settings = {"learning_rate": 1, "leaf_estimation_iterations": 1, "l2_leaf_reg": 0}
    model = CatBoostRanker(1, loss_function="PairLogit", **settings).fit(pool)

    is_better = y[:, None] > y
    upsets = is_better / (1 + np.exp(scores[:, None] - scores))
    gradients = upsets.sum(axis=1) - upsets.sum(axis=0)
    curvatures = upsets * (1 - upsets)
    steps = np.bincount(side, gradients) / np.bincount(side, curvatures.sum(0) + curvatures.sum(1))
    np.testing.assert_allclose(model.predict([[0], [1]]), steps, rtol=1e-3)
    after = scores + steps[side]
    expected = np.logaddexp(0, after - after[:, None])[is_better].mean()
    assert model.evals_result_["learn"]["PairLogit"] == pytest.approx([expected], rel=1e-4)
