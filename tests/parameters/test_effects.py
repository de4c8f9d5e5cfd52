"""Every parameter does what it is for."""

import numpy as np
import pytest
from tables import estimator, mixed_table, raw

from tabbyboost import CatBoostClassifier

CHANGES = {
    "iterations": 21,
    "depth": 3,
    "learning_rate": 0.123,
    "l2_leaf_reg": 30,
    "border_count": 5,
    "bagging_temperature": 0.3,
    "random_strength": 10,
    "cat_features": ["age"],
    "random_state": 1,
    "has_time": True,
    "permutation_count": 2,
    "bootstrap_type": "Bernoulli",
    "subsample": 0.4,
    "rsm": 0.5,
    "posterior_sampling": True,
    "interaction_constraints": [["size", "age"]],
    "leaf_estimation_iterations": 3,
    "min_data_in_leaf": 40,
    "nan_mode": "Max",
    "ignored_features": ["shop"],
    "feature_weights": {"size": 0.1},
    "one_hot_max_size": 100,
    "max_ctr_complexity": 1,
    "model_size_reg": 0,
}


@pytest.mark.parametrize("task", ["regression", "multiclass"])
@pytest.mark.parametrize("mode", ["Plain", "Ordered"])
def test_each_parameter_has_an_effect_and_changes_no_other(task, mode):
    X, y = mixed_table(1500, task)
    base = {"iterations": 20, "learning_rate": 0.2, "boosting_type": mode}
    plain = estimator(task, **base).fit(X, y)
    for name, value in CHANGES.items():
        model = estimator(task, **{**base, name: value}).fit(X, y)
        assert not np.array_equal(raw(model, X), raw(plain, X)), name
        assert model.get_all_params().items() >= {**base, name: value}.items()


def test_temperature_has_its_effect_beside_subsample():
    X, y = mixed_table(500)
    models = [CatBoostClassifier(10, bagging_temperature=t, subsample=0.5) for t in (0, 1, 2)]
    assert len({raw(model.fit(X, y), X).tobytes() for model in models}) == 3
