"""An estimator's plots. Each takes and returns matplotlib axes, and imports it only then."""

from typing import Any

import numpy as np

from tabbyboost._errors import CatBoostError
from tabbyboost._explain.cells import MISSING, cell_values
from tabbyboost._explain.importance import shap_values
from tabbyboost._explaining import Explaining
from tabbyboost._input.columns import Codes, for_core
from tabbyboost._input.containers import table_of_row, take_rows
from tabbyboost._parameters import PARAMETERS
from tabbyboost._parameters.kinds import Choice, Integer
from tabbyboost._parameters.parameter import Parameter
from tabbyboost._pool import Pool

_MAX_FEATURES = Parameter("max_features", Integer(1, 10_000), 20, "")
_MOST_ROWS, _MOST_NUMBERS, _MOST_CATEGORIES = 2000, 50, 20


class Plotting(Explaining):
    """The plots of the extra called plot."""

    def plot_importance(
        self,
        data: Any = None,
        type: str = "PredictionValuesChange",
        max_features: int = 20,
        ax: Any = None,
    ) -> Any:
        """Draw the most important columns as bars, and the others as one.

        Parameters
        ----------
        data, type
            As for `get_feature_importance`, but for the interactions. SHAP values are shown by
            their mean size.
        max_features : int, default 20
        ax : Axes, optional

        Returns
        -------
        Axes
        """
        from tabbyboost._explain.charts import draw_importance

        kinds = Choice("PredictionValuesChange", "LossFunctionChange", "ShapValues")
        values = self.get_feature_importance(data, Parameter("type", kinds, "", "").check(type))
        if values.ndim > 1:
            values, type = (
                np.abs(values).reshape(-1, values.shape[-1]).mean(0)[:-1],
                "mean |SHAP value|",
            )
        return draw_importance(
            values, self.feature_names_, type, _MAX_FEATURES.check(max_features), ax
        )

    def plot_learning_curve(self, metric: str | None = None, ax: Any = None) -> Any:
        """Draw a metric on the training rows and each ``eval_set``, tree by tree.

        Parameters
        ----------
        metric : str, optional
            A key in `evals_result_`; by default the one that picks the best tree.
        ax : Axes, optional

        Returns
        -------
        Axes
        """
        from tabbyboost._explain.charts import draw_learning_curve

        history, record = self.evals_result_, self._fitted()._record
        if not history:
            raise CatBoostError("this model has no learning curve, as it is not from one whole fit")
        metric = (
            Parameter("metric", Choice(*history["learn"]), None, "").check(metric)
            or record["judge"]
        )
        period = self.model_._used("metric_period")
        return draw_learning_curve(
            history, metric, record["built_trees"], period, self.best_iteration_, ax
        )

    def plot_tree(self, tree_idx: int = 0, output: int = 0, ax: Any = None) -> Any:
        """Draw a tree: a row for each of its questions, and a column for each leaf.

        Parameters
        ----------
        tree_idx : int, default 0
        output : int, default 0
            Whose leaf values to show, if the model has several outputs.
        ax : Axes, optional

        Returns
        -------
        Axes
        """
        from tabbyboost._explain.tree_picture import draw_tree

        index = Parameter("tree_idx", Integer(0, self.tree_count_ - 1), 0, "").check(tree_idx)
        output, title = self._score_title(output)
        return draw_tree(self.model_, index, output, f"Tree {index}: {title}", ax)

    def plot_partial_dependence(self, X: Any, feature: int | str, ax: Any = None) -> Any:
        """Draw the mean prediction when every row gets the same value in one column.

        Parameters
        ----------
        X
            As for `predict`. Up to 2,000 of its rows are used.
        feature : int or str
            A numeric column is shown at 50 quantiles, and a categorical one at its 20 commonest
            levels.
        ax : Axes, optional

        Returns
        -------
        Axes
        """
        from tabbyboost._explain.canvas import shorten
        from tabbyboost._explain.charts import draw_dependence

        model, schema = self._fitted(), self._fitted()._schema
        (index,) = schema.positions(
            PARAMETERS["cat_features"].check([feature], "feature"), "feature"
        )
        rows, request = self._open(X, None)
        if request.table.rows == 0:
            raise CatBoostError("X has no rows")
        grid = _grid(request.table.column(index), schema.is_categorical[index])
        chosen = np.sort(np.random.default_rng(0).permutation(request.table.rows)[:_MOST_ROWS])
        sample = rows.slice(chosen) if isinstance(rows, Pool) else take_rows(rows._data, chosen)
        request, means = self._open(sample, None)[1], []
        for value in grid:
            codes = np.full(len(chosen), -1 if value is None else 0)
            same = (
                Codes(codes, [value or ""])
                if schema.is_categorical[index]
                else np.full(len(chosen), value)
            )
            request.table.set_column(index, for_core(same, schema.is_categorical[index]))
            means.append(model._linked(request, [model.tree_count])[0].mean(axis=0))
        outputs, first = (
            self._output_names(are_raw=False),
            int(model._evaluator.prediction_width > model._evaluator.outputs),
        )
        title = "mean prediction" if model.classes is None else "mean probability"
        title += f" of {shorten(outputs[1], 24)}" if first else ""
        shown = [MISSING if value is None else value for value in grid]
        return draw_dependence(
            shown, np.array(means)[:, first:], schema.names[index], outputs[first:], title, ax
        )

    def plot_explanation(
        self, row: Any, output: int | None = None, max_features: int = 12, ax: Any = None
    ) -> Any:
        """Draw how each column moves one row's raw score away from the expected one.

        Parameters
        ----------
        row : dict, list, tuple, series, or table of one row
        output : int, optional
            Which of several outputs; by default a classifier's likeliest class, or else the first.
        max_features : int, default 12
        ax : Axes, optional

        Returns
        -------
        Axes
        """
        from tabbyboost._explain.charts import draw_explanation

        is_vector = isinstance(row, np.ndarray) and row.ndim == 1
        model, request = (
            self._fitted(),
            self._open(table_of_row(row) if is_vector else row, None)[1],
        )
        if request.table.rows != 1:
            raise CatBoostError(f"row must be one row, not {request.table.rows}")
        (values,), (cells,) = shap_values(model, request), cell_values(model._schema, request.table)
        likeliest = 0 if model.classes is None else int(values.sum(axis=1).argmax())
        output, title = self._score_title(likeliest if output is None else output)
        count = _MAX_FEATURES.check(max_features)
        return draw_explanation(values[output], model.feature_names, cells, title, count, ax)

    def _score_title(self, output: int) -> tuple[int, str]:
        from tabbyboost._explain.canvas import shorten

        outputs, names = self._fitted()._evaluator.outputs, self._output_names()
        output = Parameter("output", Integer(0, outputs - 1), 0, "").check(output)
        if len(names) > outputs:
            return output, f"log-odds of {shorten(names[1])}"
        return output, "raw score" + f" of {shorten(names[output])}" * (outputs > 1)


def _grid(column: Any, is_categorical: bool) -> list[Any]:
    """Return the values to try: quantiles and perhaps NaN, or levels and perhaps None."""
    if is_categorical:
        ids, levels = column.factorize(column.rows)
        counts = np.bincount(ids)
        commonest = np.argsort(-counts, kind="stable")[
            : min(_MOST_CATEGORIES, np.count_nonzero(counts))
        ]
        return [levels[level - 1] if level else None for level in commonest]
    numbers = column.numbers()
    finite = numbers[np.isfinite(numbers)]
    shares = np.linspace(0.01, 0.99, _MOST_NUMBERS if len(finite) else 0)
    quantiles: list[Any] = np.unique(np.sort(finite)[(shares * len(finite)).astype(int)]).tolist()
    return quantiles + [np.nan] * bool(np.isnan(numbers).any() or not quantiles)
