"""Cross-validation."""

import jobs
import numpy as np
import polars as pl
import pytest
from sklearn.model_selection import KFold
from tables import loss, mixed_table

from tabbyboost import CatBoostRegressor, Pool, cv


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


def test_cv_ranks():
    table = cv(jobs.pool("YetiRank", 900), {"loss_function": "YetiRank", "iterations": 30})
    assert table["test-NDCG-mean"].iloc[-1] > table["test-NDCG-mean"].iloc[0]


def test_ignoring_a_column_changes_no_other_columns_kind_in_a_fold():
    pool = Pool({"price": ["0.5", *map(str, range(1, 60))], "other": range(60)}, range(60))
    parameters = {"loss_function": "RMSE", "iterations": 2, "ignored_features": ["other"]}
    _, models = cv(pool, parameters, return_models=True)
    assert [model.get_cat_feature_indices() for model in models] == [[], [], []]


def test_cv_counts_only_the_trees_that_it_adds():
    X, y = mixed_table(600, "regression")
    first = CatBoostRegressor(10).fit(X, y)
    table = cv(Pool(X, y), {"loss_function": "RMSE", "iterations": 3}, init_model=first)
    assert list(table["iterations"]) == [0, 1, 2]
