"""Generated tables and small helpers for the tests."""

import numpy as np
import pandas as pd

from tabbyboost import CatBoostClassifier, CatBoostRegressor

TASKS = ("regression", "binary", "multiclass")
NO_RANDOMNESS = {"bootstrap_type": "No", "random_strength": 0, "border_step": 1}


def mixed_table(rows, task="binary", seed=0):
    """Numbers with missing values, and categories of few and many levels that matter in pairs."""
    rng = np.random.default_rng(seed)
    effects = np.random.default_rng(1234)
    size, age = rng.normal(size=rows), rng.uniform(0, 90, rows).round()
    city, shop, flag = rng.integers(12, size=rows), rng.integers(300, size=rows), rng.random(rows)
    colour = rng.integers(15, size=rows)
    signal = (
        size
        + np.sin(age / 15)
        + effects.normal(size=300)[shop] * 0.7
        + effects.normal(size=(12, 15))[city, colour]
        + (flag > 0.5) * effects.normal(size=12)[city]
    )
    frame = pd.DataFrame(
        {
            "size": np.where(rng.random(rows) < 0.1, np.nan, size),
            "age": age,
            "city": pd.Series(city).map("city {}".format).where(rng.random(rows) > 0.05),
            "shop": pd.Series(shop).map("shop {}".format),
            "colour": pd.Categorical(colour),
            "flag": np.where(flag > 0.5, "yes", "no"),
        }
    )
    noisy = signal + rng.normal(size=rows) * 0.5
    if task == "regression":
        return frame, noisy
    return frame, np.digitize(noisy, [0] if task == "binary" else [-1, 0.2, 1.2])


def integer_table():
    X = np.random.default_rng(0).integers(20, size=(300, 3))
    return X, (X[:, 0] + X[:, 1] > 19).astype(int)


def estimator(task, **parameters):
    kind = CatBoostRegressor if task == "regression" else CatBoostClassifier
    return kind(**parameters)


def fit_regressor(X, y, **parameters):
    return CatBoostRegressor(**{"iterations": 25, **parameters}).fit(X, y)


def memorise(X, y, **parameters):
    return fit_regressor(X, y, iterations=200, learning_rate=0.5, **parameters)


def raw(model, X):
    return model.model_.predict_raw(X)


def loss(model, X, y, weights=None):
    if isinstance(model, CatBoostRegressor):
        return np.sqrt(np.average((model.predict(X) - y) ** 2, weights=weights))
    probabilities = model.predict_proba(X)[np.arange(len(y)), np.searchsorted(model.classes_, y)]
    return -np.average(np.log(probabilities), weights=weights)
