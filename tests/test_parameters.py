import inspect

import jsonschema
import numpy as np
import pytest
from tables import estimator, mixed_table, raw

from tabbyboost import CatBoostClassifier, CatBoostError, CatBoostRegressor
from tabbyboost._parameters import PARAMETERS

ESTIMATORS = [CatBoostClassifier, CatBoostRegressor]


@pytest.mark.parametrize("kind", ESTIMATORS)
def test_the_constructor_follows_the_definitions(kind):
    signature = inspect.signature(kind).parameters
    expected = {name: parameter.default for name, parameter in PARAMETERS.items()}
    expected |= {alias: None for parameter in PARAMETERS.values() for alias in parameter.aliases}
    assert {name: argument.default for name, argument in signature.items()} == expected
    assert [x.name for x in signature.values() if x.kind is not x.KEYWORD_ONLY] == [
        "iterations",
        "depth",
        "learning_rate",
        "l2_leaf_reg",
        "border_count",
        "bagging_temperature",
        "random_strength",
        "cat_features",
        "verbose",
        "random_state",
    ]
    assert all(f"{name} : " in kind.__doc__ for name in PARAMETERS)


@pytest.mark.parametrize("kind", ESTIMATORS)
def test_the_schema_agrees_with_validation(kind):
    schema = kind.get_parameter_schema()
    jsonschema.Draft202012Validator.check_schema(schema)
    validator = jsonschema.Draft202012Validator(schema)
    validator.validate(kind().get_params())
    assert not validator.is_valid({"dept": 3})
    probes = [None, True, -1, 0, 0.5, 1, 6.0, 17, 70_000, 1e40, "Plain", "1gb", "x", [0, "a"], [-1]]
    for name, parameter in PARAMETERS.items():
        for value in probes:
            try:
                parameter.check(value)
            except (TypeError, ValueError) as error:
                assert name in str(error)  # noqa: PT017
                assert not validator.is_valid({name: value}), (name, value)
            else:
                assert validator.is_valid({name: value}), (name, value)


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


def test_aliases():
    X, y = mixed_table(300)
    model = CatBoostClassifier(n_estimators=7, max_depth=2, eta=0.3, random_seed=4).fit(X, y)
    assert np.array_equal(
        raw(model, X), raw(CatBoostClassifier(7, 2, 0.3, random_state=4).fit(X, y), X)
    )


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"depth": 17}, "depth must be an integer from 1 to 16, not 17"),
        ({"max_depth": 0}, "max_depth must be"),
        ({"learning_rate": float("nan")}, "learning_rate must be"),
        ({"depth": 3, "max_depth": 4}, "conflict"),
        ({"n_estimators": 3, "num_trees": 4}, "conflict"),
        ({"bootstrap_type": "MVS", "bagging_temperature": 2}, "bagging_temperature"),
        ({"bootstrap_type": "No", "subsample": 0.5}, "subsample"),
        ({"has_time": True, "permutation_count": 3}, "permutation_count"),
        ({"early_stopping_rounds": 5}, "needs an eval_set"),
        ({"use_best_model": True}, "needs an eval_set"),
        ({"loss_function": "RMSE"}, "does not suit"),
        ({"loss_function": "Logloss"}, "3 classes"),
    ],
)
def test_fit_refuses(parameters, message):
    model = CatBoostClassifier(**parameters)
    with pytest.raises(CatBoostError, match=message):
        model.fit([[0], [1], [2]], [0, 1, 2])
