"""CatBoost's own two parameter searches. scikit-learn's work too, and offer more."""

import inspect
import itertools
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from tabbyboost._errors import CatBoostError
from tabbyboost._input.class_weights import CLASS_WEIGHT_PARAMETERS
from tabbyboost._input.dataset import Dataset
from tabbyboost._input.groups import Split
from tabbyboost._metrics import loss_metric, measure
from tabbyboost._model.predictor import Predictor
from tabbyboost._parameters import other_spellings
from tabbyboost._selection.folds import fit_folds, summarise
from tabbyboost._training.config import FitConfig

Grid = Mapping[str, Any]


def every_candidate(grids: Grid | Sequence[Grid]) -> list[dict[str, Any]]:
    """List all the combinations of one grid, or of several."""
    return [
        dict(zip(grid, values, strict=True))
        for grid in ([grids] if isinstance(grids, Mapping) else grids)
        for values in itertools.product(*grid.values())
    ]


def random_candidates(grid: Grid, count: int, seed: int) -> list[dict[str, Any]]:
    """Draw distinct candidates from lists, or from distributions that have ``rvs``."""
    rng = np.random.default_rng(seed)
    if not any(hasattr(values, "rvs") for values in grid.values()):
        sizes = list(map(len, grid.values()))
        places = rng.choice(total := math.prod(sizes), min(count, total), replace=False)
        return [
            {name: grid[name][index] for name, index in zip(grid, indices, strict=True)}
            for indices in zip(*np.unravel_index(places, sizes), strict=True)
        ]

    def draw(values: Any) -> Any:
        if not hasattr(values, "rvs"):
            return values[rng.integers(len(values))]
        return (
            values.rvs(random_state=rng)
            if inspect.signature(values.rvs).parameters
            else values.rvs()
        )

    drawn = [{name: draw(values) for name, values in grid.items()} for _ in range(count)]
    return [candidate for index, candidate in enumerate(drawn) if candidate not in drawn[:index]]


def search(
    candidates: Sequence[dict[str, Any]],
    configs: Sequence[FitConfig],
    dataset: Dataset,
    splits: Sequence[Split],
) -> dict[str, Any]:
    """Cross-validate each candidate under its configuration, and return the best."""
    varied = {name for candidate in candidates for name in other_spellings(candidate)}
    outcomes, metrics = [], set()
    for candidate, config in zip(candidates, configs, strict=True):
        if fixed := varied & config.overrides.keys():
            raise CatBoostError(f"{min(fixed)} is both searched and given to every fit")
        models = fit_folds(config, dataset, splits)[0]
        metrics.add(metric := models[0].metadata.eval_metric)
        if len(metrics) > 1:
            raise CatBoostError(
                f"the candidates are measured by {sorted(metrics)}, which cannot be compared; "
                "give one eval_metric for all"
            )
        results = summarise(models)
        score = results[f"test-{metric}-mean"][-1]
        if varied.intersection(CLASS_WEIGHT_PARAMETERS):
            pairs = zip(models, splits, strict=True)
            score = np.mean([_unweighted(x, config, dataset.take(test)) for x, (_, test) in pairs])
        sign = -1 if models[0].metadata.higher_is_better[metric] else 1
        outcomes.append((sign * score, {"params": candidate, "cv_results": results}))
    return min(outcomes, key=lambda outcome: outcome[0])[1]


def _unweighted(model: Predictor, config: FitConfig, dataset: Dataset) -> float:
    """Measure without class weights, since each candidate's own would give it another metric."""
    request = model.request(dataset, config.parameters["thread_count"])
    metric = config.parameters["eval_metric"] or loss_metric(model, None)
    ((value,),) = measure(model, request, [metric], weighs_classes=False).values()
    return value
