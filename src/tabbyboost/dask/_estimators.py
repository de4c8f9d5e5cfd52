"""The classifier and the regressor for Dask collections."""

import contextlib
import copy
import inspect
import itertools
from collections.abc import Iterable, Sequence
from typing import Any, Self

from distributed import Client, default_client

from tabbyboost._errors import CatBoostError
from tabbyboost._estimators.base import Estimator
from tabbyboost._estimators.classifier import CatBoostClassifier
from tabbyboost._estimators.regressor import CatBoostRegressor
from tabbyboost._estimators.scores import ACCURACY, R2
from tabbyboost._input.libraries import is_instance
from tabbyboost._model.metadata import Task
from tabbyboost._model.model import Model
from tabbyboost._parameters.keywords import also_takes
from tabbyboost._pool import Pool, list_eval_sets
from tabbyboost._training.config import FitConfig
from tabbyboost._training.run import eval_set_names
from tabbyboost.dask._monitor import Monitor
from tabbyboost.dask._partitions import COLUMNS, Partition, is_lazy, refuse_lazy, split_rows
from tabbyboost.dask._predict import predict_lazily, score_partitions
from tabbyboost.dask._train import fit_on_cluster


class DaskEstimator(Estimator):
    """What the two estimators share."""

    def __init__(self, *parameters: Any, client: Client | None = None, **named: Any) -> None:
        super().__init__(*parameters, **named)
        self.client = client

    # scikit-learn finds the parameters in the signature.
    __init__.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
        [
            *inspect.signature(Estimator.__init__).parameters.values(),
            inspect.signature(__init__).parameters["client"],
        ]
    )

    def fit(
        self,
        X: Any,
        y: Any = None,
        sample_weight: Any = None,
        eval_set: Any = None,
        early_stopping_rounds: int | None = None,
        *,
        baseline: Any = None,
        group_id: Any = None,
        group_weight: Any = None,
        timestamp: Any = None,
        callbacks: Iterable[Any] | None = None,
        **overrides: Any,
    ) -> Self:
        """Train one model on all the cluster's workers. If that fails, an earlier fit stays.

        Parameters
        ----------
        X : Dask frame or array
            Unless it is persisted, each partition is computed twice.
        y, sample_weight, baseline : Dask collection, optional
            Partitioned as X is.
        eval_set : tuple or list of them, optional
            Each is ``(X, y)``, ``(X, y, sample_weight)`` or ``(X, y, sample_weight, baseline)``, of
            Dask collections or of tables in memory.
        early_stopping_rounds, callbacks, **overrides
            As for the ordinary estimator. Callbacks run in the calling process.
        group_id, group_weight, timestamp : None
            These are refused.

        Returns
        -------
        self

        Raises
        ------
        RuntimeError
            If a worker is lost.
        """
        overrides |= {"early_stopping_rounds": early_stopping_rounds, "callbacks": callbacks}
        if isinstance(X, Pool):  # A pool is in memory, so it is fitted here.
            columns = {"baseline": baseline, "group_id": group_id, "group_weight": group_weight}
            return super().fit(
                X, y, sample_weight, eval_set, timestamp=timestamp, **columns | overrides
            )
        if not is_lazy(X):
            raise TypeError(
                f"X must be a Dask frame or array, not {type(X).__name__}; for a table in memory, "
                f"use {self._TASK.value}"
            )
        if group_id is not None or group_weight is not None:
            raise CatBoostError(
                "group_id needs a group's rows in one place, so it cannot go with Dask"
            )
        if timestamp is not None:
            raise CatBoostError("timestamp needs all rows in one place, so it cannot go with Dask")
        config = _without_formulas(self._configure(**overrides))
        tables = [_split((X, y, sample_weight, baseline))]
        sets = list_eval_sets(eval_set, longest=4)
        for name, item in zip(eval_set_names(len(sets)), sets, strict=True):
            if isinstance(item, Pool):
                raise TypeError(f"with Dask, {name} must be a tuple such as (X, y), not a Pool")
            if (baseline is None) != (len(item) < 4 or item[3] is None):
                raise CatBoostError(f"X and {name} must both have a baseline, or neither")
            tables.append(_split(item, f"{name}'s "))
        with contextlib.closing(Monitor(self._client())) as monitor:
            self.model_ = Model(fit_on_cluster(monitor, config, tables))
        return self

    @also_takes("verbose", "task_type", data="X")
    def predict(
        self,
        X: Any,
        prediction_type: str | None = None,
        ntree_start: int = 0,
        ntree_end: int = 0,
        thread_count: int | None = None,
    ) -> Any:
        """Predict as the ordinary estimator does, and lazily if X is a Dask collection.

        Parameters
        ----------
        X : Dask frame or array, or any table in memory
        prediction_type, ntree_start, ntree_end
            As for the ordinary estimator.
        thread_count : int, optional
            For each partition; 1 by default.

        Returns
        -------
        Dask collection or ndarray
            For a Dask frame, a series with its index, or a frame with the columns 0, 1, and so on.
        """
        arguments = prediction_type, ntree_start, ntree_end, thread_count
        if is_lazy(X):
            return predict_lazily(self._serving(), X, *arguments)
        return super().predict(X, *arguments)

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Return the ordinary estimator's score, which is computed a partition at a time."""
        if not is_lazy(X):
            refuse_lazy({"y": y, "sample_weight": sample_weight})
            return float(self.to_local().score(X, y, sample_weight))
        client = self.client if self.client is None or self.client.status == "running" else None
        score = ACCURACY if self._TASK is Task.CLASSIFICATION else R2
        return score_partitions(self._serving(), score, _split((X, y, sample_weight)), client)

    def to_local(self) -> Any:
        """Return the ordinary estimator with the same parameters and model."""
        self._fitted()
        kind = CatBoostClassifier if self._TASK is Task.CLASSIFICATION else CatBoostRegressor
        local = kind.__new__(kind)
        local.__setstate__({name: x for name, x in vars(self).items() if name != "client"})
        return local

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"client": None}  # A connection cannot be pickled.

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        twin = copy.copy(self)
        vars(twin).update(copy.deepcopy(self.__getstate__(), memo), client=self.client)
        return twin

    def __sklearn_clone__(self) -> Self:
        parameters = copy.deepcopy(self.get_params(deep=False) | {"client": None})
        return type(self)(**parameters | {"client": self.client})

    def _client(self) -> Client:
        if self.client is not None and not isinstance(self.client, Client):
            raise TypeError(f"client must be a distributed.Client, not {self.client!r}")
        client = default_client() if self.client is None else self.client
        if client.asynchronous or client.status != "running":
            raise CatBoostError("client must be connected, and not asynchronous")
        return client


