"""Category tables in ONNX. Each node costs microseconds, so a few look up all the tables."""

import math
from typing import NamedTuple

import numpy as np

from tabbyboost import _core
from tabbyboost._input.columns import Array
from tabbyboost._model.export.onnx_graph import Graph

_KEY_SPACE = 2**64


class Digit(NamedTuple):
    """One part of a key: its column in the matrix of digits, and how many values it has."""

    place: int
    radix: int


type _Keyed = tuple[_core.CategoryTable, list[Digit]]


def look_up(graph: Graph, digits: str, tables: list[_Keyed]) -> list[str]:
    """Return matrices that, side by side, hold the bin of each statistic of each table."""
    # Tables share a dictionary as long as their keys, laid end to end, fit in 64 bits.
    groups: list[list[_Keyed]] = []
    used = _KEY_SPACE
    for table in tables:
        if (used := used + _space(table[1])) > _KEY_SPACE:
            groups.append([])
            used = _space(table[1])
        groups[-1].append(table)
    return [_look_up_together(graph, digits, group) for group in groups]


def _space(digits: list[Digit]) -> int:
    return math.prod(digit.radix for digit in digits)


def _signed(numbers: list[int]) -> Array:
    return np.array(numbers, np.uint64).view(np.int64)


def _look_up_together(graph: Graph, digits: str, tables: list[_Keyed]) -> str:
    # A table's bins start with those of an unseen key, so the encoder's default of 0 finds them.
    keys, rows, bins, first_keys, table_of = [], [], [], [], []
    starts: list[int] = []
    first_key = start = 0
    for index, (table, own) in enumerate(tables):
        unseen = [statistic.unseen_bin for statistic in table.statistics]
        distinct, row = np.unique(table.bins.reshape(-1, len(unseen)), axis=0, return_inverse=True)
        keys += (table.keys + np.uint64(first_key)).view(np.int64).tolist()
        rows += ((row.ravel() + 1) * len(unseen)).tolist()
        bins.append(np.append(unseen, distinct))
        first_keys.append(first_key)
        table_of += [index] * len(unseen)
        starts += range(start, start + len(unseen))
        first_key, start = first_key + _space(own), start + len(bins[-1])
    key = graph("Add", _keys(graph, digits, [own for _, own in tables]), _signed(first_keys))
    found = graph(
        "LabelEncoder", key, keys_int64s=keys or [0], values_int64s=rows or [0], default_int64=0
    )
    places = graph("Add", graph.columns(found, table_of), np.array(starts, np.int64))
    return graph("Gather", np.concatenate(bins).astype(np.float64), places)


def _keys(graph: Graph, digits: str, tables: list[list[Digit]]) -> str:
    """Add up each table's digits times their place values, as differences of one running sum."""
    places = [digit.place for own in tables for digit in own]
    factors = [_space(own[index + 1 :]) for own in tables for index in range(len(own))]
    terms = graph("Mul", graph.columns(digits, [0, *places]), _signed([0, *factors]))
    sums = graph("CumSum", terms, np.int64(1))
    ends = np.cumsum([len(own) for own in tables])
    return graph("Sub", graph.columns(sums, ends), graph.columns(sums, [0, *ends[:-1]]))
