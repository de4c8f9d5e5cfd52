"""Generated families of tables on which default settings are easily fooled.

Each function takes a NumPy generator and returns a case. Its test rows are what the model would
meet in use: new customers, later times, or rows with no wild target.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

TEST_ROWS = 8000

Rng = np.random.Generator


@dataclass
class Case:
    """Training and test rows, and the loss that is both fitted and measured."""

    loss: str
    train: pd.DataFrame
    train_target: np.ndarray
    test: pd.DataFrame
    test_target: np.ndarray
    parameters: dict[str, Any] = field(default_factory=dict)
    """For tabbyboost alone."""
    group_size: int = 0
    """The consecutive rows in each query of a ranking."""


def _sigmoid(scores: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-scores))


def _table(rng: Rng, rows: int, columns: int = 8, shops: int = 0) -> tuple[pd.DataFrame, Any]:
    """Return independent rows, and their signal. The shops' effects are the same in every call."""
    numbers = rng.normal(size=(rows, columns))
    signal = numbers[:, 0] + 0.7 * numbers[:, 1] * numbers[:, 2] - 0.5 * abs(numbers[:, 3]) + 0.4
    frame = pd.DataFrame(numbers).add_prefix("x")
    if shops:
        shop = rng.integers(shops, size=rows)
        frame["shop"], signal = [f"s{x}" for x in shop], signal + 0.7 * np.sin(shop * 12.9898)
    return frame, signal


def _targets(rng: Rng, signal: np.ndarray, loss: str) -> np.ndarray:
    """Draw targets of the kind that a loss is meant for."""
    name, rows = loss.partition(":")[0], len(signal)
    if name == "Logloss":
        return (rng.random(rows) < _sigmoid(signal)).astype(int)
    if name == "CrossEntropy":
        return rng.binomial(5, _sigmoid(signal)) / 5
    if name in ("MultiClass", "MultiClassOneVsAll"):
        return np.digitize(signal + rng.logistic(size=rows), [-1.5, 0, 1.5])
    if name == "MultiLogloss":
        return (np.c_[signal, -signal, abs(signal) - 1] > rng.logistic(size=(rows, 3))).astype(int)
    if name == "MultiRMSE":
        return np.c_[signal, abs(signal)] + rng.normal(size=(rows, 2))
    if name in ("Poisson", "Tweedie"):
        counts = rng.poisson(0.3 * np.exp(0.6 * signal))
        return counts if name == "Poisson" else rng.gamma(2 * counts + 1e-12, 2.5) * (counts > 0)
    if name == "MAPE":
        return 50 * np.exp(0.4 * (signal + rng.normal(size=rows)))
    if name in ("YetiRank", "LambdaMart", "PairLogit", "QueryRMSE"):
        return np.digitize(signal + rng.normal(size=rows), [1, 2, 3])
    return signal + rng.normal(size=rows) * (0.4 + 0.6 * _sigmoid(signal))


def independent(rng: Rng, loss: str, rows: int, columns: int = 8, shops: int = 0) -> Case:
    """Rows that have nothing to do with each other."""
    X, signal = _table(rng, rows + TEST_ROWS, columns, shops)
    y = _targets(rng, signal, loss)
    return Case(loss, X[:rows], y[:rows], X[rows:], y[rows:])


def _with_training_rows(case: Case, rows: np.ndarray) -> Case:
    case.train, case.train_target = case.train.iloc[rows].copy(), case.train_target[rows]
    return case


