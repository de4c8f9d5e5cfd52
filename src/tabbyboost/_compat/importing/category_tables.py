"""CatBoost's category statistics, as category tables.

A model knows its categories only by their hashes, so a table can always be keyed by those. But our
own keys are quicker to look up. To get them, each combination of values in the training rows, or
else each possible one, is hashed and looked up. Every key of the model must be reached in that way.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from tabbyboost import _core
from tabbyboost._errors import CatBoostError
from tabbyboost._input.columns import Array

Json = dict[str, Any]

_FACTOR = np.uint64(_core.HASHED_KEY_FACTOR)


class UnresolvedError(CatBoostError):
    """Some of a model's keys cannot be traced to known categories."""


class Counts(NamedTuple):
    """What CatBoost stores for the statistics of one combination."""

    hashes: Array
    values: Array
    """By hash: the rows of each class, their number, or their target sum and their number."""
    total: int
    """What a frequency is divided by."""


class Part(NamedTuple):
    """One element of a combination, on some rows."""

    ids: Array
    """The outcome of a condition, or a category id."""
    hashes: Array
    """What CatBoost hashes for each of those."""
    condition: _core.Split | None
    feature: int


def hashed_table(ctrs: list[Json], stored: dict[str, Counts]) -> _core.CategoryTable:
    """Convert the statistics of one combination. The caller adds its features and conditions."""
    hashes = _all_hashes(ctrs, stored)
    keys = hashes >> np.uint64(64 - _core.HASHED_KEY_BITS)
    if (keys[1:] == keys[:-1]).any():
        raise CatBoostError("two of the model's hashes are too alike; pass from_catboost the data")
    return _table(keys, hashes, ctrs, stored)


def named_table(
    parts: list[Part], ctrs: list[Json], stored: dict[str, Counts]
) -> _core.CategoryTable:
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
        hashes = _FACTOR * (hashes + _FACTOR * part.hashes[part.ids[present[firsts]]])
    known = _all_hashes(ctrs, stored)
    is_known = known[np.minimum(np.searchsorted(known, hashes), len(known) - 1)] == hashes
    if lacking := len(known) - len(np.unique(hashes[is_known])):
        raise unresolved(f"a statistic with {lacking} keys")
    table = _table(keys[is_known], hashes[is_known], ctrs, stored)
    table.conditions = [part.condition for part in conditions if part.condition]
    table.features = [part.feature for part in features]
    return table


def hashes_of_categories(counts: Counts) -> Array:
    """Return the hashes of the categories in a statistic of a single feature."""
    inverse = np.uint64(pow(_core.HASHED_KEY_FACTOR, -2, 2**64))
    return (counts.hashes * inverse).astype(np.uint32)


def unresolved(what: str) -> UnresolvedError:
    """Return the error for hashes that no known value has."""
    return UnresolvedError(
        f"the model has {what} whose categories are not in data. Leave data out, or pass all the "
        "training rows, with the categories spelled as CatBoost was given them, and the eval_set's "
        "too if counter_calc_method was Full"
    )


def _all_hashes(ctrs: list[Json], stored: dict[str, Counts]) -> Array:
    names = {ctr["identifier"] for ctr in ctrs}
    return np.unique(np.concatenate([stored[name].hashes for name in names]))


def _table(
    keys: Array, hashes: Array, ctrs: list[Json], stored: dict[str, Counts]
) -> _core.CategoryTable:
    found = {name: _look_up(stored[name], hashes) for name in {ctr["identifier"] for ctr in ctrs}}
    bins = np.column_stack(
        [_bin(x, found[x["identifier"]], stored[x["identifier"]].total) for x in ctrs]
    )
    is_kept = (bins[:-1] != bins[-1]).any(axis=1)
    table = _core.CategoryTable()
    table.statistics = [
        _core.Statistic(ctr["borders"], unseen) for ctr, unseen in zip(ctrs, bins[-1], strict=True)
    ]
    table.keys, table.bins = keys[is_kept], bins[:-1][is_kept]
    return table


def _look_up(stored: Counts, hashes: Array) -> Array:
    """Return the counts of each hash, and then those of an unseen one."""
    order = np.argsort(stored.hashes)
    places = order[np.minimum(np.searchsorted(stored.hashes[order], hashes), len(order) - 1)]
    found = stored.values[places] * (stored.hashes[places] == hashes)[:, None]
    return np.vstack([found, np.zeros(found.shape[1])])


def _bin(ctr: Json, counts: Array, all_rows: int) -> Array:
    kind, target = ctr["ctr_type"], ctr["target_border_idx"]
    total: Any = counts.sum(axis=1)
    if kind == "Borders":
        good = counts[:, target + 1 :].sum(axis=1)
    elif kind == "Buckets":
        good = counts[:, target]
    elif kind in ("Counter", "FeatureFreq"):
        good, total = counts[:, 0], all_rows
    else:
        good, total = counts.T  # The sum of the targets and their number.
    single = np.float32
    ratio = (single(good) + single(ctr["prior_numerator"])) / (
        single(total) + single(ctr["prior_denomerator"])
    )
    value = (ratio + single(ctr["shift"])) * single(ctr["scale"])
    return np.asarray(np.searchsorted(np.array(ctr["borders"], single), value), np.uint8)
