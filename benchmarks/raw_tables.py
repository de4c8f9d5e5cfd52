"""Tables with dates and free text, as they come: the results in docs/raw-tables.md."""

import argparse
import itertools
import json
import time
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from types import SimpleNamespace

import numpy as np
import pandas as pd
import tables
from libraries import LIBRARIES
from measure import held_out_loss, quickest, seconds_and_memory

from tabbyboost import CatBoostRegressor

GREATEST_RATIO = 15


def prepare_for_catboost(frame: pd.DataFrame, entry: dict) -> pd.DataFrame:
    """Replace dates by the features that tabbyboost derives, and fill the gaps in text."""
    dates = {name: pd.to_datetime(frame[name]) for name in entry["date_columns"]}
    frame = frame.drop(columns=list(dates))
    texts = frame.select_dtypes(exclude=["number", "bool"])
    made = {name: column.astype(object).fillna("").map(str) for name, column in texts.items()}
    for name, column in dates.items():
        made[name] = (column - column.min()).dt.total_seconds()
        made[f"{name} time"] = (column - column.dt.normalize()).dt.total_seconds()
        for part in ("month", "day", "day_of_week", "day_of_year"):
            made[f"{name} {part}"] = getattr(column.dt, part)
    for first, second in itertools.combinations(dates, 2):
        made[f"{first} to {second}"] = made[second] - made[first]
    return frame.assign(**made)


def time_catboost(table: tables.Table, entry: dict, ours: float) -> str:
    """Return the time of CatBoost's default fit over ours. It is stopped if that is very long."""
    train, texts = prepare_for_catboost(table.train, entry), entry["text_columns"]
    categories = [x for x in train.select_dtypes(exclude=["number", "bool"]) if x not in texts]
    model, start = LIBRARIES["catboost"](table, {}, 2).estimator, time.perf_counter()

    def ratio() -> float:
        return (time.perf_counter() - start) / ours

    stopper = SimpleNamespace(after_iteration=lambda _: ratio() < GREATEST_RATIO)
    model.fit(
        train, table.train_target, cat_features=categories, text_features=texts, callbacks=[stopper]
    )
    if ratio() < GREATEST_RATIO:
        return f"{ratio():.1f}×"
    return f"stopped at {ratio():.0f}×, after {model.tree_count_} of 1,000 trees"


def compare(folder: Path, timed: list[str], effort: str | None) -> None:
    """Print the default fit's loss against the recorded ones, and against a CatBoost run now."""
    reference = json.loads((folder / "reference.json").read_text(encoding="utf-8"))
    ratios: dict[str, list[float]] = {"prepared": [], "catboost": []}
    print("| table | loss | against hand-made features | against CatBoost | fit, s | CatBoost's |")
    print("|---" * 6 + "|")
    for name, entry in tables.read_index(folder).items():
        table = tables.load(name, folder)
        model = LIBRARIES["tabbyboost"](table, {"effort": effort}, 2).estimator
        seconds = quickest(partial(model.fit, table.train, table.train_target), 0)
        predict = model.predict if table.task == "regression" else model.predict_proba
        loss, changes = held_out_loss(table, predict(table.test)), []
        for rival, own in ratios.items():
            if rival in reference[name]:
                own.append(loss / reference[name][rival]["loss"])
            changes.append(f"{own[-1] - 1:+.1%}" if rival in reference[name] else "")
        peer = time_catboost(table, entry, seconds) if name in timed else ""
        print(
            f"| {name} | {loss:.5g} | {' | '.join(changes)} | {seconds:.1f} | {peer} |", flush=True
        )
    print({rival: f"{geometric_mean(own) - 1:+.2%}" for rival, own in ratios.items()})


def generate_texts(rows: int) -> tuple[list[str], np.ndarray]:
    """Return texts of 50 words with Zipf's frequencies, and targets that depend on the words."""
    rng = np.random.default_rng(0)
    words, effects = np.array([f"w{i:x}" for i in range(100_000)], object), rng.normal(size=100_000)
    chosen = (100_000 ** rng.random((rows, 50))).astype(np.int32) - 1
    return [" ".join(words[row]) for row in chosen], effects[chosen].sum(axis=1)


def time_one_row() -> None:
    """Print the microseconds of predict_one, for a row with one column of each kind."""
    texts, y = generate_texts(20_000)
    dates = pd.Timestamp("2020") + pd.to_timedelta(np.argsort(np.argsort(y)), "h")
    y = y + dates.hour / 4 + dates.day_of_week + dates.day / 4
    columns = {
        "number": dates.asi8.astype(float).tolist(),
        "datetime": dates.to_pydatetime().tolist(),
        "Timestamp": list(dates),
        "zoned Timestamp": list(dates.tz_localize("UTC").tz_convert("Europe/Oslo")),
        "ISO text": list(dates.strftime("%FT%T")),
        "50 words": texts,
    }
    for kind, values in columns.items():
        model = CatBoostRegressor(300).fit({"x": values}, y).model_
        rows = [[value] for value in values[:2000]]
        seconds = quickest(lambda model=model, rows=rows: list(map(model.predict_one, rows)))
        print(f"One row, {kind}: {1e6 * seconds / len(rows):.2f} µs", flush=True)


def main() -> None:
    """Run the command."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="tables, and their reference.json")
    parser.add_argument("--timed", nargs="*", default=[], help="tables on which to run CatBoost")
    parser.add_argument("--effort", choices=("fast", "best"))
    arguments = parser.parse_args()
    if arguments.data:
        compare(arguments.data, arguments.timed, arguments.effort)
        return
    time_one_row()
    texts, y = generate_texts(1_000_000)
    seconds, memory = seconds_and_memory(partial(CatBoostRegressor(100).fit, {"x": texts}, y))
    print(f"A million texts, 100 trees: {seconds:.1f} s and {memory:.0f} MB above the input")


if __name__ == "__main__":
    main()