def panel(rng: Rng, loss: str, is_sorted: bool, has_id: bool = False) -> Case:
    """Ten snapshots of each customer, with fixed traits and changing measurements."""
    customers, snapshots = 400, 10
    traits, signal = _table(rng, customers + TEST_ROWS // snapshots, columns=5)
    customer = np.repeat(np.arange(len(traits)), snapshots)
    changing = rng.normal(size=(len(customer), 3))
    X = traits.iloc[customer].assign(**{f"now{x}": changing[:, x] for x in range(3)})
    if has_id:
        X["customer"] = [f"c{x}" for x in customer]
    own_effect = rng.normal(0, 3 if loss == "Logloss" else 1, len(traits))
    y = _targets(rng, (1.5 * signal + own_effect)[customer] + 0.5 * changing[:, 0], loss)
    rows = customers * snapshots
    case = Case(loss, X[:rows], y[:rows], X[rows:], y[rows:])
    return case if is_sorted else _with_training_rows(case, rng.permutation(rows))


def visits(rng: Rng) -> Case:
    """Shuffled visits of patients, who are known only by an exact age and a few flags."""
    patients = 300 + TEST_ROWS // 6
    patient = np.repeat(np.arange(patients), rng.integers(2, 11, patients))
    illness, age = rng.normal(size=patients), rng.uniform(30, 80, patients)
    tests = 0.6 * illness[patient, None] + rng.normal(size=(len(patient), 9))
    X = pd.DataFrame(tests).add_prefix("test").assign(age=age[patient])
    X = X.assign(**{name: rng.integers(2, size=patients)[patient] for name in ("sex", "drug")})
    y = (1.5 * illness + (age - 55) / 25 > rng.logistic(size=patients)).astype(int)[patient]
    is_old = patient < 300
    case = Case("Logloss", X[is_old], y[is_old], X[~is_old], y[~is_old])
    return _with_training_rows(case, rng.permutation(is_old.sum()))


def bootstrap(rng: Rng, loss: str, shops: int = 0) -> Case:
    """Draws with replacement from a table a quarter of the size."""
    case = independent(rng, loss, 1200, shops=shops)
    return _with_training_rows(case, rng.integers(1200, size=4800))


def oversampled(rng: Rng) -> Case:
    """Copy the rows of a class until it is as common as it is in use."""
    case = independent(rng, "Logloss", 4000)
    positive, negative = (np.flatnonzero(case.train_target == label) for label in (1, 0))
    rows = np.r_[negative, rng.choice(positive[:200], len(positive))]
    return _with_training_rows(case, rng.permutation(rows))


def near_copies(rng: Rng, loss: str, copies: int, jitter: float) -> Case:
    """Shuffled copies of each row, with a little noise on the features."""
    rows = 4500 // copies
    case = _with_training_rows(independent(rng, loss, rows), rng.permutation(rows * copies) % rows)
    case.train += rng.normal(0, jitter, case.train.shape)
    return case


def drifting(rng: Rng, loss: str, skill: float) -> Case:
    """Random walks, and a target that sums the next 20 steps. `skill` is what can be learned."""
    rows, window = 2400, 20
    X = pd.DataFrame(rng.normal(size=(rows + TEST_ROWS, 6)).cumsum(axis=0)).add_prefix("walk")
    ahead = np.convolve(rng.normal(size=len(X) + window - 1), np.ones(window), "valid")
    X["hint"] = rng.normal(size=len(X))
    y = ahead / np.sqrt(window) + skill * X["hint"].to_numpy()
    y = (y > 0).astype(int) if loss == "Logloss" else y
    return Case(loss, X[:rows], y[:rows], X[rows + window :], y[rows + window :])


def catalogue(rng: Rng, items: int, has_price: bool, validation: str | None = None) -> Case:
    """Draws from a list of items, each with its own label, where new rows are those items again."""
    entries = pd.DataFrame({"item": [f"i{x}" for x in range(items)]})
    entries["extra"] = rng.random(items) if has_price else [f"r{x % 8}" for x in range(items)]
    labels, drawn = rng.integers(2, size=items), rng.integers(items, size=3000)
    again = rng.choice(drawn, TEST_ROWS)
    train, test = (labels[rows] ^ (rng.random(len(rows)) < 0.02) for rows in (drawn, again))
    parameters = {"validation": validation} if validation else {}
    return Case("Logloss", entries.iloc[drawn], train, entries.iloc[again], test, parameters)


def frequent_row(rng: Rng) -> Case:
    """Half the rows are idle customers, who are all zeros and seldom positive."""
    case = independent(rng, "Logloss", 1500, columns=6)
    for X, y in ((case.train, case.train_target), (case.test, case.test_target)):
        is_idle = rng.random(len(X)) < 0.5
        X.loc[:, :], y[is_idle] = np.exp(X) * ~is_idle[:, None], rng.random(is_idle.sum()) < 0.015
    return case


def wild_targets(rng: Rng, loss: str) -> Case:
    """Five training targets are sentinels."""
    case = independent(rng, loss, 4000, shops=40)
    case.train_target[:5] = 999_999
    return case


def wild_features(rng: Rng) -> Case:
    """One cell in 500 is a sentinel, which also marks a greater target."""
    case = independent(rng, "RMSE", 4000)
    for X, y in ((case.train, case.train_target), (case.test, case.test_target)):
        is_wild = rng.random(X.shape) < 0.002
        X.loc[:, :] = X.mask(is_wild, -99_999)
        y += 5 * is_wild[:, 5]
    return case


def ranking(rng: Rng, loss: str) -> Case:
    """Draw a hundred queries of 40 rows."""
    case = independent(rng, loss, 4000)
    case.group_size = 40
    return case


ROW_LOSSES = (
    *("RMSE", "MAE", "MAPE", "Quantile:alpha=0.9", "MultiQuantile:alpha=0.1,0.5,0.9"),
    *("Expectile:alpha=0.8", "Huber:delta=1", "LogCosh", "Poisson", "Tweedie:variance_power=1.5"),
    *("MultiRMSE", "RMSEWithUncertainty", "Logloss", "CrossEntropy", "MultiClass"),
    *("MultiClassOneVsAll", "MultiLogloss"),
)
FAMILIES: dict[str, tuple[Any, ...]] = {
    "panel, sorted": (panel, "Logloss", True),
    "panel, shuffled": (panel, "Logloss", False),
    "panel, shuffled, regression": (panel, "RMSE", False),
    "panel, shuffled, with an id": (panel, "Logloss", False, True),
    "visits, shuffled": (visits,),
    "bootstrap": (bootstrap, "Logloss"),
    "bootstrap, with categories": (bootstrap, "Logloss", 300),
    "bootstrap, regression": (bootstrap, "RMSE", 40),
    "oversampled class": (oversampled,),
    "3 near copies": (near_copies, "Logloss", 3, 0.01),
    "9 near copies, 4 classes": (near_copies, "MultiClass", 9, 0.1),
    "drifting, no signal": (drifting, "Logloss", 0),
    "drifting, regression": (drifting, "RMSE", 0.5),
    "catalogue of 60": (catalogue, 60, False),
    "catalogue of 600": (catalogue, 600, False, "random"),
    "catalogue of 1,000, with a price": (catalogue, 1000, True, "random"),
    "frequent row": (frequent_row,),
    "wild targets, MAE": (wild_targets, "MAE"),
    "wild targets, Quantile": (wild_targets, "Quantile:alpha=0.9"),
    "wild targets, Huber": (wild_targets, "Huber:delta=1"),
    "wild features": (wild_features,),
    "15 rows": (independent, "Logloss", 15),
    "25 rows, regression": (independent, "RMSE", 25),
    "60 rows": (independent, "Logloss", 60),
    "60 rows, 4 classes": (independent, "MultiClass", 60),
    "80 × 500": (independent, "Logloss", 80, 500),
    "80 × 500, regression": (independent, "RMSE", 80, 500),
    **{loss.partition(":")[0]: (independent, loss, 2000, 8, 40) for loss in ROW_LOSSES},
    **{loss: (ranking, loss) for loss in ("YetiRank", "LambdaMart", "PairLogit", "QueryRMSE")},
}


def make_case(family: str, seed: int) -> Case:
    """Generate one table of a family."""
    make, *arguments = FAMILIES[family]
    return make(np.random.default_rng(seed), *arguments)
