"""CatBoost's own two parameter searches. scikit-learn's work too, and offer more."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from tabbyboost._cv import fit_folds, has_classes, make_splits, summarise
from tabbyboost._estimator import Estimator
from tabbyboost._keywords import also_takes
from tabbyboost._pool import take_pool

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
    candidates: Iterable[dict[str, Any]],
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
    splits = cv if hasattr(cv, "split") else list(cv)
    outcomes = []
    for candidate in candidates:
        trial = type(estimator)(**estimator.get_params()).set_params(**candidate)
        models = fit_folds(trial, pool, splits, fit_arguments)
        judge = models[0].model_._record["judge"]
        table = summarise(models)
        sign = -1 if models[0].model_._record["higher_is_better"][judge] else 1
        outcomes.append((sign * table[f"test-{judge}-mean"][-1], candidate, table))
    _, best, table = min(outcomes, key=lambda outcome: outcome[0])
    if refit:
        estimator.set_params(**best).fit(pool, **fit_arguments)
    return {"params": best, "cv_results": table}
