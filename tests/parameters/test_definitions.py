"""The constructor, the schema and the aliases all follow the parameters' definitions."""

import inspect

import jsonschema
import numpy as np
import pytest
from sklearn.ensemble import BaggingClassifier
from tables import integer_table, mixed_table, raw

from tabbyboost import CatBoostClassifier, CatBoostRegressor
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
    probes = [
        None,
        True,
        -1,
        0,
        0.5,
        1,
        6.0,
        17,
        70_000,
        1e40,
        "Plain",
        "1gb",
        "x",
        [0, "a"],
        [-1],
        [],
    ]
    for name, parameter in PARAMETERS.items():
        for value in probes:
            try:
                parameter.check(value)
            except (TypeError, ValueError) as error:
                assert name in str(error)  # noqa: PT017
                assert not validator.is_valid({name: value}), (name, value)
            else:  # Which losses there are depends on the estimator, and is checked later.
                assert name == "loss_function" or validator.is_valid({name: value}), (name, value)


def test_aliases():
    X, y = mixed_table(300)
    model = CatBoostClassifier(n_estimators=7, max_depth=2, eta=0.3, random_seed=4).fit(X, y)
    assert np.array_equal(
        raw(model, X), raw(CatBoostClassifier(7, 2, 0.3, random_state=4).fit(X, y), X)
    )


def test_overrides_hold_for_one_fit(capfd):
    X, y = mixed_table(100)
    model = CatBoostClassifier(5, verbose=1).fit(X, y, logging_level="Silent", max_depth=2)
    assert capfd.readouterr().out == ""
    assert (model.get_all_params()["depth"], model.depth) == (2, None)
    with pytest.raises(TypeError, match="'dept'"):
        model.fit(X, y, dept=2)


def test_setting_a_parameter_resets_its_other_names():
    X, y = integer_table()
    bagging = BaggingClassifier(CatBoostClassifier(5, random_seed=42), 2).fit(X, y)
    assert len({x.get_all_params()["random_seed"] for x in bagging.estimators_}) == 2
