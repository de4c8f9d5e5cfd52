"""The ordered target encoder."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from tables import mixed_table

from tabbyboost import CatBoostError, OrderedTargetEncoder

ROWS = st.lists(
    st.tuples(st.sampled_from(["a", "b", "", None]), st.floats(-100, 100), st.integers(1, 5)),
    min_size=1,
    max_size=40,
)


@given(ROWS, st.none() | st.floats(-5, 5), st.floats(0.01, 50))
def test_follows_the_formula(rows, prior, strength):
    levels, y, weights = (np.array(column) for column in zip(*rows, strict=True))
    mean = np.average(y, weights=weights) if prior is None else prior

    def statistic(level, end):
        same = weights[:end] * (levels[:end] == level)
        return (same @ y[:end] + strength * mean) / (same.sum() + strength)

    encoder = OrderedTargetEncoder(prior, strength, has_time=True)
    ordered = encoder.fit_transform(levels[:, None], y, weights)[:, 0]
    np.testing.assert_allclose(ordered, [statistic(x, i) for i, x in enumerate(levels)], atol=1e-9)
    new = ["a", None, "unseen"]
    expected = [statistic(level, len(y)) for level in new]
    np.testing.assert_allclose(encoder.transform([[x] for x in new])[:, 0], expected, atol=1e-9)


def test_the_order_is_one_seeded_permutation():
    # With all targets 1, the statistic k / (k + 1) gives away each row's position k.
    X, y = np.zeros((200, 2)), np.ones(200)
    encoded = OrderedTargetEncoder(0, random_state=3).fit_transform(X, y)
    positions = np.round(encoded / (1 - encoded))
    assert np.array_equal(positions[:, 0], positions[:, 1])
    assert sorted(positions[:, 0]) == list(range(200)) != positions[:, 0].tolist()
    assert np.array_equal(OrderedTargetEncoder(0, random_state=3).fit_transform(X, y), encoded)
    assert not np.array_equal(OrderedTargetEncoder(0).fit_transform(X, y), encoded)


def test_noise_does_not_predict_the_label():
    rng = np.random.default_rng(0)
    X, y = rng.integers(2000, size=(10_000, 1)), np.arange(10_000) >= 5000
    encoder = OrderedTargetEncoder()
    assert roc_auc_score(y, encoder.fit_transform(X, y)) == pytest.approx(0.5, abs=0.02)
    assert roc_auc_score(y, encoder.transform(X)) > 0.7


def test_in_a_pipeline_with_text_labels_and_pickled():
    X, y = mixed_table(3000)
    X, y = X[["city", "shop", "colour"]], np.array(["no", "yes"])[y]
    pipeline = make_pipeline(OrderedTargetEncoder(), LogisticRegression())
    pipeline.set_output(transform="pandas").fit(X, y)
    assert pipeline.score(X, y) > 0.6
    assert pipeline[0].prior_ == pytest.approx(np.mean(y == "yes"))
    restored = pickle.loads(pickle.dumps(pipeline[0]))
    pd.testing.assert_frame_equal(restored.transform(X[X.columns[::-1]]), pipeline[0].transform(X))


def test_bad_input():
    with pytest.raises(CatBoostError, match="3 labels"):
        OrderedTargetEncoder().fit([[1], [2], [3]], ["a", "b", "c"])
    with pytest.raises(CatBoostError, match="prior_weight"):
        OrderedTargetEncoder(prior_weight=-1).fit([[1]], [1])
    with pytest.raises(CatBoostError, match=r"sample_weight .* row 1"):
        OrderedTargetEncoder().fit([[1], [1]], [0, 1], [1, 1e39])
    with pytest.raises(ValueError, match="not fitted"):
        OrderedTargetEncoder().transform([[1]])
