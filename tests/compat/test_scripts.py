"""What scripts for CatBoost call, beyond the estimators' own interface."""

import subprocess
import sys

import catboost
import catboost.utils
import numpy as np
import pandas as pd
import pytest
from exports import run_onnx
from matplotlib.figure import Figure
from scipy.stats import uniform
from tables import raw

import tabbyboost
from tabbyboost import (
    CatBoost,
    CatBoostClassifier,
    CatBoostError,
    CatBoostRanker,
    CatBoostRegressor,
    EFstrType,
    Pool,
    metrics,
    utils,
)

RNG = np.random.default_rng(0)
X = pd.DataFrame({"a": RNG.normal(size=300), "b": RNG.normal(size=300), "c": np.arange(300) % 20})
Y = (X["a"] + RNG.normal(0, 0.5, 300) > 0).to_numpy(int)

SCRIPT = """
import multiprocessing, sys
import catboost.core
from catboost import CatBoostClassifier
from catboost.utils import eval_metric
from neighbour import TREES

def fit(trees):
    return type(CatBoostClassifier(trees).fit([[0], [1]], [0, 1])).__module__

if __name__ == "__main__":
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        print(fit(TREES), *pool.map(fit, [TREES]), *sys.argv[1:])
    sys.exit(3)
"""


