"""What a released version saved or pickled opens whole. tests/models/store.py wrote the files."""

import ast
import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tabbyboost import Pool, load_model

FOLDERS = sorted((Path(__file__).parents[1] / "models").glob("format-*"))


def expected_in(folder):
    return json.loads((folder / "expected.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    ("folder", "name"),
    [(folder, name) for folder in FOLDERS for name in expected_in(folder)["models"]],
)
def test_model_files(folder, name):
    stored = expected_in(folder)
    rows, expected = stored["rows"], stored["models"][name]
    model = load_model(folder / f"{name}.tbm")
    assert type(model).__name__ == expected["estimator"]
    assert model.predict(rows, "RawFormulaVal").tolist() == expected["raw"]
    predictions = model.predict(rows)
    if predictions.dtype.kind == "f":  # A link's last digit is up to the platform.
        np.testing.assert_allclose(predictions, expected["predictions"], rtol=1e-12)
    else:
        assert predictions.tolist() == expected["predictions"]
    parameters = dict(ast.literal_eval(expected["parameters"]))
    assert {key: model.get_all_params()[key] for key in parameters} == parameters
    assert model.evals_result_ == expected["history"]


@pytest.mark.parametrize("folder", FOLDERS)
def test_pickles(folder):
    stored = expected_in(folder)
    rows, models = stored["rows"], stored["models"]
    binary, bare, ranker, on_dask, encoder = pickle.loads((folder / "objects.pickle").read_bytes())
    for estimator, name in ((binary, "binary"), (ranker, "YetiRank"), (on_dask, "binary")):
        assert estimator.predict(rows, "RawFormulaVal").tolist() == models[name]["raw"]
        assert estimator.get_params()["depth"] == 3
    np.testing.assert_allclose(bare.predict_interval(rows, 0.5), stored["intervals"], rtol=1e-12)
    encoded = encoder.transform(pd.DataFrame(rows)[["city", "shop"]])
    assert np.asarray(encoded).tolist() == stored["encoded"]


@pytest.mark.parametrize("container", ["columns", "rows", "dicts", "array"])
@pytest.mark.parametrize("folder", FOLDERS)
def test_pickled_pools(folder, container):
    stored = expected_in(folder)
    rows, names = stored["rows"], list(stored["rows"][0])
    pool, given = pickle.loads((folder / "pools.pickle").read_bytes())[container]
    other_names = {"columns": [*names, "day", "note"], "array": list("012345")}
    assert type(pool) is Pool
    assert pool.get_feature_names() == other_names.get(container, names)
    assert pool.shape == (len(rows), len(pool.get_feature_names()))
    assert pool.get_cat_feature_indices() == [2, 3, 4, 5]
    assert np.array_equal(pool.get_label(), given.get("label"))
    assert np.array_equal(pool.get_weight(), given.get("weight", np.ones(len(rows))))
    assert np.array_equal(pool.get_baseline(), given.get("baseline", np.empty((len(rows), 0))))

    ranker = load_model(folder / "YetiRank.tbm")
    expected = stored["models"]["YetiRank"]["raw"] + pool.get_baseline().sum(axis=1)
    assert np.array_equal(ranker.predict(pool), expected)
    assert np.array_equal(ranker.predict(pool.slice([7, 2])), expected[[7, 2]])
    if (
        "group_id" in given
    ):  # A pool does not show its groups, but a ranking metric depends on them.
        same = Pool(rows, **given)
        regrouped = Pool(rows, **given | {"group_id": np.roll(given["group_id"], 1)})
        found, right, wrong = (ranker.eval_metrics(x, "NDCG") for x in (pool, same, regrouped))
        assert found == right != wrong
