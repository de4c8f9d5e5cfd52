"""CatBoost's hashed category statistics, as tables that are keyed by the categories themselves.

A hash cannot be turned back into values. So each combination of values in the training rows is
hashed as CatBoost would, and looked up; every key of the model must be reached in that way.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from tabbyboost import _core
from tabbyboost._errors import CatBoostError
from tabbyboost._from_catboost.files import Json
from tabbyboost._input.columns import Array

_MULTIPLIER = np.uint64(0x4906BA494954CB65)
_EMPTY_SLOT = 2**64 - 1


class Part(NamedTuple):
    """One element of a combination, on some rows."""

    ids: Array
    """The outcome of a condition, or a category id."""
    hashes: Array
    """What CatBoost hashes for each of those."""
    condition: _core.Split | None
    feature: int


def make_table(parts: list[Part], ctrs: list[Json], model: Json) -> _core.CategoryTable:
    """Convert all the statistics of one combination, given its parts in CatBoost's order."""
    conditions = [part for part in parts if part.condition is not None]
    features = [part for part in parts if part.condition is None]
    if math.prod(len(part.hashes) for part in parts) >= 2**64:
        raise CatBoostError("a combination has too many levels to be keyed in 64 bits")
    keys: Array = np.zeros(len(parts[0].ids), np.uint64)
    for part in [*reversed(conditions), *features]:
        keys = keys * np.uint64(len(part.hashes)) + part.ids
    # CatBoost knows no missing category, so rows with one lead nowhere.
    present = np.flatnonzero(np.all([part.ids > 0 for part in features], axis=0))
    keys, firsts = np.unique(keys[present], return_index=True)
    hashes: Array = np.zeros(len(keys), np.uint64)
    for part in parts:
        hashes = _MULTIPLIER * (hashes + _MULTIPLIER * part.hashes[part.ids[present[firsts]]])

    names = {ctr["identifier"] for ctr in ctrs}
    counts = {name: _look_up(model["ctr_data"][name], hashes) for name in names}
    bins = np.column_stack([_bin(ctr, counts[ctr["identifier"]], model) for ctr in ctrs])
    is_kept = (bins[:-1] != bins[-1]).any(axis=1)
    table = _core.CategoryTable()
    table.conditions = [part.condition for part in conditions if part.condition]
    table.features = [part.feature for part in features]
    table.statistics = [
        _core.Statistic(ctr["borders"], unseen) for ctr, unseen in zip(ctrs, bins[-1], strict=True)
    ]
    table.keys, table.bins = keys[is_kept], bins[:-1][is_kept]
    return table


def unresolved(what: str) -> CatBoostError:
    """Return the error for hashes that no known value has."""
    return CatBoostError(
        f"the model has {what} whose categories it does not name; pass data=, all of the training "
        "rows, with the categories spelled as CatBoost was given them, and the eval_set's too if "
        "counter_calc_method was Full"
    )


def _look_up(stored: Json, hashes: Array) -> Array:
    """Return the counts of each hash, and then those of an unseen one."""
    flat, stride = stored["hash_map"], stored["hash_stride"]
    known = np.array(list(map(int, flat[::stride])), np.uint64)
    counts = np.array([flat[place::stride] for place in range(1, stride)], np.float64).T
    order = np.argsort(known)
    order = order[known[order] != _EMPTY_SLOT]
    places = np.minimum(np.searchsorted(known[order], hashes), len(order) - 1)
    is_found = known[order][places] == hashes
    if lacking := len(order) - len(np.unique(places[is_found])):
        raise unresolved(f"a statistic with {lacking} keys")
    return np.vstack([counts[order][places] * is_found[:, None], np.zeros(stride - 1)])


def _bin(ctr: Json, counts: Array, model: Json) -> Array:
    kind, target = ctr["ctr_type"], ctr["target_border_idx"]
    total: Any = counts.sum(axis=1)
    if kind == "Borders":
        good = counts[:, target + 1 :].sum(axis=1)
    elif kind == "Buckets":
        good = counts[:, target]
    elif kind in ("Counter", "FeatureFreq"):
        good, total = counts[:, 0], model["ctr_data"][ctr["identifier"]]["counter_denominator"]
    else:
        good, total = counts.T  # The sum of the targets and their number.
    single = np.float32
    ratio = (single(good) + single(ctr["prior_numerator"])) / (
        single(total) + single(ctr["prior_denomerator"])
    )
    value = (ratio + single(ctr["shift"])) * single(ctr["scale"])
    return np.asarray(np.searchsorted(np.array(ctr["borders"], single), value), np.uint8)
