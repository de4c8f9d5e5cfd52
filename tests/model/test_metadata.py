"""The metadata of a model file may be from an older release, or from a later one."""

import json

import numpy as np
import pytest
from tables import estimator, mixed_table, raw

from tabbyboost import CatBoostError, Model, _core, load_model
from tabbyboost._parameters import PARAMETERS

X, Y = mixed_table(200, "regression")
FITTED = estimator("regression", iterations=5, depth=3).fit(X, Y)


def file_with(edit):
    evaluator = FITTED.model_._predictor.evaluator
    stored = json.loads(evaluator.metadata)
    edit(stored)
    return evaluator.redescribe(_core.Description([], False, False, json.dumps(stored))).to_bytes()


@pytest.mark.parametrize("name", sorted(PARAMETERS.keys() - {"depth"}))
def test_a_parameter_that_the_file_lacks_takes_its_default(name):
    def drop(stored):
        del stored["parameters"][name], stored["used_parameters"][name]

    model = load_model(file_with(drop))
    assert model.get_all_params()[name] == model.get_params()[name] == PARAMETERS[name].default
    assert model.get_all_params()["depth"] == 3


def test_only_the_task_and_the_parameters_are_required():
    def strip(stored):
        for key in stored.keys() - {"estimator", "parameters", "used_parameters"}:
            del stored[key]

    model = load_model(file_with(strip))
    assert np.array_equal(raw(model, X), raw(FITTED, X))
    assert (model.evals_result_, model.best_iteration_) == ({}, None)


def test_keys_and_parameters_of_a_later_release_are_passed_over():
    def add(stored):
        stored["new_key"] = stored["parameters"]["new_parameter"] = 1

    assert load_model(file_with(add)).get_params() == FITTED.get_params()


@pytest.mark.parametrize(
    "change",
    [{"estimator": "Other"}, {"parameters": None}, {"classes": 3}, {"calibration": [1]}],
    ids=str,
)
def test_unreadable_metadata_is_refused(change):
    with pytest.raises(CatBoostError, match="metadata is unreadable"):
        Model.from_bytes(file_with(lambda stored: stored.update(change)))
