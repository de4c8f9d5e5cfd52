"""Shapes of work that are hard to make quick: the last table of docs/performance.md.

Run it in the environment of another build to compare with that.
"""

import argparse
import io
from functools import partial
from pathlib import Path

import lightgbm
import numpy as np
import onnxruntime
import scipy.sparse
import tables
from measure import Job, measure, quickest, seconds_and_memory
from sklearn.metrics import log_loss

from tabbyboost import CatBoostClassifier, CatBoostRanker

TEST_ROWS = 5000


def many_classes(_: argparse.Namespace) -> None:
    """Print the memory of a default fit of 1,000 classes."""
    X, y = np.random.default_rng(0).normal(size=(5000, 20)), np.arange(5000) % 1000
    seconds, memory = seconds_and_memory(partial(CatBoostClassifier().fit, X, y))
    print(f"1,000 classes: {seconds:.1f} s, {memory:.0f} MB")


def small(arguments: argparse.Namespace) -> None:
    """Print default fits of small tables with many classes or columns."""
    for name in ("covertype_15k@4000", "classes60:2000x10", "binary:120x3000"):
        ours = measure(Job("tabbyboost", name, arguments.data, {"members": [{}]}))
        peer = measure(Job("lightgbm", name, arguments.data))
        print(
            f"{name}: {ours['fit']:.1f} s, {ours['fit'] / peer['fit']:.1f}× LightGBM's, "
            f"loss {ours['loss']:.4f} against {peer['loss']:.4f}"
        )


def sparse(arguments: argparse.Namespace) -> None:
    """Print fits of 100 trees of depth 6, on 50 values a row in columns of Zipf's frequencies."""
    for rows, columns in ((5000, 20_000), (25_000, 50_000), (200_000, 100_000)):
        rng, values = np.random.default_rng(0), 50 * (rows + TEST_ROWS)
        places = np.arange(values) // 50, (columns ** rng.random(values)).astype(int) - 1
        X = scipy.sparse.csr_matrix((rng.random(values), places), (rows + TEST_ROWS, columns))
        signal = X[:, :2000] @ rng.normal(size=2000)
        y = signal + rng.logistic(size=len(signal)) / 2 > np.median(signal)
        models = [CatBoostClassifier(100, learning_rate=0.3, thread_count=2)]
        if rows <= arguments.peer_rows:
            settings = {"max_depth": 6, "num_leaves": 64, "n_jobs": 2, "verbose": -1}
            models.append(lightgbm.LGBMClassifier(learning_rate=0.3, **settings))
        for model in models:
            first, memory = seconds_and_memory(fit := partial(model.fit, X[:rows], y[:rows]))
            print(
                f"{rows:,} × {columns:,}, {type(model).__name__}: {quickest(fit, 1, first):.2f} s, "
                f"{memory:.0f} MB, loss {log_loss(y[rows:], model.predict_proba(X[rows:])):.4f}"
            )


def pairs(_: argparse.Namespace) -> None:
    """Print the time of a PairLogit tree, for five groups of 10,000 rows."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(50_000, 10))
    y, groups = X[:, 0] + rng.normal(size=50_000), np.arange(50_000) // 10_000
    model = CatBoostRanker(5, learning_rate=0.5, loss_function="PairLogit", thread_count=2)
    seconds = quickest(partial(model.fit, X, y, group_id=groups))
    loss = model.evals_result_["learn"]["PairLogit"][-1]
    print(f"PairLogit: {1000 * seconds / 5:.0f} ms a tree, loss {loss:.5f}")


def onnx_row(arguments: argparse.Namespace) -> None:
    """Print the time of one row through ONNX Runtime, for default models."""
    for name in ("adult", "amazon", "kick"):
        table = tables.load(name, Path(arguments.data))
        if not (path := arguments.models / f"{name}.tbm").exists():
            CatBoostClassifier(members=[{}]).fit(table.train, table.train_target).save_model(path)
        CatBoostClassifier().load_model(path).save_model(file := io.BytesIO(), format="onnx")
        session, row = onnxruntime.InferenceSession(file.getvalue()), table.test[:1]
        given = {
            "numbers": row.drop(columns=table.categorical).to_numpy(float),
            "categories": np.array([list(map(str, row[table.categorical].iloc[0]))], object),
        }
        inputs = {x.name: given[x.name] for x in session.get_inputs()}
        print(f"ONNX, {name}: {1e6 * quickest(partial(session.run, None, inputs)):.0f} µs")


def main() -> None:
    """Run the command."""
    parts = {part.__name__: part for part in (many_classes, small, sparse, pairs, onnx_row)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=parts)
    parser.add_argument("--data", required=True, help="the folder of tables")
    parser.add_argument("--models", type=Path, required=True, help="a folder for fitted models")
    parser.add_argument("--peer-rows", type=int, default=25_000, help="LightGBM is slow on more")
    arguments = parser.parse_args()
    for name in arguments.parts or parts:
        parts[name](arguments)


if __name__ == "__main__":
    main()
