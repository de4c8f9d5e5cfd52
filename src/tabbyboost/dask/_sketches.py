"""Summaries of columns that merge, from which the borders and levels of a whole table follow."""

import functools
import itertools
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from tabbyboost import _core
from tabbyboost._input.labels import LabelledTable
from tabbyboost._input.schema import Schema
from tabbyboost._input.targets import Floats

_POINTS_PER_BORDER = 32
_LEAST_POINTS = 4096
_POINTS_PER_LIGHT_POINT = 8  # A few points go by rank, so that a heavy value cannot take them all.


class NumberSummary(NamedTuple):
    """Distinct ascending values less `origin`, and the weight that each stands for."""

    origin: float
    values: Floats
    weights: Floats
    unit: float
    """The heaviest row's weight, which `weights` count in, so that equal weights are as none."""
    extremes: Floats
    """The outermost values of all the rows, among which sentinels are looked for."""


class LevelSummary(NamedTuple):
    """Categories in order of first appearance."""

    texts: list[str]
    are_numbers: bool
    has_missing: bool


Sketch = NumberSummary | LevelSummary
"""One feature of some partitions."""


def sketch_columns(
    features: Sequence[_core.Feature], data: LabelledTable, border_count: int, partitions: int
) -> list[Sketch]:
    """Summarise one of so many partitions, whose weights are those that borders follow."""
    rows, most = data.count_present(), _core.border_sample_size(border_count)
    size = min(max(2 * most // partitions, most // 8, rows // 32), most, rows)
    features, samples = _core.sample_columns(data.table, data.weights, features, border_count, size)
    unit = 1.0 if data.weights is None else float(data.weights.max())
    return [
        LevelSummary(feature.levels, feature.levels_are_numbers, feature.had_missing)
        if feature.is_categorical
        else _compress(NumberSummary(feature.origin, values, weights, unit, extremes), border_count)
        for feature, (values, weights, extremes) in zip(features, samples, strict=True)
    ]


def merge_column_sketches(sketches: Sequence[Sketch], border_count: int) -> Sketch:
    """Summarise one column of all these partitions."""
    if levels := [x for x in sketches if isinstance(x, LevelSummary)]:
        texts = list(dict.fromkeys(itertools.chain.from_iterable(x.texts for x in levels)))
        are_numbers = bool(texts) and all(x.are_numbers for x in levels if x.texts)
        return LevelSummary(texts, are_numbers, any(x.has_missing for x in levels))
    numbers = [x for x in sketches if isinstance(x, NumberSummary) and len(x.values)]
    return _compress(_join(numbers), border_count) if numbers else sketches[0]


def _join(parts: Sequence[NumberSummary]) -> NumberSummary:
    origin, unit = max(parts, key=lambda x: x.weights.sum()).origin, max(x.unit for x in parts)
    values = np.concatenate([x.values + (x.origin - origin) for x in parts])
    weights = np.concatenate([x.weights * (x.unit / unit) for x in parts])
    extremes = np.sort(np.concatenate([x.extremes + (x.origin - origin) for x in parts]))
    order = values.argsort(kind="stable")
    return NumberSummary(origin, values[order], weights[order], unit, _core.extremes_of(extremes))


def _compress(summary: NumberSummary, border_count: int) -> NumberSummary:
    """Join equal values and, if many remain, keep those at evenly spaced quantiles."""
    values = summary.values
    if len(values) == 0:
        return summary
    firsts = np.flatnonzero(np.append(True, values[1:] != values[:-1]))
    values, weights = values[firsts], np.add.reduceat(summary.weights, firsts)
    points = max(_POINTS_PER_BORDER * border_count, _LEAST_POINTS)
    if len(values) > points:
        totals = weights.cumsum()
        kept = np.union1d(
            totals.searchsorted((np.arange(points) + 0.5) * (totals[-1] / points)),
            np.linspace(0, len(values) - 1, points // _POINTS_PER_LIGHT_POINT, dtype=int),
        )
        # Each value that is dropped gives its weight to the nearest one that is kept.
        firsts = np.append(0, (kept[:-1] + kept[1:]) // 2 + 1)
        values, weights = values[kept], np.add.reduceat(weights, firsts)
    return summary._replace(values=values, weights=weights)


class Layout:
    """How every worker bins rows. It travels as sketches, from which each derives the same."""

    def __init__(
        self, schema: Schema, sketches: Sequence[Sketch], parameters: Mapping[str, Any]
    ) -> None:
        self._schema, self._sketches = schema, sketches
        self._parameters = {
            x: parameters[x] for x in ("border_count", "one_hot_max_size", "date_parts")
        }

    def __reduce__(self) -> tuple[Any, ...]:
        return Layout, (self._schema, self._sketches, self._parameters)

    @functools.cached_property
    def empty_table(self) -> _core.BinnedRows:
        """A binned table with no rows."""
        border_count, one_hot_max_size, has_date_parts = self._parameters.values()
        features, samples = self._schema.features(has_date_parts=has_date_parts), []
        for feature, summary in zip(features, self._sketches, strict=True):
            if isinstance(summary, LevelSummary):
                feature.levels, feature.levels_are_numbers, feature.had_missing = summary
                samples.append((np.empty(0), np.empty(0), np.empty(0)))
            else:
                feature.origin = summary.origin
                samples.append((summary.values, summary.weights, summary.extremes))
        return _core.lay_out(features, samples, border_count, one_hot_max_size)
