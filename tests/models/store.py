"""Store a model of each kind, with its predictions, as a new folder beside this file.

Run it once for each format version. Later releases must read every folder, so none is rewritten.
Then add the digests that the C++ test_stored_models prints for its files to digests.txt.
"""

import datetime
import json
import pickle
import sys
from pathlib import Path

import catboost
import numpy as np
import pandas as pd

sys.path.insert(0, str(Path(__file__).parents[1]))
import jobs
from tables import estimator, mixed_table

from tabbyboost import OrderedTargetEncoder, Pool, from_catboost, sum_models
from tabbyboost.dask import DaskCatBoostClassifier

SMALL = {"iterations": 8, "depth": 3, "learning_rate": 0.5}
LOSSES = [
    "Poisson",
    "MultiQuantile:alpha=0.1,0.5,0.9",
    "MultiRMSE",
    "RMSEWithUncertainty",
    "MultiClassOneVsAll",
    "MultiLogloss",
    "YetiRank",
]


def fit_each_kind():
    X, y = mixed_table(300, "regression")
    regressor = estimator("regression", **SMALL).fit(X, y, eval_set=(X[:99], y[:99]))
    named = np.array(["low", "mid", "high"])[np.digitize(y, [-1, 1])]
    models = {
        "calibrated": regressor.calibrate(*mixed_table(50, "regression", seed=1)),
        "deep": estimator("regression", iterations=2, depth=8, border_count=300).fit(X, y),
        "binary": estimator("binary", **SMALL, class_weights={True: 2}).fit(X, y > 0),
        "multiclass": estimator("multiclass", **SMALL, ignored_features=["age"]).fit(X, named),
    }
    models["sum"] = sum_models([regressor, models["deep"]], [0.7, 0.3])
    for loss in LOSSES:
        models[loss.partition(":")[0]] = jobs.estimator(loss, **SMALL).fit(jobs.pool(loss, 300))
    texts = X.assign(city=X["city"].fillna("none"), colour=X["colour"].astype(int))
    peer = catboost.CatBoostClassifier(**SMALL, verbose=False, allow_writing_files=False)
    models["imported"] = from_catboost(peer.fit(texts, y > 0, cat_features=[2, 3, 4, 5]), texts)
    return models, OrderedTargetEncoder().fit(X[["city", "shop"]], y)


class PortablePickler(pickle.Pickler):
    """Writes arrays as lists, since NumPy 2's own pickles name modules that NumPy 1.24 lacks."""

    def reducer_override(self, value):
        if isinstance(value, np.ndarray):
            return np.array, (value.tolist(), value.dtype.str)
        return NotImplemented


def store_pools(folder, rows):
    """Pickle a pool of each plain container, beside the arguments that came with its table."""
    names, cells = list(rows[0]), [list(row.values()) for row in rows]
    numbers = range(len(rows))
    columns = {name: [row[name] for row in rows] for name in names}
    # A pool also remembers which of its columns held dates, and which were blank.
    columns |= {"day": [datetime.date(2024, 1, 1 + i) for i in numbers], "note": [None] * len(rows)}
    grouped = {
        "label": [i % 3 for i in numbers],
        "weight": [1.0 + i // 4 for i in numbers],
        "baseline": [[i / 8] for i in numbers],
        "group_id": [f"query {i // 4}" for i in numbers],
    }
    tables = {
        "columns": (columns, grouped),
        "rows": (cells, {"label": ["no", "yes"] * (len(rows) // 2), "feature_names": names}),
        "dicts": (rows, {}),
        "array": (np.array(cells, object), {name: np.array(x) for name, x in grouped.items()}),
    }
    pools = {
        name: (Pool(table, cat_features=[names.index("colour")], **arguments), arguments)
        for name, (table, arguments) in tables.items()
    }
    with (folder / "pools.pickle").open("xb") as file:
        PortablePickler(file, protocol=4).dump(pools)


def main():
    folder = Path(__file__).with_name(sys.argv[1])
    folder.mkdir()
    rows = json.loads(mixed_table(12, seed=2)[0].to_json(orient="records"))
    models, encoder = fit_each_kind()
    expected = {}
    for name, model in models.items():
        model.save_model(folder / f"{name}.tbm")
        expected[name] = {
            "estimator": type(model).__name__,
            "raw": model.predict(rows, "RawFormulaVal").tolist(),
            "predictions": model.predict(rows).tolist(),
            "parameters": repr(sorted(model.get_all_params().items())),
            "history": model.evals_result_,
        }
    on_dask = DaskCatBoostClassifier(**SMALL).load_model(folder / "binary.tbm")
    pickled = [models["binary"], models["calibrated"].model_, models["YetiRank"], on_dask, encoder]
    (folder / "objects.pickle").write_bytes(pickle.dumps(pickled, protocol=4))
    store_pools(folder, rows)
    record = {
        "rows": rows,
        "models": expected,
        "intervals": models["calibrated"].predict_interval(rows, 0.5).tolist(),
        "encoded": np.asarray(encoder.transform(pd.DataFrame(rows)[["city", "shop"]])).tolist(),
    }
    (folder / "expected.json").write_text(json.dumps(record) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
