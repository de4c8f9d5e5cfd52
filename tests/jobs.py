"""A table for each loss."""

import numpy as np
from tables import mixed_table

from tabbyboost import CatBoostClassifier, CatBoostRanker, CatBoostRegressor, Pool

REGRESSIONS = [
    "MAE",
    "MAPE",
    "Quantile:alpha=0.9",
    "MultiQuantile:alpha=0.1,0.5,0.9",
    "Expectile:alpha=0.2",
    "Huber:delta=0.7",
    "LogCosh",
    "Poisson",
    "Tweedie:variance_power=1.5",
    "MultiRMSE",
    "RMSEWithUncertainty",
]
CLASSIFICATIONS = ["CrossEntropy", "MultiClassOneVsAll", "MultiLogloss"]
RANKINGS = ["YetiRank", "LambdaMart", "PairLogit", "QueryRMSE"]
LOSSES = REGRESSIONS + CLASSIFICATIONS + RANKINGS


def labelled(loss, rows, seed=0):
    """Return the frame, the targets, and the arguments of a pool."""
    X, signal = mixed_table(rows, "regression", seed)
    rng = np.random.default_rng(seed + 100)
    both = np.column_stack([signal, X.age / 20 - 2 - signal / 2])
    targets = {
        "MAPE": 5 * np.exp(signal / 2),
        "Poisson": rng.poisson(np.exp(signal / 2)),
        "Tweedie": rng.poisson(np.exp(signal / 2)) * rng.gamma(5, 20, rows),
        "MultiRMSE": both,
        "CrossEntropy": 1 / (1 + np.exp(-signal)),
        "MultiClassOneVsAll": np.digitize(signal, [-1, 1]),
        "MultiLogloss": (both > 0).astype(int),
        **dict.fromkeys(RANKINGS, np.digitize(signal, [0.5, 2])),
    }
    groups = rng.integers(rows // 12, size=rows)
    if loss in RANKINGS:
        return X, targets[loss], {"group_id": groups, "weight": 1.0 + groups % 3}
    return X, targets.get(loss.partition(":")[0], signal), {"weight": rng.uniform(0.5, 2, rows)}


def pool(loss, rows, seed=0):
    X, y, arguments = labelled(loss, rows, seed)
    return Pool(X, y, **arguments)


def estimator(loss, **parameters):
    kind = CatBoostClassifier if loss in CLASSIFICATIONS else CatBoostRegressor
    return (CatBoostRanker if loss in RANKINGS else kind)(loss_function=loss, **parameters)
