"""Where numeric columns are cut: by weight, and around sentinels."""

import numpy as np
import pytest

from tabbyboost import CatBoostClassifier, CatBoostRegressor, Pool

SAMPLED = 400_000  # So many rows that borders come from a sample, which misses most rare values.


def stumps(count, **parameters):
    settings = {"depth": 1, "learning_rate": 1, "l2_leaf_reg": 0, "random_strength": 0}
    return CatBoostRegressor(count, bootstrap_type="No", thread_count=1, **settings, **parameters)


def is_split_at(x, limit, weights=None, **parameters):
    """Tell whether a border parts the values up to `limit` from the others."""
    y = (x <= limit) * 1.0
    predicted = stumps(1, **parameters).fit(x[:, None], y, weights).predict(x[:, None])
    return np.abs(predicted - y).max() < 0.01


@pytest.mark.parametrize("rows", [5000, SAMPLED])
def test_a_few_heavy_rows_get_the_borders(rows):
    x, weights = np.random.default_rng(0).permutation(rows) * 1.0, np.ones(rows)
    weights[x < 20] = 1e7
    assert is_split_at(x, 6, weights)
    assert not is_split_at(x, 6)


def test_light_rows_get_the_borders_that_heavy_ones_cannot_use():
    x = np.random.default_rng(0).integers(50, size=SAMPLED) * 1.0
    x[:3] = np.nan
    y, weights = x > 20, np.where(np.isnan(x), 1e6, 1)
    assert np.ptp(stumps(1).fit(x[:, None], y, weights).predict([[20], [21]])) > 0.9


@pytest.mark.parametrize("rows", [500, 70_000])
def test_equal_weights_are_as_none(rows):
    X = np.random.default_rng(0).normal(size=(rows, 1))
    weighted = stumps(9).fit(X, X[:, 0], np.full(rows, 0.1)).predict(X)
    np.testing.assert_allclose(weighted, stumps(9).fit(X, X[:, 0]).predict(X), atol=1e-6)


def test_class_weights_move_no_border():
    X = np.arange(100.0)[:, None]
    model = CatBoostClassifier(5, border_count=1, class_weights=[50, 1]).fit(X, X[:, 0] > 10)
    assert np.flatnonzero(np.diff(model.predict_proba(X)[:, 1])).tolist() == [49]


def test_a_pool_is_binned_again_when_its_weights_change():
    X = np.arange(1000.0)[:, None]
    y, weights = X[:, 0] > 2, np.where(X[:, 0] < 9, 1e4, 1)
    pool = Pool(X, y, weight=np.ones(1000))
    stumps(1).fit(pool)
    expected = stumps(1).fit(X, y, weights).predict(X)
    assert np.array_equal(stumps(1).fit(pool.set_weight(weights)).predict(X), expected)


@pytest.mark.parametrize(("rows", "each"), [(1000, 1), (SAMPLED, 2)])
@pytest.mark.parametrize(
    "codes", [[-99999], [9999999], [-99999, 99999, 9999999], [-99999, -99998, -99997]], ids=str
)
def test_each_rare_sentinel_has_its_own_bin(rows, each, codes):
    x = np.random.default_rng(0).lognormal(size=rows)
    x[: each * len(codes)] = np.repeat(codes, each)
    for code in codes:
        assert is_split_at(x, code if code < 0 else code - 1)


def test_a_rare_sentinel_is_found_between_a_common_one_and_the_numbers():
    x = np.random.default_rng(0).normal(size=SAMPLED)
    x[::10], x[1:3] = -9999999, -999
    assert is_split_at(x, -999)


@pytest.mark.parametrize("border_count", [1, 4, 16])
def test_sentinels_stay_within_border_count(border_count):
    x = np.r_[np.linspace(0, 1, 900), np.repeat([-999, -99, 99, 999], 3)]
    y = np.unique(x, return_inverse=True)[1] + 300 * np.sign(x) * np.log1p(abs(x))
    model = stumps(200, border_count=border_count).fit(x[:, None], y)
    assert len(np.unique(model.predict(x[:, None]))) == border_count + 1


def test_a_heavy_tail_is_no_sentinel():
    x = np.sort(np.random.default_rng(0).lognormal(0, 2, 20_000))
    assert not any(is_split_at(x, limit) for limit in x[-9:-1])
