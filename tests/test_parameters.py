import inspect

import jsonschema
import numpy as np
import pytest
import reference_model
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
        ({"use_best_model": True}, "needs an eval_set"),
        ({"task_type": "GPU"}, "task_type must be 'CPU' .*no GPU"),
        ({"grow_policy": "Lossguide"}, "grow_policy .*raise depth"),
        ({"text_features": [0]}, "text_features .*cat_features"),
        ({"num_leaves": 31}, "num_leaves .*set depth"),
        ({"devices": "0:1"}, "devices .*no GPU"),
        ({"od_type": "IncToDec"}, "od_type must be 'Iter'"),
        ({"silent": True, "verbose": 10}, "conflict"),
        ({"class_weights": [1, 2]}, "2 weights for 3 classes"),
        ({"class_weights": {"0": 2}}, "keys .'0'."),
        ({"class_weights": [0, 0, 0]}, "weight zero"),
        ({"class_weight": "balanced", "auto_class_weights": "Balanced"}, "conflict"),
        ({"scale_pos_weight": 2}, "two classes"),
        ({"feature_weights": [1, 2]}, "2 values for 1 columns"),
        ({"ignored_features": ["a"]}, "ignored_features has the name 'a'"),
        ({"eval_metric": "F1"}, "TotalF1"),
        ({"eval_metric": "R2"}, "'R2' is not a metric of classification"),
        ({"custom_metric": "MCC:top=3"}, "no setting called top"),
        ({"snapshot_file": "s", "allow_writing_files": False}, "conflicts"),
        ({"save_snapshot": True}, "snapshot_file"),
        ({"loss_function": "RMSE"}, "does not suit"),
        ({"loss_function": "Logloss"}, "3 classes"),
    ],
)
def test_fit_refuses(parameters, message):
    model = CatBoostClassifier(**parameters)
    with pytest.raises(CatBoostError, match=message):
        model.fit([[0], [1], [2]], [0, 1, 2])


def test_overrides_hold_for_one_fit(capfd):
    X, y = mixed_table(100)
    model = CatBoostClassifier(5, verbose=1).fit(X, y, logging_level="Silent", max_depth=2)
    assert capfd.readouterr().out == ""
    assert (model.get_all_params()["depth"], model.depth) == (2, 6)
    with pytest.raises(TypeError, match="'dept'"):
        model.fit(X, y, dept=2)


@pytest.mark.parametrize(
    ("parameters", "weights"),
    [
        ({"class_weights": [1, 4]}, [1, 4]),
        ({"class_weight": {np.str_("b"): 4}}, [1, 4]),
        ({"scale_pos_weight": 4}, [1, 4]),
        ({"class_weight": "balanced"}, [1, 4]),
        ({"auto_class_weights": "Balanced"}, [1, 4]),
        ({"auto_class_weights": "SqrtBalanced"}, [1, 2]),
    ],
)
def test_class_weights_are_sample_weights(parameters, weights):
    X, score = mixed_table(500, "regression")
    is_high = score > np.quantile(score, 0.8)
    y = np.where(is_high, "b", "a")
    expected = CatBoostClassifier(20).fit(X, y, np.take(weights, is_high.astype(int)))
    assert np.array_equal(raw(CatBoostClassifier(20, **parameters).fit(X, y), X), raw(expected, X))


@pytest.mark.parametrize("has_gaps", [True, False])
@pytest.mark.parametrize(("mode", "twin"), [("Min", 0), ("Max", 99)])
def test_nan_mode_ranks_gaps_at_one_end(mode, twin, has_gaps):
    x = np.r_[np.arange(100.0), [np.nan] * 30 * has_gaps]
    model = CatBoostRegressor(60, nan_mode=mode).fit(
        x[:, None], np.sin(np.nan_to_num(x, nan=50) / 9)
    )
    splits = [split for tree in reference_model.parse(model).trees for split in tree.splits]
    assert {x.missing_goes_right for x in splits if np.isfinite(x.border)} == {mode == "Max"}
    assert has_gaps or model.predict([[None]]) == model.predict([[twin]])


def test_nan_mode_forbidden_refuses_gaps_at_any_time():
    model = CatBoostRegressor(5, nan_mode="Forbidden").fit({"x": [1, 2], "c": ["a", None]}, [1, 2])
    gaps = {"x": [1, None], "c": ["a", "a"]}
    for call in (lambda: model.fit(gaps, [1, 2]), lambda: model.model_.predict(gaps)):
        with pytest.raises(CatBoostError, match=r"column 'x'.* row 1"):
            call()


def test_an_ignored_column_is_never_read():
    X, y = mixed_table(300, "regression")
    expected = CatBoostRegressor(20).fit(X, y).predict(X)
    model = CatBoostRegressor(20, ignored_features=["junk"]).fit(X.assign(junk=[[1]] * 300), y)
    assert np.array_equal(model.predict(X), expected)


def test_a_column_of_weight_zero_has_no_effect():
    X, y = mixed_table(600, "regression")
    model = CatBoostRegressor(50, feature_weights={"size": 0, 3: 0}).fit(X, y)
    assert np.array_equal(model.predict(X), model.predict(X.assign(size=0, shop="other")))


def test_small_leaves_take_an_ancestors_value():
    X, y = np.random.default_rng(0).normal(size=(300, 3)), np.random.default_rng(1).normal(size=300)
    model = CatBoostRegressor(1, 4, 1.0, 0, min_data_in_leaf=30).fit(X, y)
    leaves = model.calc_leaf_indexes(X)[:, 0]
    assert np.bincount(leaves)[leaves].min() < 30
    for leaf, predicted in zip(leaves, model.predict(X), strict=True):
        nodes = (leaves % width == leaf % width for width in (16, 8, 4, 2, 1))
        assert predicted == pytest.approx(
            y[next(x for x in nodes if x.sum() >= 30)].mean(), abs=1e-6
        )


@pytest.mark.parametrize("classes", [2, 4])
def test_many_newton_steps_reach_the_best_leaf_values(classes):
    rng = np.random.default_rng(0)
    x = rng.random(4000) < 0.1
    y = np.where(
        x & (rng.random(4000) < 0.9), 1, rng.integers(classes, size=4000) * (rng.random(4000) < 0.1)
    )
    model = CatBoostClassifier(1, 1, 1.0, 0, leaf_estimation_iterations=50).fit(x[:, None], y)
    shares = [np.bincount(y[x == side], minlength=classes) / (x == side).sum() for side in (0, 1)]
    np.testing.assert_allclose(model.predict_proba([[0], [1]]), shares, atol=0.02)
