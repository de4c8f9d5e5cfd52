"""Recursive elimination of features."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

import numpy as np

from tabbyboost._cv import has_classes, make_splits
from tabbyboost._errors import CatBoostError
from tabbyboost._explain.importance import loss_changes, value_changes
from tabbyboost._parameters import PARAMETERS
from tabbyboost._parameters.kinds import Choice, Integer
from tabbyboost._parameters.parameter import Parameter
from tabbyboost._pool import Pool, Rows, as_rows

if TYPE_CHECKING:
    from tabbyboost._estimator import Estimator

_BY_VALUES = "RecursiveByPredictionValuesChange"
_ALGORITHM = Parameter(
    "algorithm",
    Choice("RecursiveByLossFunctionChange", "RecursiveByShapValues", _BY_VALUES),
    None,
    "",
)
_DEFAULT_STEPS = 5


def select_features(
    estimator: Estimator,
    pool: Pool,
    evaluation: list[Rows],
    wanted: tuple[Any, Any, Any, Any],
    fit_arguments: dict[str, Any],
) -> tuple[dict[str, Any], list[int]]:
    """Return the summary, and all the columns to ignore.

    `wanted` holds the candidates, how many of them to keep, the steps and the algorithm.
    """

    def setting(name: str) -> Any:
        is_overridden = fit_arguments.get(name) is not None
        return PARAMETERS[name].resolve(fit_arguments if is_overridden else vars(estimator))

    listed, count, steps, algorithm = wanted
    names = pool.get_feature_names()
    ignored = sorted(pool._schema.positions(setting("ignored_features"), "ignored_features"))
    kept = sorted(_candidates(listed, pool) - set(ignored))
    count = Parameter("num_features_to_select", Integer(1, len(kept)), 1, "").check(count)
    steps = Parameter("steps", Integer(1, 10_000), None, "").check(steps) or _DEFAULT_STEPS
    sizes = np.unique(np.geomspace(len(kept), count, steps + 1).round().astype(int))[::-1]
    training, judged = pool, evaluation[-1] if evaluation else None
    if judged is None:
        mix = has_classes(estimator, pool)
        is_timed = setting("has_time")
        split = make_splits(
            pool, 5, "Classical", None if is_timed else 0, stratified=mix and not is_timed
        )[-1]
        training, judged = map(pool.slice, split)

    eliminated: list[int] = []
    losses = []
    for size in [*sizes[1:], None]:
        trial = estimator.copy()
        trial._fit(training, evaluation, fit_arguments | {"ignored_features": ignored + eliminated})
        request = trial._request(as_rows(judged), 0, 0, None)
        metric = setting("eval_metric") or trial._loss_metric()
        changes, loss = loss_changes(trial.model_, judged, request, metric)
        losses.append(loss)
        if _ALGORITHM.check(algorithm) == _BY_VALUES:
            changes = value_changes(trial.model_)
        weakest = sorted(kept, key=changes.__getitem__)[: len(kept) - (size or len(kept))]
        eliminated += weakest
        kept = sorted(set(kept) - set(weakest))
    summary = {
        "selected_features": kept,
        "selected_features_names": [names[index] for index in kept],
        "eliminated_features": eliminated,
        "eliminated_features_names": [names[index] for index in eliminated],
        "loss_graph": {
            "removed_features_count": (sizes[0] - sizes).tolist(),
            "loss_values": losses,
            "main_indices": list(range(len(losses))),
        },
    }
    return summary, ignored + eliminated


def _candidates(listed: Any, pool: Pool) -> set[int]:
    """Read a list of columns, or CatBoost's text such as "0,2-5,age"."""
    if listed is None:
        return set(range(pool.num_col()))
    if isinstance(listed, str):
        parts: list[int | str] = []
        for part in map(str.strip, listed.split(",")):
            match = re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", part)
            last = min(int(match[2] or match[1]), pool.num_col()) if match else 0
            parts += range(min(int(match[1]), last), last + 1) if match else [part]
        listed = parts
    columns = PARAMETERS["ignored_features"].check(listed, "features_for_select")
    if not (found := pool._schema.positions(columns, "features_for_select")):
        raise CatBoostError("features_for_select is empty")
    return found
