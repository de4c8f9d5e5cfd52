"""An estimator's predictions, whole or tree by tree."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tabbyboost import _core
from tabbyboost._fitted import FittedState
from tabbyboost._input.containers import is_instance, is_single_value, table_of_row
from tabbyboost._judging import judging_rows
from tabbyboost._keywords import also_takes
from tabbyboost._model import Request
from tabbyboost._parameters import PARAMETERS
from tabbyboost._parameters.kinds import Choice, Integer
from tabbyboost._parameters.parameter import Parameter
from tabbyboost._pool import Pool, Rows, as_rows
from tabbyboost._uncertainty import member_ends, total_uncertainty

_VIRTUAL_TYPE = Parameter("prediction_type", Choice("VirtEnsembles", "TotalUncertainty"), "", "")
_MEMBER_COUNT = Parameter("virtual_ensembles_count", Integer(1, 10_000), 10, "")


class Predicting(FittedState):
    """The ways to apply ``model_``."""

    @also_takes("verbose", "task_type", data="X")
    def predict(
        self,
        X: Any,
        prediction_type: str | None = None,
        ntree_start: int = 0,
        ntree_end: int = 0,
        thread_count: int | None = None,
    ) -> Any:
        """Predict each row's value, or its likeliest label.

        Parameters
        ----------
        X : array, frame, sparse matrix, list of rows or Pool
            Columns are matched by name if both it and the training table have names. A flat list
            or a series is one row, whose result has no axis for rows.
        prediction_type : str, optional
            "RawFormulaVal" or "Exponent", and for a classifier also "Class", "Probability" or
            "LogProbability".
        ntree_start, ntree_end : int, default 0
            Use only the trees in this half-open range, where an end of 0 means all. The starting
            score belongs to the first tree.
        thread_count : int, optional
            Overrides the parameter.

        Returns
        -------
        ndarray of shape (n,), or (n, k) where a row has several values
        """
        table = as_table(X)
        if ntree_start == ntree_end == 0:
            threads, policy = self._serving(thread_count)
            predictions = self._fitted()._predict_table(table, prediction_type, threads, policy)
        else:
            request = self._request(table, ntree_start, ntree_end, thread_count)
            predictions = self.model_._predict(request, prediction_type)
        return predictions if table is X else predictions[0]

    def predict_one(self, row: Any) -> Any:
        """Predict one row, in microseconds, to the same bits as `predict`.

        Parameters
        ----------
        row : dict, list, tuple or one-dimensional array
            Values by name or in order, with categories as they are.

        Returns
        -------
        float or label
        """
        model = self._fitted()
        return model._predict_one(row, model._policy_under(vars(self)["unknown_categories"]))

    @also_takes("verbose", "task_type", data="X")
    def staged_predict(
        self,
        X: Any,
        prediction_type: str | None = None,
        ntree_start: int = 0,
        ntree_end: int = 0,
        eval_period: int = 1,
        thread_count: int | None = None,
    ) -> Iterator[NDArray[Any]]:
        """Yield the predictions after every `eval_period` trees, and after the last.

        Parameters
        ----------
        X, prediction_type, ntree_start, ntree_end, thread_count
            As for `predict`.
        eval_period : int, default 1

        Returns
        -------
        iterator of ndarray
        """
        table = as_table(X)
        request = self._request(table, ntree_start, ntree_end, thread_count)
        period = PARAMETERS["metric_period"].check(eval_period, "eval_period")
        ends = [
            *range(request.trees.start + period, request.trees.stop, period),
            request.trees.stop,
        ]
        batches = self.model_._stages(request, prediction_type, ends)
        return (stage if table is X else stage[0] for batch in batches for stage in batch)

    @also_takes("plot", "tmp_dir")
    def eval_metrics(
        self,
        data: Pool,
        metrics: Any,
        ntree_start: int = 0,
        ntree_end: int = 0,
        eval_period: int = 1,
        thread_count: int | None = None,
    ) -> dict[str, list[float]]:
        """Measure the model after its first tree, every `eval_period` more, and its last.

        Parameters
        ----------
        data : Pool
            With labels.
        metrics : str, function or list of them
            As for ``custom_metric``.
        ntree_start, ntree_end, eval_period, thread_count
            As for `staged_predict`.

        Returns
        -------
        dict of list of float
        """
        if not isinstance(data, Pool):
            raise TypeError(f"data must be a Pool with labels, not {type(data).__name__}")
        request = self._request(data, ntree_start, ntree_end, thread_count)
        period = PARAMETERS["metric_period"].check(eval_period, "eval_period")
        ends = [*range(request.trees.start + 1, request.trees.stop, period), request.trees.stop]
        return self._measure(
            data, request, PARAMETERS["custom_metric"].check(metrics, "metrics") or (), ends
        )

    @also_takes("verbose", "task_type", data="X")
    def virtual_ensembles_predict(
        self,
        X: Any,
        prediction_type: str = "VirtEnsembles",
        ntree_end: int = 0,
        virtual_ensembles_count: int = 10,
        thread_count: int | None = None,
    ) -> NDArray[np.float64]:
        """Predict with the model cut short at several points, to see how far those disagree.

        It is meant for models that were fitted with ``posterior_sampling``.

        Parameters
        ----------
        X, ntree_end, thread_count
            As for `predict`.
        prediction_type : {"VirtEnsembles", "TotalUncertainty"}
        virtual_ensembles_count : int, default 10

        Returns
        -------
        ndarray
            For "VirtEnsembles", of shape (n, count, k): each member's predictions, or a
            classifier's raw scores. For "TotalUncertainty", the columns are a regression's mean
            and knowledge uncertainty, and with RMSEWithUncertainty its data uncertainty, as
            variances; or a classifier's data and total uncertainty, as entropies.
        """
        request = self._request(X, 0, ntree_end, thread_count)
        model, kind = self.model_, _VIRTUAL_TYPE.check(prediction_type)
        ends = member_ends(request.trees.stop, _MEMBER_COUNT.check(virtual_ensembles_count))
        is_classifier = model.classes is not None
        if kind == "TotalUncertainty":
            return total_uncertainty(
                model._linked(request, ends), model._evaluator.parts.link, is_classifier
            )
        members = model._evaluate(request, "RawFormulaVal" if is_classifier else None, ends)
        return np.atleast_3d(members).transpose(1, 0, 2)

    @also_takes("verbose", "task_type", data="X")
    def calc_leaf_indexes(
        self, X: Any, ntree_start: int = 0, ntree_end: int = 0, thread_count: int | None = None
    ) -> NDArray[np.uint32]:
        """Return each row's leaf in each tree.

        Parameters
        ----------
        X, ntree_start, ntree_end, thread_count
            As for `predict`.

        Returns
        -------
        ndarray of shape (n, n_trees)
        """
        table, _, trees, threads = self._request(as_table(X), ntree_start, ntree_end, thread_count)
        by_tree = self.model_._evaluator.find_leaves(table, threads, trees.start, trees.stop)
        leaves = by_tree.T.astype(np.uint32)
        return leaves if as_table(X) is X else leaves[0]

    def _measure(
        self,
        rows: Rows,
        request: Request,
        metrics: Sequence[Any],
        ends: list[int],
        weighs_classes: bool = True,
    ) -> dict[str, list[float]]:
        model = self._fitted()
        labelled, named = judging_rows(model, rows, request.table, metrics, weighs_classes)
        result: dict[str, list[float]] = {name: [] for name in named}
        for raw in model._stages(request, "RawFormulaVal", ends):
            measured = _core.measure_stages(model._evaluator, labelled, [*named.values()], raw)
            for values, (more, _) in zip(result.values(), measured, strict=True):
                values += more
        return result

    def _serving(self, threads: int | None) -> tuple[int | None, str]:
        """Return the two parameters that also act after a fit."""
        given = vars(self)
        if threads is None and (given["thread_count"], given["n_jobs"]) != (None, None):
            threads = PARAMETERS["thread_count"].resolve(given)
        return threads, self._fitted()._policy_under(given["unknown_categories"])

    def _request(self, X: Any, first: int, end: int, threads: int | None) -> Request:
        threads, policy = self._serving(threads)
        return self._fitted()._request(as_rows(X), threads, first, end, policy)


def as_table(X: Any) -> Any:
    """Return X itself, or a table of it if it is a bare row."""
    if isinstance(X, list | tuple):
        is_row = len(X) > 0 and is_single_value(X[0])
    else:
        is_row = type(X) is not np.ndarray and is_instance(X, "pandas", "Series")
    return table_of_row(X) if is_row else X
