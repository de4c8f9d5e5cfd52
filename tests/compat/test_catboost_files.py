"""CatBoost's files are served with neither CatBoost nor the training rows."""

import contextlib
import pickle
import subprocess
import sys

import c_library
import catboost
import numpy as np
import pandas as pd
import pytest
from exports import exported
from matplotlib.figure import Figure
from tables import mixed_table, raw

import tabbyboost
from tabbyboost import CatBoostError, CatBoostRegressor, Model, Pool, from_catboost, sum_models
from tabbyboost._compat.importing import splits

CATEGORICAL = ["city", "shop", "colour", "flag"]
QUIET = {"verbose": False, "allow_writing_files": False, "thread_count": 1}


def table(rows, seed):
    X, y = mixed_table(rows, "regression", seed)
    return X.fillna({"city": "none"}).astype({"colour": int}), y


X, Y = table(500, 0)
NEW = table(300, 1)[0].assign(shop=lambda x: x.shop.mask(x.index % 7 == 0, "unseen"))
BINARY, CLASSES = (Y > 0) * 1, np.digitize(Y, [-1, 1])


def fit(y=Y, rows=X, **parameters):
    pool = catboost.Pool(rows, y, CATEGORICAL, group_id=np.arange(len(rows)) // 10)
    parameters = {"iterations": 12, "max_ctr_complexity": 3, "depth": 4, **QUIET, **parameters}
    return catboost.CatBoost(parameters).fit(pool)


def saved(theirs, folder, format="cbm"):
    theirs.save_model(str(folder / "model"), format)
    return folder / "model"


def assert_same_scores(ours, theirs, rows=NEW):
    expected = theirs.predict(rows, prediction_type="RawFormulaVal")
    np.testing.assert_allclose(ours.predict_raw(rows), expected, 0, 1e-5 * np.ptp(expected))


@pytest.fixture(params=["listed", "hashed"])
def either_keys(request, monkeypatch):
    if request.param == "hashed":
        monkeypatch.setattr(splits, "_MOST_LISTED_KEYS", -1)


def both(statistic):
    return {"simple_ctr": statistic, "combinations_ctr": statistic}


GRID = {
    "buckets": (Y, both("Buckets:TargetBorderCount=3")),
    "buckets of two classes": (BINARY, both("Buckets") | {"loss_function": "Logloss"}),
    "binarised means": (Y, both("BinarizedTargetMeanValue:TargetBorderCount=4")),
    "borders": (Y, both("Borders:TargetBorderCount=3:Prior=0.3/1:CtrBorderCount=50")),
    "two binarisations": (Y, both(["Borders:TargetBorderCount=1", "Borders:TargetBorderCount=3"])),
    "counts": (Y, both("Counter") | {"counter_calc_method": "Full"}),
    "few keys": (Y, {"ctr_leaf_count_limit": 8}),
    "one-hot": (Y, {"one_hot_max_size": 20}),
    "class weights": (BINARY, {"loss_function": "Logloss", "class_weights": [1, 8]}),
    "focal": (BINARY, {"loss_function": "Focal:focal_alpha=0.5;focal_gamma=2"}),
    "classes": (CLASSES, {"loss_function": "MultiClass"}),
    "one against all": (CLASSES, {"loss_function": "MultiClassOneVsAll"}),
    "targets": (np.c_[Y, X.age], {"loss_function": "MultiRMSE"}),
    "labels": (np.c_[BINARY, CLASSES == 1], {"loss_function": "MultiLogloss"}),
    "uncertainty": (Y, {"loss_function": "RMSEWithUncertainty"}),
    "Tweedie": (abs(Y), {"loss_function": "Tweedie:variance_power=1.5"}),
    "Cox": (Y, {"loss_function": "Cox"}),
    "ranking": (CLASSES, {"loss_function": "YetiRank"}),
}


@pytest.mark.parametrize("case", GRID)
def test_scores_match_or_a_json_is_refused(case, tmp_path, monkeypatch):
    theirs = fit(GRID[case][0], **GRID[case][1])
    assert_same_scores(Model.load(saved(theirs, tmp_path)), theirs)
    assert_same_scores(from_catboost(theirs, X).model_, theirs)
    monkeypatch.setattr(splits, "_MOST_LISTED_KEYS", -1)
    assert_same_scores(from_catboost(theirs).model_, theirs)
    try:
        assert_same_scores(Model.load(saved(theirs, tmp_path, "json")), theirs)
    except CatBoostError as error:
        assert "save it as .cbm" in str(error)  # noqa: PT017
        assert case in ("two binarisations", "targets", "labels")


@pytest.fixture(scope="module")
def parts():
    return [fit(), fit(table(400, 2)[1], table(400, 2)[0])]


@pytest.mark.parametrize("policy", ["IntersectingCountersAverage", "LeaveMostDiversifiedTable"])
def test_sums(parts, policy, tmp_path):
    theirs = catboost.sum_models(parts, [0.3, 0.7], ctr_merge_policy=policy)
    assert_same_scores(Model.load(saved(theirs, tmp_path)), theirs)
    with pytest.raises(CatBoostError, match="a sum of models"):
        Model.load(saved(theirs, tmp_path, "json"))


def test_a_sum_that_keeps_all_tables_is_made_here_since_catboost_cannot_save_it(parts, either_keys):
    theirs = catboost.sum_models(parts, [0.3, 0.7], ctr_merge_policy="KeepAllTables")
    with pytest.raises(CatBoostError, match="CatBoost cannot save"):
        from_catboost(theirs)
    assert_same_scores(sum_models(map(from_catboost, parts), [0.3, 0.7]).model_, theirs)


def test_text_of_every_length_is_hashed_alike():
    levels = pd.DataFrame({"x": [("é" + "abcdefg" * 40)[:size] for size in range(270)] * 3})
    theirs = catboost.CatBoostRegressor(30, cat_features=[0], **QUIET)
    theirs.fit(levels, np.arange(len(levels)) % 270 % 2)
    assert_same_scores(from_catboost(theirs, levels).model_, theirs, levels)


@pytest.fixture(scope="module")
def theirs():
    return fit(iterations=40, one_hot_max_size=2)


def test_rows_the_c_library_and_shap_agree(theirs, either_keys):
    ours = from_catboost(theirs)
    expected = raw(ours, NEW)
    assert list(map(ours.predict_one, NEW.to_dict("records"))) == expected.tolist()
    handle = c_library.load(ours.model_.to_bytes())[1]
    assert np.array_equal(c_library.predict(handle, NEW.to_numpy())[:, 0], expected)
    np.testing.assert_allclose(ours.get_feature_importance(NEW, "ShapValues").sum(axis=1), expected)
    assert np.array_equal(ours.predict(NEW, ntree_end=9), ours.copy().shrink(9).predict(NEW))
    assert all(ours.plot_tree(tree, ax=Figure().subplots()).has_data() for tree in range(3))


@pytest.mark.parametrize(
    "call",
    [
        lambda model: exported(model, "onnx"),
        lambda model: exported(model, "json"),
        lambda model: model.model_.count_unknown(NEW),
        lambda model: model.set_params(unknown_categories="error"),
        lambda model: sum_models([model, CatBoostRegressor(5, cat_features=CATEGORICAL).fit(X, Y)]),
    ],
)
def test_what_needs_the_names_of_categories_says_so(theirs, call):
    with pytest.raises(CatBoostError, match=r"from_catboost.* the training rows as data"):
        call(from_catboost(theirs))


def test_a_file_and_a_pickle_load_with_no_catboost(theirs, tmp_path):
    regressor = catboost.to_regressor(theirs)
    (tmp_path / "pickle").write_bytes(pickle.dumps(regressor))
    program = f"""
import pickle, sys, tabbyboost
row = {NEW.to_dict("records")[1]}
print(tabbyboost.CatBoostRegressor().load_model(sys.argv[1]).predict_one(row))
assert "catboost" not in sys.modules
tabbyboost.install_as_catboost()
print(pickle.load(open(sys.argv[2], "rb")).predict_one(row))
"""
    command = [sys.executable, "-c", program, saved(theirs, tmp_path), tmp_path / "pickle"]
    printed = subprocess.check_output(command, text=True).split()
    assert list(map(float, printed)) == pytest.approx([theirs.predict(NEW)[1]] * 2, abs=1e-5)


def test_a_missing_extra_is_named(theirs, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "flatbuffers", None)
    with pytest.raises(ImportError, match="flatbuffers, which the extra called catboost"):
        Model.load(saved(theirs, tmp_path))


@pytest.mark.parametrize("format", ["cbm", "json"])
def test_damaged_files_load_or_are_refused(format, tmp_path):
    content = saved(fit(Y[:40], X[:40], iterations=3), tmp_path, format).read_bytes()
    rng, refused = np.random.default_rng(0), 0
    for trial in range(300):
        damaged = np.frombuffer(content, np.uint8).copy()
        places = np.flatnonzero((damaged >= ord("0")) & (damaged <= ord("9")) | (format == "cbm"))
        damaged[rng.choice(places, 4)] = rng.choice(
            list(b"19-" if format == "json" else b"\0\1\x7f\xff"), 4
        )
        try:
            model = Model.from_bytes(damaged[: None if trial % 9 else trial * 20].tobytes())
        except CatBoostError:
            refused += 1
            continue
        with contextlib.suppress(CatBoostError, TypeError):  # A column may have another name.
            assert len(model.predict_raw(NEW[:9])) == 9
    assert 30 < refused < 300


def test_an_import_is_measured_as_catboost_measures_it(tmp_path):
    cases = [(Y + 100, "RMSE", {}), (BINARY, "Logloss", {"class_weights": [1, 8]})]
    for y, loss, more in [*cases, (CLASSES, "MultiClassOneVsAll", {})]:
        theirs = fit(y, loss_function=loss, **more)
        pool, options = catboost.Pool(X, y, CATEGORICAL), {"ntree_start": 7}
        expected = theirs.eval_metrics(pool, [loss], tmp_dir=str(tmp_path), **options)[loss]
        found = from_catboost(theirs).eval_metrics(Pool(X, y), [loss], **options)[loss]
        np.testing.assert_allclose(found, expected, rtol=1e-4)


def test_virtual_ensembles_of_an_import_are_refused(theirs):
    with pytest.raises(CatBoostError, match="no virtual ensembles"):
        from_catboost(theirs).virtual_ensembles_predict(NEW)


def test_integer_labels_are_names_and_a_threshold_is_kept():
    numbers = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 2)))
    theirs = catboost.CatBoostClassifier(9, **QUIET).fit(numbers, (numbers[0] > 0) * 1)
    theirs.set_probability_threshold(0.8)
    ours = from_catboost(theirs)
    assert isinstance(ours, tabbyboost.CatBoostClassifier)
    assert ours.get_probability_threshold() == 0.8
    assert np.array_equal(ours.predict(numbers[[1, 0]]), theirs.predict(numbers))
