"""Blends of unlike members, and the effort that chooses them."""

import types

import numpy as np
import pytest
import reference_model
from tables import TASKS, estimator, loss, mixed_table, raw

from tabbyboost import CatBoostError, CatBoostRegressor

X, Y = mixed_table(1200, "regression")
NEW, NEW_Y = mixed_table(1200, "regression", seed=1)
MEMBERS = [
    {"weight": 3, "iterations": 30, "learning_rate": 0.1, "depth": 3},
    {"weight": 1, "iterations": 10, "learning_rate": 0.3, "boosting_type": "Ordered"},
]


def alone(member):
    return CatBoostRegressor(**{x: member[x] for x in member if x != "weight"}).fit(X, Y)


def test_a_blend_is_the_weighted_mean_of_its_members_at_every_stage():
    blend = CatBoostRegressor(members=MEMBERS).fit(X, Y)
    first, second = map(alone, MEMBERS)
    assert blend.tree_count_ == 40
    for step in (1, 4, 10):
        expected = 0.75 * first.predict(NEW, ntree_end=3 * step)
        expected += 0.25 * second.predict(NEW, ntree_end=step)
        np.testing.assert_allclose(blend.predict(NEW, ntree_end=4 * step), expected, atol=1e-5)


def test_members_share_their_category_tables():
    once = reference_model.parse(alone(MEMBERS[0]))
    twice = reference_model.parse(CatBoostRegressor(members=[MEMBERS[0]] * 2).fit(X, Y))
    assert len(twice.tables) == len(once.tables) > 2


def test_the_recorded_losses_are_the_blends():
    numbers = ["size", "age"]
    model = CatBoostRegressor(members=MEMBERS, use_best_model=False)
    model.fit(X[numbers], Y, eval_set=(NEW[numbers], NEW_Y))
    for name, table, y in [("learn", X, Y), ("validation", NEW, NEW_Y)]:
        staged = [np.sqrt(np.mean((x - y) ** 2)) for x in model.staged_predict(table[numbers])]
        np.testing.assert_allclose(model.evals_result_[name]["RMSE"], staged, rtol=1e-5)


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("effort", ["fast", None, "best"])
def test_all_params_repeat_a_fit_on_any_threads(task, effort):
    table, y = mixed_table(400, task)
    table = table[["size", "age"]] if task == "regression" else table
    model = estimator(task, effort=effort, thread_count=2).fit(table, y)
    chosen = model.get_all_params()
    assert chosen["iterations"] == model.tree_count_
    again = estimator(task, **chosen | {"thread_count": 1}).fit(table, y)
    assert np.array_equal(raw(again, table), raw(model, table))


def test_more_effort_is_more_members_and_a_lower_loss():
    models = [CatBoostRegressor(effort=x).fit(X, Y) for x in ("fast", None, "best")]
    fast, usual, best = (model.get_all_params()["members"] or [{}] for model in models)
    assert len(fast) == 1 <= len(usual) < len(best)
    assert sum(member["weight"] for member in best) == pytest.approx(1)
    assert loss(models[2], NEW, NEW_Y) < loss(models[0], NEW, NEW_Y)


def test_effort_sets_only_what_is_left_open():
    given = {"depth": 3, "l2_leaf_reg": 7.0, "boosting_type": "Ordered", "learning_rate": 0.2}
    model = CatBoostRegressor(50, effort="best", derived_features=False, **given).fit(X, Y)
    members = model.get_all_params()["members"]
    assert model.tree_count_ == 50
    assert len(members) > 1
    assert all(given.items() <= x.items() and not x["derived_features"] for x in members)


@pytest.mark.parametrize("parameters", [{"iterations": 30}, {"members": [{}]}])
def test_a_single_booster(parameters):
    model = CatBoostRegressor(**parameters).fit(X, Y)
    assert model.get_all_params()["members"] is None
    assert not any(x["derived"] for x in model.describe_features().values())


def test_the_count_and_the_rate_scale_listed_members():
    model = CatBoostRegressor(80, learning_rate=0.05, members=MEMBERS).fit(X, Y)
    first, second = model.get_all_params()["members"]
    assert (first["iterations"], second["iterations"]) == (61, 19)
    assert (first["learning_rate"], second["learning_rate"]) == pytest.approx((0.05, 0.15))


@pytest.mark.parametrize("stop", [1, 57])
def test_a_blend_resumes_from_its_snapshot(tmp_path, stop):
    whole = CatBoostRegressor(effort="best", iterations=120).fit(X[:500], Y[:500])
    model = CatBoostRegressor(effort="best", iterations=120, snapshot_file=tmp_path / "snapshot")
    stopper = types.SimpleNamespace(after_iteration=lambda info: info.iteration < stop)
    assert model.fit(X[:500], Y[:500], callbacks=[stopper]).tree_count_ == stop
    assert np.array_equal(raw(model.fit(X[:500], Y[:500]), NEW), raw(whole, NEW))


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"members": []}, "a list of 1 to 100 dicts"),
        ({"members": [{"rsm": 0.5}]}, "with keys among"),
        ({"members": [{"depth": 99}]}, "depth must be"),
        ({"members": [{"weight": 2}]}, "need their iterations"),
        ({"members": [{"iterations": 5}, {}]}, "all have iterations, or none"),
        ({"members": MEMBERS, "iterations": 1}, "too few for 2 members"),
        ({"effort": "most"}, "'fast', 'best'"),
    ],
)
def test_bad_members_are_refused(parameters, message):
    with pytest.raises(CatBoostError, match=message):
        CatBoostRegressor(**parameters).fit(X, Y)
