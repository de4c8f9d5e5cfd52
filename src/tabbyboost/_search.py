"""CatBoost's own two parameter searches. scikit-learn's work too, and offer more."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from tabbyboost._class_weights import CLASS_WEIGHT_PARAMETERS
from tabbyboost._cv import fit_folds, has_classes, list_splits, make_splits, summarise
from tabbyboost._errors import CatBoostError
from tabbyboost._estimator import Estimator
from tabbyboost._keywords import also_takes
from tabbyboost._parameters import PARAMETERS, other_spellings
from tabbyboost._pool import Pool, take_pool

Grid = Mapping[str, Any]


def every_candidate(grids: Grid | Sequence[Grid]) -> list[dict[str, Any]]:
    """List all the combinations of one grid, or of several."""
    return [
        dict(zip(grid, values, strict=True))
        for grid in ([grids] if isinstance(grids, Mapping) else grids)
        for values in itertools.product(*grid.values())
    ]


def random_candidates(grid: Grid, count: int, seed: int) -> list[dict[str, Any]]:
    """Draw from lists, or from distributions that have ``rvs``."""
    rng = np.random.default_rng(seed)

    def draw(values: Any) -> Any:
        if hasattr(values, "rvs"):
            return values.rvs(random_state=rng)
        return values[rng.integers(len(values))]

    drawn = [{name: draw(values) for name, values in grid.items()} for _ in range(count)]
    return [candidate for index, candidate in enumerate(drawn) if candidate not in drawn[:index]]


@also_takes("calc_cv_statistics", "search_by_train_test_split", "train_size", "plot")
def search(
    estimator: Estimator,
    candidates: Sequence[dict[str, Any]],
    X: Any,
    y: Any = None,
    cv: Any = 3,
    partition_random_seed: int = 0,
    *,
    refit: bool = True,
    shuffle: bool = True,
    stratified: bool | None = None,
    **fit_arguments: Any,
) -> dict[str, Any]:
    """Cross-validate each candidate, and refit the estimator with the best."""
    pool = take_pool(X, y, fit_arguments)
    if cv is None or isinstance(cv, int):
        mix = has_classes(estimator, pool) if stratified is None else stratified
        seed = partition_random_seed if shuffle else None
        cv = make_splits(pool, 3 if cv is None else cv, "Classical", seed, stratified=mix)
    splits, varied = list_splits(pool, cv), {x for one in candidates for x in other_spellings(one)}
    if fixed := varied & other_spellings(fit_arguments).keys() & PARAMETERS.keys():
        raise CatBoostError(f"{min(fixed)} is both searched and given to every fit")
    outcomes, judges = [], set()
    for candidate in candidates:
        trial = type(estimator)(**estimator.get_params()).set_params(**candidate)
        models = fit_folds(trial, pool, splits, fit_arguments)
        judges.add(judge := models[0].model_._record["judge"])
        if len(judges) > 1:
            raise CatBoostError(
                f"the candidates are measured by {sorted(judges)}, which cannot be compared; "
                "give one eval_metric for all"
            )
        table = summarise(models)
        score = table[f"test-{judge}-mean"][-1]
        if varied.intersection(CLASS_WEIGHT_PARAMETERS):
            metric = fit_arguments.get("eval_metric")
            pairs = zip(models, splits, strict=True)
            score = np.mean([_unweighted(x, pool.slice(test), metric) for x, (_, test) in pairs])
        sign = -1 if models[0].model_._record["higher_is_better"][judge] else 1
        outcomes.append((sign * score, candidate, table))
    _, best, table = min(outcomes, key=lambda outcome: outcome[0])
    if refit:
        estimator.set_params(**best).fit(pool, **fit_arguments)
    return {"params": best, "cv_results": table}


def _unweighted(model: Estimator, pool: Pool, metric: Any) -> float:
    """Measure without the class weights, under which each candidate would be its own judge."""
    request = model._request(pool, 0, 0, None)
    metrics, ends = [metric or model._judging_metric()], [model.tree_count_]
    ((value,),) = model._measure(pool, request, metrics, ends, weighs_classes=False).values()
    return value
