"""The ranker."""

from typing import Any

from tabbyboost._estimators.about import with_parameters
from tabbyboost._estimators.base import Estimator
from tabbyboost._metrics import measure
from tabbyboost._model.metadata import Task
from tabbyboost._pool import as_dataset


class CatBoostRanker(Estimator):
    """Gradient-boosted oblivious trees that order the rows within groups, such as queries.

    ``fit`` needs ``group_id``, whose rows may come in any order, and targets that are greater for
    more relevant rows. ``predict`` gives scores to sort by.

    Parameters
    ----------
    {parameters}

    Attributes
    ----------
    model_ : Model
        The fitted model.

    Examples
    --------
    >>> X, y, query = [[1], [2], [3], [5], [4]], [0, 1, 2, 1, 0], ["a", "a", "a", "b", "b"]
    >>> CatBoostRanker(iterations=100).fit(X, y, group_id=query).score(X, y, group_id=query)
    1.0
    """

    __module__ = "tabbyboost"
    _TASK = Task.RANKING

    def score(
        self,
        X: Any,
        y: Any = None,
        group_id: Any = None,
        top: int | None = None,
        group_weight: Any = None,
        sample_weight: Any = None,
    ) -> float:
        """Return the mean NDCG over the groups.

        Parameters
        ----------
        X, y, group_id, group_weight, sample_weight
            As for `fit`.
        top : int, optional
            Count only so many places.

        Returns
        -------
        float
        """
        dataset = as_dataset(
            X, label=y, weight=sample_weight, group_id=group_id, group_weight=group_weight
        )
        name = "NDCG" if top is None else f"NDCG:top={top}"
        return measure(*self._request(dataset), [name])[name][0]


CatBoostRanker.__doc__ = with_parameters(CatBoostRanker.__doc__)
