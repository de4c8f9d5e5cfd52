"""Losses and metrics over groups of rows."""

import jobs
import numpy as np
import pandas as pd
import pytest
from catboost.utils import eval_metric

from tabbyboost import CatBoostRanker, CatBoostRegressor, Pool

METRICS = ["NDCG", "NDCG:top=3", "NDCG:type=Exp", "MAP", "MAP:top=2", "MRR", "MRR:top=2;border=1"]


@pytest.mark.parametrize("is_weighted", [False, True])
def test_metrics_are_catboosts_on_rows_in_any_order(is_weighted):
    X, y, arguments = jobs.labelled("YetiRank", 3000, seed=1)
    groups, weights = arguments["group_id"], arguments["weight"] ** is_weighted
    held_out = Pool(X, y, group_id=[f"query {group}" for group in groups], group_weight=weights)
    model = CatBoostRanker(3, 2, custom_metric=METRICS, use_best_model=False)  # Many ties.
    model.fit(jobs.pool("YetiRank", 600), eval_set=held_out)
    order = np.argsort(groups)
    for name in METRICS:
        (expected,) = eval_metric(
            y[order],
            model.predict(X)[order],
            name,
            group_id=groups[order],
            group_weight=weights[order],
        )
        assert model.evals_result_["validation"][name][-1] == pytest.approx(expected), name
        assert model.eval_metrics(held_out, name)[name][-1] == pytest.approx(expected), name
    assert model.score(held_out, top=3) == model.eval_metrics(held_out, METRICS)["NDCG:top=3"][-1]


@pytest.mark.parametrize("has_time", [False, True])
@pytest.mark.parametrize("mode", ["Plain", "Ordered"])
def test_nothing_is_learned_from_a_rows_own_group(mode, has_time):
    """A group's rows share their target and features, so any that is seen gives the rest away."""
    rng = np.random.default_rng(0)
    groups = rng.permutation(np.repeat(np.arange(200), 15))
    y, parameters = rng.normal(size=200)[groups], {"boosting_type": mode, "has_time": has_time}
    by_statistics = CatBoostRegressor(30, **parameters)
    with pytest.warns(UserWarning, match="constant"):
        by_statistics.fit({"id": pd.Categorical(groups)}, y, group_id=groups)
    X = rng.normal(size=(200, 5))[groups]
    assert CatBoostRegressor(**parameters).fit(X, y, group_id=groups).score(X, y) < 0.5


def test_sampling_keeps_groups_whole():
    """Within a group, the first column cancels out exactly. Half a group would show a gain."""
    groups = np.repeat(np.arange(2000), 2)
    X = np.column_stack([groups % 7, groups % 11, np.arange(4000) % 2])
    y = X[:, 2] * np.random.default_rng(0).normal(size=2000)[groups]
    model = CatBoostRanker(20, 1, loss_function="QueryRMSE", random_strength=0, subsample=0.3)
    scores = model.fit(X, y, group_id=groups).predict(X)
    assert len(np.unique(scores)) == 2


@pytest.mark.parametrize("spread", [1, 5])
def test_yetirank_learns_the_order_of_heavy_tailed_labels(spread):
    X = np.random.default_rng(1).normal(size=(2000, 3))
    merit = X[:, 0] + abs(X[:, 1])
    model = CatBoostRanker(60).fit(X, np.exp(spread * merit), group_id=np.arange(2000) // 20)
    assert np.corrcoef(model.predict(X), merit)[0, 1] > 0.85


def test_the_spelling_of_group_ids_changes_nothing():
    X, y, arguments = jobs.labelled("YetiRank", 600)
    groups = np.asarray(arguments["group_id"])
    spellings = groups, -groups, groups.astype(str), [f"query {x * 7919 % 1009}" for x in groups]
    scores = [CatBoostRanker(10).fit(X, y, group_id=ids).predict(X) for ids in spellings]
    assert all(np.array_equal(own, scores[0]) for own in scores)
