"""The ONNX and JSON exports predict what the model does."""

import io
import json
import math

import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest
import reference_model
from exports import exported, run_onnx
from four_kinds import KINDS, fit_kinds
from tables import TASKS, estimator, mixed_table, raw

from tabbyboost import CatBoostError, CatBoostRegressor, sum_models


def run_json(model, frame):
    """Follows docs/serving.md."""
    dump = json.loads(exported(model, "json"), parse_constant=pytest.fail)

    def category(row, index):
        feature, text = dump["features"][index], str(row[index])
        if pd.isna(row[index]):
            return feature["missing_id"]
        return [*feature["levels"], text].index(text) + 1

    def bits(row, splits):
        return sum(goes_right(row, split) << bit for bit, split in enumerate(splits))

    def goes_right(row, split):
        if "table" in split:
            table = dump["tables"][split["table"]]
            key = [bits(row, table["conditions"]), *(category(row, x) for x in table["features"])]
            bins = [*table["bins"], table["unseen_bins"]][[*table["keys"], key].index(key)]
            return bins[split["statistic"]] > split["above"]
        if "equals" in split:
            return category(row, split["feature"]) == split["equals"]
        value = row[split["feature"]] - dump["features"][split["feature"]]["origin"]
        return split["missing"] if np.isnan(value) else value > float(split["above"])

    return [
        np.sum(
            [dump["bias"], *(x["leaf_values"][bits(row, x["splits"])] for x in dump["trees"])], 0
        )
        for row in frame.to_numpy(object)
    ]


@pytest.mark.parametrize("task", TASKS)
def test_exports_match_on_missing_values_unseen_levels_and_borders(task):
    X, y = mixed_table(3000, task)
    X.loc[::50, "flag"] = ""
    y = np.array(["<a>", "é", "c", "d"])[y] if task == "multiclass" else y
    model = estimator(task, iterations=70).fit(X, y)
    new, _ = mixed_table(400, task, seed=1)
    new.loc[::7, "shop"], new.loc[::11, "flag"], new.loc[::13, "age"] = "unseen", None, np.nan
    new.loc[::17, "flag"] = ""
    splits = [x for tree in reference_model.parse(model).trees for x in tree.splits]
    borders = [x.border for x in splits if (x.kind, x.source) == (reference_model.NUMERIC, 0)]
    new.loc[:199, "size"] = np.resize(np.r_[borders[:50], np.nextafter(borders[:50], np.inf)], 200)
    expected = raw(model, new).reshape(len(new), -1)
    close = {"rtol": 0, "atol": 1e-5 * np.ptp(expected)}
    results = run_onnx(model, new)
    np.testing.assert_allclose(results["raw"], expected, **close)
    np.testing.assert_allclose(run_json(model, new[:40]), expected[:40], **close)
    if task == "regression":
        np.testing.assert_allclose(results["prediction"], model.predict(new), **close)
    else:
        assert results["label"].tolist() == model.predict(new).tolist()
        np.testing.assert_allclose(results["probabilities"], model.predict_proba(new), atol=1e-5)


@pytest.mark.filterwarnings("ignore:the model is a constant")
@pytest.mark.parametrize("column", [[1e300, 2e300, np.nan] * 9, pd.Categorical([4, 7, None] * 9)])
def test_one_kind_of_column_large_targets_and_empty_trees(column):
    X = pd.DataFrame({"</script>": column})
    parts = [CatBoostRegressor(9).fit(X, y) for y in (1e60 + 1e50 * (np.arange(27) % 3), [1] * 27)]
    model = sum_models(parts)
    expected = model.predict(X)
    np.testing.assert_allclose(run_onnx(model, X)["prediction"], expected, rtol=0, atol=1e46)
    assert b"<" not in exported(model, "json")
    assert json.loads(exported(model, "json"))["features"][0]["name"] == "</script>"


def test_a_failed_export_leaves_the_old_file(tmp_path):
    X = np.random.default_rng(0).normal(size=(200, 30))
    deep = CatBoostRegressor(1, 16).fit(X, X[:, 0])
    (tmp_path / "m").write_text("old")
    for model, format in ((sum_models([deep] * 129), "onnx"), (deep, "pmml")):
        with pytest.raises(CatBoostError, match=r"leaf values|format must be"):
            model.save_model(tmp_path / "m", format)
    assert (tmp_path / "m").read_text() == "old"


@pytest.mark.parametrize("learned", [[False, True], [0, 1]])
def test_onnx_reads_booleans_in_any_spelling(learned):
    X = pd.DataFrame({"flag": learned * 50})
    model = CatBoostRegressor(20, learning_rate=0.5, cat_features=[0]).fit(X, [0, 10] * 50)
    texts = pd.DataFrame({"flag": ["False", "True", "false", "true", "0", "1"]})
    np.testing.assert_allclose(run_onnx(model, texts)["prediction"], [0, 10] * 3, atol=0.01)


def test_onnx_names_the_columns_that_it_takes_as_nanoseconds():
    X = pd.DataFrame({"x": 1.0, "day": pd.to_datetime(["2024-01-05", "2024-03-05"] * 50)})
    model = CatBoostRegressor(20, learning_rate=0.5).fit(X, [0, 10] * 50)
    about = {x.key: x.value for x in onnx.load_from_string(exported(model, "onnx")).metadata_props}
    assert json.loads(about["nanoseconds"]) == ["day"]
    numbers = X.assign(day=X["day"].dt.as_unit("ns").astype("int64"))
    np.testing.assert_allclose(run_onnx(model, numbers)["prediction"], model.predict(X), atol=1e-4)


def test_onnx_reads_plain_spellings_too():
    model, file = fit_kinds({"z": np.array(["1.0", "02", "3", "nan"])[KINDS]}), io.BytesIO()
    model.save_model(file, "onnx")
    cells = np.array([["1"], ["2"], ["3"], [""]], object)
    predictions = onnxruntime.InferenceSession(file.getvalue()).run(None, {"categories": cells})[0]
    np.testing.assert_allclose(predictions, [0, 10, 20, 30], atol=0.01)


def test_onnx_tables_whose_keys_together_pass_64_bits():
    ids = np.arange(7000).repeat(2)[:, None]
    X = pd.DataFrame((ids * np.arange(1, 9)).astype(str)).add_prefix("c")
    y = np.random.default_rng(1).normal(size=7000)[ids[:, 0]]
    settings = {"max_ctr_complexity": 5, "model_size_reg": 0, "random_strength": 50}
    model = estimator("regression", iterations=200, depth=10, cat_features=list(X), **settings)
    model.fit(X, y)
    parts = reference_model.parse(model)
    sizes = [[len(parts.features[x].levels) + 2 for x in t.features.tolist()] for t in parts.tables]
    assert sum(map(math.prod, sizes)) > 2**64
    np.testing.assert_allclose(
        run_onnx(model, X[:200])["raw"][:, 0], raw(model, X[:200]), atol=1e-4
    )
