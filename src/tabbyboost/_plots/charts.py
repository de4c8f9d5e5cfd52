"""Charts of importances, metrics, one row's explanation and partial dependence."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tabbyboost._input.columns import Array
from tabbyboost._model.metadata import History
from tabbyboost._plots.canvas import (
    LOWERS,
    NEUTRAL,
    RAISES,
    add_legend,
    axes_or_new,
    label_rows,
    literal,
    shorten,
)

_MOST_LINES = 10


def _greatest(values: Array, labels: Sequence[str], count: int) -> tuple[Array, list[str]]:
    """Keep the values that are largest in size, and add up the others."""
    order = np.argsort(-np.abs(values), kind="stable")
    if len(order) <= count + 1:
        return values[order], [labels[index] for index in order]
    shown, rest = order[:count], order[count:]
    names = [*(labels[index] for index in shown), f"{len(rest)} other columns"]
    return np.r_[values[shown], values[rest].sum()], names


def draw_importance(values: Array, names: Sequence[str], title: str, count: int, ax: Any) -> Any:
    """Draw a bar for each of the most important columns."""
    shown, labels = _greatest(values, list(map(shorten, names)), count)
    ax = axes_or_new(ax, 1 + 0.27 * len(shown))
    colours = [
        LOWERS if row < count or len(shown) == len(values) else NEUTRAL for row in range(len(shown))
    ]
    ax.bar_label(
        ax.barh(range(len(shown)), shown, color=colours), fmt="%.3g", padding=3, fontsize="small"
    )
    label_rows(ax, labels)
    ax.margins(x=0.12)
    ax.set_xlabel(title)
    return ax


def draw_learning_curve(
    history: History, metric: str, trees: int, period: int, best: int | None, ax: Any
) -> Any:
    """Draw one metric on each dataset, where `trees` have been built."""
    ax = axes_or_new(ax, 4)
    curves = {name: series[metric] for name, series in history.items() if metric in series}
    lines = []
    for values in curves.values():
        spaced = np.unique(np.r_[1 : trees + 1 : period, trees])
        sizes = np.arange(1, trees + 1) if len(values) == trees else spaced[: len(values)]
        lines += ax.plot(
            sizes if len(values) > 1 else [trees], values, marker="o" * (len(values) == 1)
        )
    if best is not None:
        lines.append(ax.axvline(best + 1, color=NEUTRAL, linestyle=":"))
    add_legend(ax, lines, [*curves, f"best: {(best or 0) + 1} trees"][: len(lines)])
    ax.set_xlabel("trees")
    ax.set_ylabel(shorten(metric), **literal())
    return ax


def draw_explanation(
    values: Array, names: Sequence[str], cells: Array, title: str, count: int, ax: Any
) -> Any:
    """Draw the way from the expected score to a row's. The last value is the expected one."""
    texts = [shorten(cell, 20) if isinstance(cell, str) else f"{cell:.6g}" for cell in cells]
    rows = [f"{shorten(name, 30)} = {text}" for name, text in zip(names, texts, strict=True)]
    steps, labels = _greatest(values[:-1], rows, count)
    ends = values[-1] + np.cumsum(steps[::-1])[::-1]
    ax = axes_or_new(ax, 1.5 + 0.3 * len(steps), 9)
    bars = ax.barh(
        range(len(steps)),
        steps,
        left=ends - steps,
        color=[RAISES if x > 0 else LOWERS for x in steps],
    )
    ax.bar_label(bars, [f"{step:+.3g}" for step in steps], padding=3, fontsize="small")
    lines = [
        ax.axvline(x, color=NEUTRAL, linewidth=0.8, linestyle=style, zorder=0)
        for x, style in ((values[-1], ":"), (ends[0], "-"))
    ]
    marks = [f"expected: {values[-1]:.5g}", f"this row: {ends[0]:.5g}"]
    add_legend(ax, lines, marks, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
    label_rows(ax, labels)
    ax.use_sticky_edges = False
    ax.margins(x=0.15)
    ax.set_xlabel(title, **literal())
    return ax


def draw_dependence(
    grid: Sequence[Any], means: Array, name: str, outputs: list[str], title: str, ax: Any
) -> Any:
    """Draw mean predictions, given by grid value and output. A grid of text is of categories."""
    shown = np.sort(np.argsort(-np.ptp(means, axis=0), kind="stable")[:_MOST_LINES])
    if isinstance(grid[0], str):
        order = np.argsort(-means[:, shown[0]], kind="stable")
        ax = axes_or_new(ax, 1.3 + 0.27 * len(grid))
        lines = ax.plot(means[order][:, shown], range(len(grid)), "o")
        label_rows(ax, [shorten(grid[index]) for index in order])
        ax.grid(axis="y", alpha=0.3)
        ax.set_title(shorten(name), loc="left", **literal())
        ax.set_xlabel(title, **literal())
    else:
        ax = axes_or_new(ax, 4)
        is_missing = np.isnan(grid)
        lines = ax.plot(np.compress(~is_missing, grid), means[~is_missing][:, shown], marker=".")
        for line, mean in zip(lines, means[is_missing][:, shown].ravel(), strict=False):
            ax.axhline(mean, color=line.get_color(), linestyle=":")
        note = "   (dotted: missing)" if is_missing.any() else ""
        ax.set_xlabel(shorten(name, 60) + note, **literal())
        ax.set_ylabel(title, **literal())
    if len(outputs) > 1:
        add_legend(
            ax, lines, [outputs[index] for index in shown], loc="upper left", bbox_to_anchor=(1, 1)
        )
    return ax