def _without_formulas(config: FitConfig) -> FitConfig:
    parameters = config.parameters
    if any(x.get("derived_features") for x in (parameters, *(parameters["members"] or ()))):
        raise CatBoostError(
            "derived_features needs the rows' numbers, and workers keep only their bins, so it "
            "cannot go with Dask"
        )
    return config.overridden(derived_features=False)


def _split(parts: Sequence[Any], owner: str = "") -> list[Partition]:
    return split_rows(parts[0], dict(itertools.zip_longest(COLUMNS, parts[1:])), owner)


class DaskCatBoostClassifier(DaskEstimator, CatBoostClassifier):
    """A `CatBoostClassifier` that trains on Dask collections, with each worker's rows in place.

    Parameters
    ----------
    *parameters, **named
        Those of `CatBoostClassifier`. ``thread_count`` is for each worker, and defaults to the
        worker's own number of threads.
    client : distributed.Client, optional
        By default, the current one. It is neither saved nor pickled.
    """

    __module__ = "tabbyboost.dask"

    def decision_function(self, X: Any) -> Any:
        """Return raw scores, as the ordinary estimator does, and lazily as `predict` does."""
        if not is_instance(X, "dask.dataframe", "DataFrame"):
            return super().decision_function(X)
        scores = self.predict(X, "RawFormulaVal")
        return scores[1] - scores[0] if self._has_two_scores() else scores


class DaskCatBoostRegressor(DaskEstimator, CatBoostRegressor):
    """A `CatBoostRegressor` that trains on Dask collections, with each worker's rows in place.

    Parameters
    ----------
    *parameters, **named
        Those of `CatBoostRegressor`. ``thread_count`` is for each worker, and defaults to the
        worker's own number of threads.
    client : distributed.Client, optional
        By default, the current one. It is neither saved nor pickled.
    """

    __module__ = "tabbyboost.dask"
