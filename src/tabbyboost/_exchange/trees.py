"""A model's flat arrays, taken apart by tree."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tabbyboost import _core
from tabbyboost._input.columns import Array


class Tree(NamedTuple):
    """One oblivious tree. Split d sets bit d of the leaf index."""

    splits: list[_core.Split]
    values: Array
    """By leaf and output, before the model's scale."""
    weights: Array


def each_tree(parts: _core.ModelParts) -> Iterator[Tree]:
    """Yield the trees in order."""
    splits, values, weights = parts.splits, parts.leaf_values.astype(np.float64), parts.leaf_weights
    outputs, split, leaf = len(parts.bias), 0, 0
    for depth in parts.depths.tolist():
        end = leaf + (1 << depth)
        own = values[leaf * outputs : end * outputs].reshape(outputs, -1).T
        yield Tree(splits[split : split + depth], own, weights[leaf:end])
        split, leaf = split + depth, end
