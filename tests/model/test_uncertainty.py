"""Prediction intervals and virtual ensembles."""

import pickle

import jobs
import numpy as np
import pytest
from tables import mixed_table

from tabbyboost import CatBoostClassifier, CatBoostError, CatBoostRegressor


@pytest.mark.parametrize(
    "loss", ["RMSE", "MultiQuantile:alpha=0.01,0.99", "RMSEWithUncertainty", "Poisson"]
)
def test_intervals_cover_their_share(loss):
    model = jobs.estimator(loss, iterations=100).fit(jobs.pool(loss, 2000))
    before = model.model_
    model = pickle.loads(pickle.dumps(model.calibrate(jobs.pool(loss, 6000, seed=1))))
    X, y, _ = jobs.labelled(loss, 6000, seed=2)
    for coverage in (0.7, 0.9, 0.99):
        low, high = model.predict_interval(X, coverage).T
        assert np.mean((low <= y) & (y <= high)) == pytest.approx(coverage, abs=0.025)
    assert np.array_equal(model.model_.predict_interval(X), model.predict_interval(X))
    assert np.array_equal(model.predict(X), before.predict(X))


def test_the_margin_is_the_conformal_rank():
    model = CatBoostRegressor(5).fit([[0], [1]], [0, 1])
    (middle,) = model.predict([[0]])
    model.calibrate([[0]] * 19, middle + np.arange(1, 20))
    assert model.predict_interval([[0]], 0.9)[0] == pytest.approx([middle - 18, middle + 18])
    with pytest.raises(CatBoostError, match="at least 99 calibration rows, and there were 19"):
        model.predict_interval([[0]], 0.99)
    for changed in (model.copy().shrink(2), model.copy().fit([[0], [1]], [0, 1])):
        with pytest.raises(CatBoostError, match="calibrate"):
            changed.predict_interval([[0]])


def band(rows, seed):
    """Rows near the diagonal, whose noise grows along it, and rows far from it."""
    rng = np.random.default_rng(seed)
    along = rng.uniform(-2, 2, rows)
    near = along[:, None] + rng.normal(0, 0.2, (rows, 4))
    noise = 0.1 + (along > 0) * 0.5
    far = rng.permuted(rng.uniform(1, 2, (rows, 4)) * [1, 1, -1, -1], axis=1)
    return near, np.sin(2 * along) + rng.normal(0, noise), noise, far


@pytest.mark.parametrize("loss", ["RMSE", "RMSEWithUncertainty"])
def test_knowledge_uncertainty_is_higher_far_from_the_data(loss):
    (X, y, _, _), (near, _, noise, far) = band(3000, 0), band(1000, 1)
    ratios = []
    for seed in range(3):  # The far rows share a few leaves, so one fit's ratio is noisy.
        model = CatBoostRegressor(loss_function=loss, posterior_sampling=True, random_state=seed)
        model.fit(X, y)
        close, distant = (
            model.virtual_ensembles_predict(x, "TotalUncertainty") for x in (near, far)
        )
        ratios.append(np.median(distant[:, 1]) / np.median(close[:, 1]))
    assert np.mean(ratios) > 1.5
    members = model.virtual_ensembles_predict(near)
    assert np.array_equal(members[:, -1].squeeze(), model.predict(near))
    np.testing.assert_allclose(close[:, 1], members[..., 0].var(axis=1))
    if loss == "RMSEWithUncertainty":
        quiet, loud = (np.median(np.sqrt(close[noise == level, 2])) for level in np.unique(noise))
        assert loud == pytest.approx(0.6, rel=0.15)
        assert 0.1 < quiet < loud / 2  # The blur of the features adds to the quiet rows' noise.
        # The true deviation, over the places along the diagonal that a row may have come from.
        along = near.mean(axis=1)[:, None] + np.random.default_rng(5).normal(0, 0.1, (1000, 400))
        variance = np.sin(2 * along).var(axis=1) + ((0.1 + (along > 0) * 0.5) ** 2).mean(axis=1)
        assert np.median(abs(np.sqrt(close[:, 2] / variance) - 1)) < 0.15


def test_a_classifiers_uncertainty():
    (X, y, _, _), (near, _, _, far) = band(3000, 0), band(1000, 1)
    model = CatBoostClassifier(300, posterior_sampling=True).fit(X, y > 0)
    close, distant = (
        np.diff(model.virtual_ensembles_predict(x, "TotalUncertainty")) for x in (near, far)
    )
    assert np.median(distant) > 1.5 * np.median(close) > 0
    assert model.virtual_ensembles_predict(near, virtual_ensembles_count=7).shape == (1000, 7, 1)
    with pytest.raises(CatBoostError, match="needs at least 20 trees"):
        CatBoostClassifier(5).fit(*mixed_table(50)).virtual_ensembles_predict(mixed_table(5)[0])
