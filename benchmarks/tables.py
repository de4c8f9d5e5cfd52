"""Benchmark tables: Parquet files in a folder, or generated from a short description."""

import json
import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

TASKS = ("binary", "multiclass", "regression")
GENERATED = re.compile(
    r"(?P<task>binary|regression|classes(?P<classes>\d+)):(?P<rows>\d+)x(?P<numeric>\d+)"
    r"(\+(?P<categorical>\d+)x(?P<levels>\d+))?"
)
MAX_GENERATED_TEST_ROWS = 100_000

Features = pd.DataFrame | np.ndarray


@dataclass
class Table:
    """A fixed split of one table."""

    task: str
    train: Features
    train_target: np.ndarray
    test: Features
    test_target: np.ndarray

    @property
    def categorical(self) -> list[str]:
        """Names of the categorical columns."""
        if isinstance(self.train, np.ndarray):
            return []
        return list(self.train.select_dtypes("category"))


def read_index(folder: Path) -> dict[str, dict]:
    """Describe the folder's binary, multiclass and regression tables."""
    index = json.loads((folder / "index.json").read_text(encoding="utf-8"))
    return {name: entry for name, entry in index.items() if entry["task"] in TASKS}


def load(name: str, folder: Path | None, inner_split: int | None = None) -> Table:
    """Read or generate a table.

    With ``inner_split``, a seed, a fifth of the training rows stands in for the test rows. A name
    that ends in @N keeps a random N of the training rows.
    """
    name, _, size = name.partition("@")
    if size:
        table = load(name, folder, inner_split)
        kept = np.random.default_rng(0).permutation(len(table.train))[: int(size)]
        return replace(table, train=table.train.iloc[kept], train_target=table.train_target[kept])
    if match := GENERATED.fullmatch(name):
        return _generate(match)
    if folder is None:
        raise ValueError(f"{name!r} describes no generated table, and there is no --data folder")
    frame = pd.read_parquet(folder / f"{name}.parquet")
    task = json.loads((folder / "index.json").read_text(encoding="utf-8"))[name]["task"]
    is_test = frame.pop("is_test").to_numpy()
    if inner_split is not None:
        frame = frame[~is_test]
        units = pd.factorize(frame["group"])[0] if task == "ranking" else np.arange(len(frame))
        is_test = np.random.default_rng(inner_split).random(len(frame))[units] < 0.2
    target = frame.pop("target").to_numpy()
    if task in ("binary", "multiclass"):
        target = np.unique(target, return_inverse=True)[1]
    return Table(task, frame[~is_test], target[~is_test], frame[is_test], target[is_test])


def _generate(spec: re.Match[str]) -> Table:
    train_rows = int(spec["rows"])
    rows = train_rows + min(max(train_rows // 4, 5000), MAX_GENERATED_TEST_ROWS)
    outputs = int(spec["classes"] or 1)
    rng = np.random.default_rng(0)
    numbers = rng.standard_normal((rows, int(spec["numeric"])), dtype=np.float32)
    informative = min(numbers.shape[1], 20)
    signal = numbers[:, :informative] @ rng.normal(0, 0.4, (informative, outputs))
    for first in range(0, informative - 1, 3):
        interaction = np.sin(2 * numbers[:, first]) * numbers[:, first + 1]
        signal += interaction[:, None] * rng.normal(0, 1, outputs)

    features: Features = numbers
    if spec["categorical"]:
        features = pd.DataFrame(numbers).add_prefix("x")
        sizes = np.geomspace(int(spec["levels"]), 10, int(spec["categorical"])).round()
        for column, levels in enumerate(sizes.astype(int)):
            # Squaring skews the level frequencies, as in real id columns.
            codes = (levels * rng.random(rows) ** 2).astype(np.int32)
            signal += rng.normal(0, 0.5, (levels, outputs))[codes]
            names = [f"v{level}" for level in range(levels)]
            features[f"c{column}"] = pd.Categorical.from_codes(codes, names)

    if spec["task"] == "regression":
        task, target = "regression", signal[:, 0] + rng.standard_normal(rows)
    elif spec["task"] == "binary":
        task, target = "binary", (signal[:, 0] + rng.logistic(size=rows) > 0).astype(np.int64)
    else:
        task, target = "multiclass", (signal + rng.gumbel(size=signal.shape)).argmax(axis=1)
    train, test = slice(train_rows), slice(train_rows, None)
    return Table(task, features[train], target[train], features[test], target[test])
