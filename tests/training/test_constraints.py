"""Monotone and interaction constraints."""

import jobs
import numpy as np
import pytest
import reference_model
from hypothesis import given
from hypothesis import strategies as st
from tables import mixed_table

from tabbyboost import CatBoostClassifier, CatBoostError, CatBoostRegressor

SETTINGS = st.fixed_dictionaries(
    {"iterations": st.integers(1, 25), "learning_rate": st.sampled_from([0.1, 1.0])},
    optional={
        "depth": st.integers(1, 9),
        "boosting_type": st.sampled_from(["Plain", "Ordered"]),
        "l2_leaf_reg": st.just(0),
        "min_data_in_leaf": st.just(20),
        "model_size_reg": st.just(0),
        "nan_mode": st.sampled_from(["Min", "Max"]),
        "posterior_sampling": st.booleans(),
        "random_state": st.integers(0, 9),
        "random_strength": st.just(30),
    },
)
CONSTRAINABLE = st.sampled_from([x for x in ["RMSE", *jobs.LOSSES] if x != "MultiClassOneVsAll"])
DIRECTION = st.sampled_from([-1, 1])


def sweep(model, X, column, values):
    """Return predictions by row, value and output."""
    grid = X.loc[X.index.repeat(len(values))].assign(**{column: np.tile(values, len(X))})
    is_classifier = isinstance(model, CatBoostClassifier)
    predicted = model.predict(grid, "Probability" if is_classifier else None)
    predicted = predicted.reshape(len(X), len(values), -1)
    if model.loss_function in ("RMSEWithUncertainty", "CrossEntropy"):
        return predicted[..., [int(is_classifier)]]
    return predicted


@pytest.mark.filterwarnings("ignore:the model is a constant")
@given(CONSTRAINABLE, SETTINGS, DIRECTION, DIRECTION)
def test_monotone_constraints_hold_for_every_input(loss, settings, by_size, by_age):
    model = jobs.estimator(loss, monotone_constraints={"size": by_size, 1: by_age}, **settings)
    model.fit(jobs.pool(loss, 600))
    X, _ = mixed_table(40, seed=1)
    X.loc[::5, "shop"], X.loc[::7, "age"] = "unseen", np.nan
    for column, direction, values in (("size", by_size, (-4, 4)), ("age", by_age, (-1, 91))):
        predicted = sweep(model, X, column, np.r_[-np.inf, np.linspace(*values, 150), np.inf])
        assert (direction * np.diff(predicted, axis=1) >= 0).all()


@given(SETTINGS, st.lists(st.integers(1, 99), min_size=2, max_size=6, unique=True))
def test_quantiles_never_cross(settings, levels):
    loss = "MultiQuantile:alpha=" + ",".join(str(level / 100) for level in sorted(levels))
    model = CatBoostRegressor(loss_function=loss, **settings).fit(*mixed_table(200, "regression"))
    assert (np.diff(model.predict(mixed_table(500, seed=1)[0]), axis=1) >= 0).all()


@pytest.mark.parametrize("constraints", ["(1,0)", "0:1", [1, 0], {0: 1}])
def test_a_constraint_costs_only_what_it_must(constraints):
    X = np.random.default_rng(0).uniform(-1, 1, size=(4000, 2))
    y = 9 * abs(X[:, 0]) + np.sin(6 * X[:, 1])
    # The closest rising function is flat until it meets the mean of all that came before.
    best = 9 * np.maximum(X[:, 0], np.sqrt(2) - 1) + np.sin(6 * X[:, 1])
    model = CatBoostRegressor(300, 4, 0.1, monotone_constraints=constraints).fit(X, y)
    assert np.sqrt(np.mean((model.predict(X) - best) ** 2)) < 0.45


@pytest.mark.filterwarnings("ignore:the model is a constant")
@given(SETTINGS, st.lists(st.sets(st.integers(0, 5)), max_size=3))
def test_a_tree_uses_the_columns_of_one_set(settings, sets):
    model = CatBoostRegressor(interaction_constraints=sets, **settings)
    parsed = reference_model.parse(model.fit(*mixed_table(600, "regression")))
    for tree in parsed.trees:
        used = set()
        for split in tree.splits:
            table = parsed.tables[split.source] if split.kind == reference_model.STATISTIC else None
            used |= (
                {*table.features, *(x.source for x in table.conditions)}
                if table
                else {split.source}
            )
        assert len(used) <= 1 or any(used <= own for own in sets)


def test_allowed_interactions_are_learned():
    X = np.random.default_rng(0).normal(size=(3000, 4))
    y = X[:, 0] * X[:, 1] + X[:, 3]
    scores = [
        CatBoostRegressor(200, interaction_constraints=x).fit(X, y).score(X, y)
        for x in ([[0, 1]], [[0, 2]])
    ]
    assert scores[0] > 0.95 > 0.7 > scores[1]


def test_constraints_that_could_not_hold_are_refused():
    X, y = mixed_table(100, "multiclass")
    free = CatBoostRegressor(3).fit(X, y)
    for kind, arguments, message in (
        (CatBoostClassifier, {"monotone_constraints": {"age": 1}}, "cannot go with MultiClass"),
        (CatBoostRegressor, {"monotone_constraints": {"city": 1}}, "categorical column 'city'"),
        (CatBoostRegressor, {"monotone_constraints": {"age": 2}}, "from -1 to 1"),
        (CatBoostRegressor, {"monotone_constraints": "age:1", "init_model": free}, "init_model"),
        (CatBoostRegressor, {"interaction_constraints": [[0]], "init_model": free}, "init_model"),
        (CatBoostRegressor, {"interaction_constraints": [["x"]]}, "the name 'x'"),
    ):
        with pytest.raises(CatBoostError, match=message):
            kind(3).fit(X, y, **arguments)
