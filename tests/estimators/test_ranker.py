"""The ranker's groups, and what it refuses."""

import jobs
import numpy as np
import pytest

from tabbyboost import CatBoostError, CatBoostRanker


@pytest.mark.parametrize("loss", jobs.RANKINGS)
def test_groups_of_any_size(loss):
    rng = np.random.default_rng(0)
    groups = np.r_[np.zeros(3000), np.arange(1, 40), np.repeat(np.arange(40, 60), 100)]
    X = rng.normal(size=(len(groups), 3))
    y = np.digitize(X[:, 0], [0, 1.5])
    model = CatBoostRanker(
        30, loss_function=loss, boosting_type="Ordered", leaf_estimation_iterations=2
    )
    assert model.fit(X, y, group_id=groups).score(X, y, groups, top=5) > 0.98


def test_what_a_ranker_refuses():
    X, y, groups = [[1], [2], [3], [4]], [0, 1, 0, 1], [1, 1, 2, 2]
    for arguments, message in (
        ({"group_id": None}, "needs group_id"),
        ({"group_id": [1, None, 2, 2]}, "group_id is missing .* row 1"),
        ({"eval_set": (X, y)}, "Pool with group_id"),
        ({"y": [0, -1, 0, 1]}, "no target below 0"),
        ({"bootstrap_type": "MVS"}, "Bernoulli"),
        ({"eval_metric": "YetiRank"}, "use NDCG"),
        ({"eval_metric": "NDCG:top=0"}, "top"),
        ({"loss_function": lambda y, scores: (y, 1)}, "cannot rank"),
    ):
        with pytest.raises(CatBoostError, match=message):
            CatBoostRanker(2).fit(**{"X": X, "y": y, "group_id": groups, **arguments})
