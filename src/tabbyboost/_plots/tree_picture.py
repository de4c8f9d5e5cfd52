"""A picture of one oblivious tree: its questions, and a column for each leaf."""

import math
import textwrap
from typing import Any

import numpy as np

from tabbyboost import _core
from tabbyboost._inspection.cells import MISSING, show
from tabbyboost._model.predictor import Predictor
from tabbyboost._plots.canvas import FAINT, LOWERS, NEUTRAL, RAISES, axes_or_new, literal, shorten

_MOST_LEAVES = 64
_MOST_EXAMPLES = 3
_LINE = 58


def draw_tree(model: Predictor, index: int, output: int, title: str, ax: Any) -> Any:
    """Draw the leaves that hold the most training weight, with their values as bars."""
    parts = model.evaluator.parts
    depths, outputs = parts.depths.astype(int), len(parts.bias)
    first_leaf, leaves = (1 << depths[:index]).sum(), 1 << depths[index]
    splits = parts.splits[depths[:index].sum() :][: depths[index]]
    values = parts.leaf_values[first_leaf * outputs + output * leaves :][:leaves].astype(float)
    weights = parts.leaf_weights[first_leaf:][:leaves]
    heaviest = np.argsort(-weights, kind="stable")[
        : min(_MOST_LEAVES, np.count_nonzero(weights) or 1)
    ]
    answers = np.array(
        sorted([leaf >> bit & 1 for bit in range(len(splits))] for leaf in heaviest), int
    )
    shown = values[answers @ (1 << np.arange(len(splits)))] * parts.scale
    questions = [_question(split, parts, model) for split in splits]
    heights = [0.4 + 0.6 * len(lines) for lines in questions]
    tops, columns = np.cumsum([0, *heights]), np.arange(len(shown))

    ax = axes_or_new(ax, 2.6 + 0.3 * tops[-1], 11)
    for bit, height in enumerate(heights):
        colours = np.where(answers[:, bit], NEUTRAL, FAINT)
        ax.bar(columns, height - 0.15, 0.9, tops[bit], color=colours)
    reach, zero = np.abs(shown).max() or 1, tops[-1] + 3.4
    ax.bar(columns, -3 * shown / reach, 0.9, zero, color=np.where(shown > 0, RAISES, LOWERS))
    ax.axhline(zero, color=NEUTRAL, linewidth=0.6)
    labels = [*map("\n".join, questions), f"{reach:+.3g}", "leaf value", f"{-reach:+.3g}"]
    places = [*(tops[:-1] + tops[1:]) / 2, zero - 3, zero, zero + 3]
    ax.set_yticks(places, labels, fontsize="small", **literal())
    ax.set(xticks=[], xlim=(-0.6, len(shown) - 0.4), ylim=(zero + 3.2, 0), frame_on=False)
    some = f" These are the {len(shown)} of {len(weights)} leaves with the most rows."
    ax.set_xlabel("Dark is yes." + some * (len(shown) < len(weights)))
    ax.set_title(title, loc="left", **literal())
    return ax


def _question(split: _core.Split, parts: _core.ModelParts, model: Predictor) -> list[str]:
    if split.kind != _core.SplitKind.STATISTIC:
        return [_condition(split, parts.features, 36)]
    table, features = parts.tables[split.source], parts.features
    statistic = table.statistics[split.statistic]
    members = [shorten(features[x].name, 26) for x in table.features]
    members += [f"[{_condition(x, features, 20)}]" for x in table.conditions]
    what = {
        _core.StatisticKind.COUNT: "row count",
        _core.StatisticKind.TARGET_MEAN: "mean target",
        _core.StatisticKind.IMPORTED: "statistic",
    }.get(statistic.kind) or f"share of {shorten(model.output_names()[statistic.target_class], 16)}"
    text = f"{what} by {' × '.join(members)} > {statistic.borders[split.value]:.3g}"
    lines = textwrap.wrap(text, _LINE, break_on_hyphens=False)
    if features[table.features[0]].is_hashed:
        return lines
    # Keys with the unseen bin are not stored, so only the other side's can be listed.
    is_right = statistic.unseen_bin <= split.value
    bins = table.bins.reshape(-1, len(table.statistics))[:, split.statistic]
    keys = table.keys[(bins > split.value) == is_right]
    examples = [
        _key(key, table, features)
        for key in keys[: _MOST_EXAMPLES // len(table.features) or 1].tolist()
    ]
    more = f" and {len(keys) - len(examples)} more" * (len(keys) > len(examples))
    return (
        [*lines, f"({'yes' if is_right else 'no'}: {shorten(', '.join(examples), 44)}{more})"]
        if examples
        else lines
    )


def _key(key: int, table: _core.CategoryTable, features: list[_core.Feature]) -> str:
    values = []
    for member in reversed(table.features):
        levels = [MISSING, *features[member].levels, "(other)"]
        key, level = divmod(key, len(levels))
        is_known = level < len(levels) - 1
        values.append(
            shorten(
                show(features[member].reading, levels[level]) if is_known else levels[level], 18
            )
        )
    return " × ".join(reversed(values))


def _condition(split: _core.Split, features: list[_core.Feature], limit: int) -> str:
    feature = features[split.source]
    name = shorten(feature.name, limit)
    if feature.is_hashed:
        hashed = feature.levels[split.value - 1] if feature.levels else split.value
        return f"{name} has the hash {hashed}"
    if split.kind == _core.SplitKind.ONE_HOT:
        level = show(feature.reading, [MISSING, *feature.levels][split.value])
        return f"{name} = {shorten(level, 20)}"
    if split.border == math.inf:
        return f"{name} is missing"
    or_missing = " or missing" * (split.missing_goes_right and feature.had_missing)
    return f"{name} > {show(feature.reading, split.border + feature.origin)}{or_missing}"