def test_a_script_runs_with_no_edit_and_so_do_its_workers(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    (tmp_path / "neighbour.py").write_text("TREES = 2")
    command = [sys.executable, "-m", "tabbyboost", tmp_path / "script.py", "-m", "--help"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.stdout, done.returncode) == ("tabbyboost tabbyboost -m --help\n", 3), done.stderr


def test_the_real_catboost_is_never_replaced():
    assert catboost.CatBoostClassifier is not CatBoostClassifier
    with pytest.raises(RuntimeError, match="already imported"):
        tabbyboost.install_as_catboost()


def test_the_general_class_takes_its_task_from_its_loss(tmp_path):
    general = tabbyboost.train(Pool(X, Y), {"loss_function": "Logloss", "iterations": 5})
    own = CatBoostClassifier(5).fit(X, Y)
    assert np.array_equal(general.predict(X), raw(own, X))
    assert np.array_equal(general.predict(X, "Class"), own.predict(X))
    general.save_model(tmp_path / "model")
    loaded = tabbyboost.to_classifier(CatBoost().load_model(tmp_path / "model"))
    assert loaded.get_params()["loss_function"] == "Logloss"
    assert isinstance(own, CatBoost)
    assert CatBoost({"iterations": 3}).fit(X, Y, init_model=CatBoost().fit(X, Y)).tree_count_ > 3


def test_a_pool_from_files(tmp_path):
    frame = X.assign(y=Y, id=7, weight=np.arange(300) % 3, c=X["c"].map("{:03}".format))
    frame.to_csv(tmp_path / "rows", index=False)
    utils.create_cd(3, [2], weight=5, auxiliary_columns=[4], output_path=tmp_path / "types")
    layout = {"column_description": tmp_path / "types", "delimiter": ",", "has_header": True}
    pool = Pool(tmp_path / "rows", **layout)
    assert (pool.get_feature_names(), pool.get_cat_feature_indices()) == (["a", "b", "c"], [2])
    same = Pool(frame[["a", "b", "c"]], Y, ["c"], weight=frame["weight"])
    first, second = (CatBoostClassifier(9).fit(x) for x in (pool, same))
    np.testing.assert_allclose(raw(first, same), raw(second, same))
    frame[["y", "a"]].to_csv(tmp_path / "bare", sep="\t", index=False, header=False)
    assert np.array_equal(Pool(str(tmp_path / "bare")).get_label(), Y)
    with pytest.raises(CatBoostError, match="more than the file's 2 columns"):
        Pool(tmp_path / "bare", column_description=tmp_path / "types")


@pytest.mark.parametrize("name", ["AUC", "Logloss", "F1", "RMSE", "R2", "Quantile:alpha=0.2"])
def test_eval_metric_is_catboosts(name):
    expected = catboost.utils.eval_metric(Y, X["a"], name)
    assert utils.eval_metric(Y, X["a"], name) == pytest.approx(expected, rel=1e-5)
    own = getattr(metrics, name.partition(":")[0])()
    assert own.is_max_optimal() == catboost.core.is_maximizable_metric(name)


def test_curves_are_catboosts():
    theirs = catboost.CatBoostClassifier(9, verbose=False, allow_writing_files=False).fit(X, Y)
    given = (tabbyboost.from_catboost(theirs), Pool(X, Y)), (theirs, catboost.Pool(X, Y))
    matrices = utils.get_confusion_matrix(*given[0]), catboost.utils.get_confusion_matrix(*given[1])
    assert np.array_equal(*matrices)
    for name in ("get_roc_curve", "get_fnr_curve", "get_fpr_curve"):
        found, expected = getattr(utils, name)(*given[0]), getattr(catboost.utils, name)(*given[1])
        # CatBoost's has one more point, where the two rates cross.
        gaps = abs(np.array(found).T[:, None] - np.array(expected).T).max(axis=2)
        assert gaps.shape[1] - 1 <= (gaps < 1e-6).any(axis=0).sum()
    for rate in ({"FPR": 0.1}, {"FNR": 0.1}):
        expected = catboost.utils.select_threshold(*given[1], **rate)
        assert utils.select_threshold(*given[0], **rate) == pytest.approx(expected, abs=1e-6)


def test_objects_name_losses_metrics_and_importances():
    model = CatBoostRegressor(5, loss_function=metrics.Quantile(alpha=0.9)).fit(X, Y)
    assert model.get_all_params()["eval_metric"] == "Quantile:alpha=0.9"
    assert model.get_feature_importance(X, EFstrType.ShapValues, shap_calc_type="Regular").ndim == 2
    assert model.plot_tree(0, pool=Pool(X), ax=Figure().subplots()).has_data()


class Squares:
    def calc_ders_range(self, approxes, targets, weights):
        return [(target - approx, -1) for approx, target in zip(approxes, targets, strict=True)]


class Softmax:
    def calc_ders_multi(self, approx, target, weight):
        shares = np.exp(approx) / np.exp(approx).sum()
        return np.eye(3)[target] - shares, np.outer(shares, shares) - np.diag(shares)


def test_objective_objects():
    own = CatBoostRegressor(20, loss_function=Squares(), eval_metric="RMSE").fit(X, X["a"])
    assert own.predict(X) == pytest.approx(CatBoostRegressor(20).fit(X, X["a"]).predict(X), abs=0.2)
    classes = np.digitize(X["a"], [-0.5, 0.5])
    assert CatBoostClassifier(20, loss_function=Softmax()).fit(X, classes).score(X, classes) > 0.9


def test_a_metric_object_gets_its_targets_by_dimension():
    class Absolute(tabbyboost.MultiTargetCustomMetric):
        def is_max_optimal(self):
            return False

        def evaluate(self, approxes, targets, weights):
            return abs(approxes[1] - targets[1]).sum(), len(targets[1])

        def get_final_error(self, error, weight):
            return error / weight

    y = X[["a", "b"]].to_numpy()
    model = CatBoostRegressor(9, eval_metric=Absolute()).fit(X, y, eval_set=(X, y))
    expected = abs(model.predict(X) - y)[:, 1].mean()
    assert model.best_score_["validation"]["Absolute"] == pytest.approx(expected, rel=1e-4)


def test_listed_classes():
    labels = np.array(["no", "yes"])[Y]
    usual = CatBoostClassifier(9).fit(X, labels)
    turned = CatBoostClassifier(9, class_names=["yes", "no"]).fit(X, labels)
    assert turned.classes_.tolist() == ["yes", "no"]
    np.testing.assert_allclose(turned.predict_proba(X)[:, ::-1], usual.predict_proba(X), atol=0.2)
    assert CatBoostClassifier(9, classes_count=4).fit(X, Y).predict_proba(X)[:, 2:].max() < 0.05
    assert CatBoostClassifier(9, allow_const_label=True).fit(X, Y * 0 + 1).predict(X).min() == 1
    with pytest.raises(CatBoostError, match="has the label 'no'"):
        CatBoostClassifier(9, class_names=["yes", "maybe"]).fit(X, labels)


def test_a_probability_threshold_holds_on_every_route():
    model = CatBoostClassifier(20).fit(X, Y)
    model.set_probability_threshold(0.8)
    expected = (model.predict_proba(X)[:, 1] > 0.8).astype(int)
    assert expected.sum() < 0.9 * Y.sum()
    assert np.array_equal(tabbyboost.load_model(model.model_.to_bytes()).predict(X), expected)
    assert list(map(model.predict_one, X.to_dict("records"))) == expected.tolist()
    assert np.array_equal(run_onnx(model, X)["label"], expected)
    assert model.score(X, Y) == np.mean(expected == Y)


def test_scores_may_start_at_zero():
    model = CatBoostRegressor(1, learning_rate=0.1, boost_from_average=False).fit(X, Y + 100)
    assert 3 < model.predict(X).mean() < 10.1


def test_cat_features_may_come_third():
    for listed in ([2], ["c"], np.array([2])):
        assert CatBoostClassifier(2).fit(X, Y, listed).get_cat_feature_indices() == [2]
    assert CatBoostClassifier(2, verbose=-1).fit(
        [[1, 2]] * 2 + [[3, 4]], [0, 0, 1], [1]
    ).get_cat_feature_indices() == [1]
    assert CatBoostClassifier(2).fit(X[:2], [0, 1], [1, 2]).get_cat_feature_indices() == []


def test_a_misspelt_parameter_gets_a_suggestion():
    model = CatBoostRegressor()
    for call in (CatBoostRegressor, model.set_params, lambda **named: model.fit(X, Y, **named)):
        with pytest.raises((TypeError, CatBoostError), match="did you mean 'learning_rate'"):
            call(learing_rate=0.1)


def test_a_gpu_warns_once():
    with pytest.warns(UserWarning, match="trains on the CPU") as caught:
        tabbyboost.cv(Pool(X, Y), {"loss_function": "Logloss", "task_type": "GPU", "iterations": 2})
    assert len(caught) == 1


def test_a_large_one_hot_limit_is_ours():
    assert (
        CatBoostClassifier(2, one_hot_max_size=1024).fit(X, Y).get_all_params()["one_hot_max_size"]
        == 254
    )


def test_a_search_takes_catboosts_values_too():
    model = CatBoostClassifier(2)
    model.grid_search({"one_hot_max_size": [1024], "langevin": [True]}, X, Y)
    used = model.get_all_params()
    assert (used["one_hot_max_size"], used["posterior_sampling"]) == (254, True)


def test_random_candidates_are_distinct_and_counted():
    class Three:
        def rvs(self):
            return 3

    lists = {"depth": [1, 2, 3, 4, 5], "l2_leaf_reg": [1, 3]}
    for grid, asked, tried in [
        (lists, 10, 10),
        (lists, 99, 10),
        ({"rsm": uniform(0.5, 0.4)}, 3, 3),
        ({"depth": Three()}, 2, 1),
    ]:
        fits = []
        CatBoostRegressor(1).randomized_search(
            grid, X, Y, 2, asked, refit=False, callbacks=[fits.append]
        )
        assert len(fits) == 2 * tried


def test_results_have_catboosts_forms():
    pool = Pool(X, Y, group_id=np.arange(300) // 10)
    scores = CatBoostRanker(3, eval_metric="NDCG:top=5").fit(pool, eval_set=pool).best_score_
    assert scores["validation"]["NDCG:top=5;type=Base"] == scores["validation"]["NDCG:top=5"]
    table = tabbyboost.cv(Pool(X, Y), {"iterations": 3, "loss_function": "RMSE"}, as_pandas=False)
    assert table["iterations"] == [0, 1, 2]


def test_a_snapshot_is_resumed_with_more_trees(tmp_path):
    shared = {"learning_rate": 0.1, "snapshot_file": tmp_path / "snapshot"}
    CatBoostClassifier(5, **shared).fit(X, Y)
    longer = CatBoostClassifier(10, **shared).fit(X, Y)
    assert np.array_equal(
        raw(longer, X), raw(CatBoostClassifier(10, learning_rate=0.1).fit(X, Y), X)
    )
