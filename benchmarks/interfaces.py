"""Every public call that CatBoost also has, on a small and a large table, side by side."""

import argparse
import contextlib
import io
import itertools
import pickle
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path
from types import ModuleType

import catboost
import numpy as np
import pandas as pd
import polars as pl
import scipy.sparse
from measure import quickest
from sklearn.preprocessing import TargetEncoder

import tabbyboost

CATEGORIES = ["region", "product", "kind"]
SETTINGS = {"iterations": 200, "learning_rate": 0.1, "border_count": 128, "thread_count": 2}
Calls = dict[str, Callable[[], object]]


def make_table(rows: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Generate skewed numbers with missing values, and text of few and many levels."""
    rng = np.random.default_rng(7)
    X = pd.DataFrame(rng.lognormal(size=(rows, 11))).add_prefix("x")
    signal = np.log(X["x0"]) - np.sqrt(X["x1"] * X["x2"]) + rng.logistic(size=rows)
    X = X.mask(rng.random(X.shape) < 0.03)
    for name, levels in zip(CATEGORIES, (37, rows // 9, 3), strict=True):
        codes = rng.zipf(1.3, rows) % levels
        signal += rng.normal(size=levels)[codes]
        X[name] = pd.Series(codes).map(f"{name}-{{}}".format)
    return X, (signal > signal.median()).to_numpy(int)


def make_calls(library: ModuleType, X: pd.DataFrame, y: np.ndarray, folder: Path) -> Calls:
    """Return the calls, which both libraries spell alike."""
    is_ours = library is tabbyboost
    quiet = {"verbose": False, "allow_writing_files": False, "boosting_type": "Plain"}
    settings, path = SETTINGS | quiet, str(folder / library.__name__)
    short, named = settings | {"iterations": 20}, {"cat_features": CATEGORIES}

    def fit(data: object, labels: object = None, **more: object) -> object:
        return library.CatBoostClassifier(**short).fit(data, labels, **more)

    numbers = X.drop(columns=CATEGORIES).to_numpy()
    sparse = scipy.sparse.csr_matrix(np.where(numbers > 3, numbers, 0))
    pool, frame, rows = library.Pool(X, y, **named), pl.from_pandas(X), X.to_numpy().tolist()
    few = pool.slice(list(range(min(len(y), 2000))))
    model = library.CatBoostClassifier(**settings).fit(pool)
    numeric = library.CatBoostClassifier(**settings).fit(numbers, y)
    sampled = library.CatBoostRegressor(**settings, posterior_sampling=True).fit(numbers, y)
    model.save_model(path)
    pickled, groups, every_third = (
        pickle.dumps(model),
        np.arange(len(y)) // 20,
        np.arange(0, len(y), 3),
    )
    silent = {} if is_ours else {"verbose": False}
    selection = {"features_for_select": "0-10", "num_features_to_select": 6, "steps": 2}
    importance = model.get_feature_importance
    return {
        "Pool, pandas": lambda: library.Pool(X, y, **named),
        "Pool, list of rows": lambda: library.Pool(rows, y, cat_features=[11, 12, 13]),
        "Pool.slice": lambda: pool.slice(every_third),
        "fit, pandas": lambda: fit(X, y, **named),
        "fit, polars": lambda: fit(frame, y, **named),
        "fit, array": lambda: fit(numbers, y),
        "fit, sparse": lambda: fit(sparse, y),
        "fit, init_model": lambda: fit(pool, init_model=model),
        "fit, eval_set with AUC": lambda: library.CatBoostClassifier(
            **short, eval_metric="AUC"
        ).fit(pool, eval_set=pool),
        "fit, ranker": lambda: library.CatBoostRanker(**short).fit(numbers, y, group_id=groups),
        "cv": lambda: library.cv(pool, short | {"loss_function": "Logloss"}, fold_count=3),
        "grid_search": lambda: library.CatBoostClassifier(**short).grid_search(
            {"depth": [4, 6]}, numbers, y, **silent
        ),
        "select_features": lambda: library.CatBoostClassifier(**short).select_features(
            numbers, y, **selection
        ),
        "predict, pandas": lambda: model.predict(X),
        "predict, polars": lambda: model.predict(frame),
        "predict, list of rows": lambda: model.predict(rows),
        "predict, Pool": lambda: model.predict(pool),
        "predict, array": lambda: numeric.predict(numbers),
        "predict, sparse": lambda: numeric.predict(sparse),
        "predict, one list": lambda: model.predict(rows[0]),
        "predict_proba": lambda: model.predict_proba(X),
        "predict_log_proba": lambda: model.predict_log_proba(X),
        "staged_predict_proba": lambda: list(model.staged_predict_proba(X, eval_period=10)),
        "virtual_ensembles_predict": lambda: sampled.virtual_ensembles_predict(numbers),
        "calc_leaf_indexes": lambda: model.calc_leaf_indexes(pool),
        "score": lambda: model.score(X, y),
        "eval_metrics": lambda: model.eval_metrics(pool, ["Logloss", "AUC", "F1"], eval_period=10),
        "PredictionValuesChange": lambda: importance(type="PredictionValuesChange"),
        "the same, on data": lambda: importance(pool, type="PredictionValuesChange"),
        "LossFunctionChange": lambda: importance(pool, type="LossFunctionChange"),
        "Interaction": lambda: importance(type="Interaction"),
        "ShapValues": lambda: importance(pool, type="ShapValues"),
        "ShapInteractionValues": lambda: importance(
            few.slice(list(range(20))), type="ShapInteractionValues"
        ),
        "save_model": lambda: model.save_model(path),
        "save_model, JSON": lambda: model.save_model(f"{path}.json", format="json"),
        "save_model, ONNX": lambda: numeric.save_model(f"{path}.onnx", format="onnx"),
        "load_model": lambda: library.CatBoostClassifier().load_model(path),
        "load_model, then predict": lambda: (
            library.CatBoostClassifier().load_model(path).predict(rows[0])
        ),
        "pickle.dumps": lambda: pickle.dumps(model),
        "pickle.loads": lambda: pickle.loads(pickled),
        "copy and shrink": lambda: model.copy().shrink(100),
        "sum_models": lambda: library.sum_models([model, model]),
        "get_all_params": model.get_all_params,
        "get_evals_result": model.get_evals_result,
        # CatBoost has no encoder, so this one stands beside scikit-learn's.
        "encoder": lambda: (
            tabbyboost.OrderedTargetEncoder if is_ours else TargetEncoder
        )().fit_transform(X[CATEGORIES], y),
    }


def make_own_calls(X: pd.DataFrame, y: np.ndarray) -> Calls:
    """Return the calls that CatBoost lacks."""
    model = tabbyboost.CatBoostRegressor(**SETTINGS).fit(X, y).calibrate(X, y)
    peer = catboost.CatBoostRegressor(**SETTINGS, verbose=False, allow_writing_files=False)
    peer.fit(X, y, CATEGORIES)
    encoder = tabbyboost.OrderedTargetEncoder().fit(X[CATEGORIES], y)
    return {
        "calibrate": lambda: model.calibrate(X, y),
        "predict_interval": lambda: model.predict_interval(X),
        "count_unknown": lambda: model.model_.count_unknown(X),
        "from_catboost": lambda: tabbyboost.from_catboost(peer, X),
        "encoder's transform": lambda: encoder.transform(X[CATEGORIES]),
        "explain": lambda: model.explain(X),
        "plot_importance": model.plot_importance,
        "plot_learning_curve": model.plot_learning_curve,
        "plot_tree": model.plot_tree,
        "plot_partial_dependence": lambda: model.plot_partial_dependence(X, "x0"),
        "plot_explanation": lambda: model.plot_explanation(X.iloc[0]),
    }


def warmed(call: Callable[[], object]) -> float:
    """Time a call after a first one, which imports what it needs and touches new memory."""
    call()
    return quickest(call, 0.2)


def main() -> None:
    """Print our milliseconds for each call, and CatBoost's time over ours."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="time only the calls whose names have one")
    parser.add_argument("--rows", type=int, nargs="+", default=[700, 150_000])
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    cells: dict[str, list[str]] = {}
    for X, y in map(make_table, arguments.rows):
        with tempfile.TemporaryDirectory() as folder:
            ours, theirs = (make_calls(x, X, y, Path(folder)) for x in (tabbyboost, catboost))
            for name, call in itertools.chain(ours.items(), make_own_calls(X, y).items()):
                if not any(word in name for word in arguments.words or [""]):
                    continue
                with contextlib.redirect_stdout(io.StringIO()):
                    seconds = warmed(call)
                    ratio = f"{warmed(theirs[name]) / seconds:,.1f}×" if name in theirs else ""
                cells.setdefault(name, []).extend(
                    [f"{seconds * 1000:,.{2 if seconds > 1e-4 else 3}f}", ratio]
                )
    print("| call |", *(f"{rows:,} rows, ms | ratio |" for rows in arguments.rows))
    print("|---" * (1 + 2 * len(arguments.rows)) + "|")
    for name, row in cells.items():
        print(f"| {name} | {' | '.join(row)} |")


if __name__ == "__main__":
    main()
