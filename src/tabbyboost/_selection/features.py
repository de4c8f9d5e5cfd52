"""Recursive elimination of features."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from tabbyboost._errors import CatBoostError
from tabbyboost._input.dataset import CachedDataset, Dataset
from tabbyboost._input.schema import Schema
from tabbyboost._inspection.importance import loss_changes, value_changes
from tabbyboost._metrics import loss_metric
from tabbyboost._parameters.kinds import COLUMNS, choice, integer
from tabbyboost._parameters.parameter import check_argument
from tabbyboost._selection.folds import has_classes, make_splits
from tabbyboost._training.config import FitConfig
from tabbyboost._training.local import fit_model

_BY_VALUES = "RecursiveByPredictionValuesChange"
_ALGORITHMS = choice("RecursiveByLossFunctionChange", "RecursiveByShapValues", _BY_VALUES)
_DEFAULT_STEPS = 5


def select_features(
    config: FitConfig,
    dataset: CachedDataset,
    evaluation: Sequence[Dataset],
    candidates: Any,
    count: int | None,
    algorithm: str | None,
    steps: int | None,
) -> tuple[dict[str, Any], FitConfig]:
    """Keep `count` candidates. Return the summary, and a configuration that ignores the others."""
    parameters, schema, names = config.parameters, dataset.schema, dataset.schema.names
    ignored = sorted(schema.positions(parameters["ignored_features"], "ignored_features"))
    kept = sorted(_read_candidates(candidates, schema) - set(ignored))
    count = check_argument("num_features_to_select", integer(1, len(kept)), count)
    steps = _DEFAULT_STEPS if steps is None else check_argument("steps", integer(1, 10_000), steps)
    algorithm = algorithm and check_argument("algorithm", _ALGORITHMS, algorithm)
    sizes = np.unique(np.geomspace(len(kept), count, steps + 1).round().astype(int))[::-1]
    training, held_out = dataset, evaluation[-1] if evaluation else None
    if held_out is None:
        seed = None if parameters["has_time"] else 0
        stratified = has_classes(config, dataset) and not parameters["has_time"]
        split = make_splits(dataset, 5, None, seed, stratified=stratified)[-1]
        training, held_out = map(dataset.take, split)

    eliminated: list[int] = []
    losses = []
    for size in [*sizes[1:], None]:
        config = config.overridden(ignored_features=ignored + eliminated)
        model = fit_model(config, training, evaluation)
        request = model.request(held_out, parameters["thread_count"])
        metric = parameters["eval_metric"] or loss_metric(model, None)
        changes, loss = loss_changes(model, request, metric)
        losses.append(loss)
        if algorithm == _BY_VALUES:
            changes = value_changes(model)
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
    return summary, config


def _read_candidates(listed: Any, schema: Schema) -> set[int]:
    """Read a list of columns, or CatBoost's text such as "0,2-5,age"."""
    if listed is None:
        return set(range(len(schema.names)))
    if isinstance(listed, str):
        parts: list[int | str] = []
        for part in map(str.strip, listed.split(",")):
            match = re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", part)
            last = min(int(match[2] or match[1]), len(schema.names)) if match else 0
            parts += range(min(int(match[1]), last), last + 1) if match else [part]
        listed = parts
    columns = check_argument("features_for_select", COLUMNS, listed)
    if not (found := schema.positions(columns, "features_for_select")):
        raise CatBoostError("features_for_select is empty")
    return found
