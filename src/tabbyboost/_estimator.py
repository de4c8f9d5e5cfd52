"""What all estimators share: fitting, saving and searching."""

import copy
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeVar

from tabbyboost import _about
from tabbyboost._constructor import Constructor
from tabbyboost._errors import CatBoostError
from tabbyboost._explain.live_curve import live_curve
from tabbyboost._files import FilePath
from tabbyboost._fitted import FittedState
from tabbyboost._fitting import Job, fit_model
from tabbyboost._input.columns import Array
from tabbyboost._keywords import also_takes
from tabbyboost._losses import LOSSES
from tabbyboost._model import Model
from tabbyboost._parameters import (
    other_spellings,
    override_parameters,
    parameter_schema,
    resolve_parameters,
)
from tabbyboost._plotting import Plotting
from tabbyboost._pool import Rows, as_rows, open_eval_sets, take_pool
from tabbyboost._progress import Listener, adapt_callback
from tabbyboost._record import describe, unpack_parameters, without_history
from tabbyboost._training import Settings, warn_if_constant

Self = TypeVar("Self", bound="Estimator")


class Estimator(Plotting):
    """Gradient boosting on oblivious trees. All fitted state lives in ``model_``."""

    def fit(
        self: Self,
        X: Any,
        y: Any = None,
        sample_weight: Any = None,
        eval_set: Any = None,
        early_stopping_rounds: int | None = None,
        *,
        baseline: Any = None,
        group_id: Any = None,
        group_weight: Any = None,
        init_model: Any = None,
        callbacks: Iterable[Any] | None = None,
        plot: bool = False,
        **overrides: Any,
    ) -> Self:
        """Train the model. If that fails, an earlier fit stays.

        Ctrl-C finishes a model from the trees built so far, and then raises.

        Parameters
        ----------
        X : array, frame, sparse matrix, list of rows or Pool
            Text and category columns are categorical. Any column may have gaps.
        y : array-like of shape (n,) or (n, n_targets)
            The targets or labels, unless X is a Pool.
        sample_weight : array-like of shape (n,), optional
            Only the ratios of weights matter. A row of weight zero is absent.
        eval_set : Pool, tuple or list of them, optional
            Measured after each tree. A tuple is ``(X, y)`` or ``(X, y, sample_weight)``.
        early_stopping_rounds : int, optional
            Overrides the parameter.
        baseline : array-like of shape (n,) or (n, n_outputs), optional
            Raw scores that the model adds to. To predict with them, put them in a Pool.
        group_id, group_weight : array-like of shape (n,), optional
            As for `Pool`.
        init_model : estimator, Model or path, optional
            A model to add trees to, on the same rows or on new ones.
        callbacks : list, optional
            Functions, or objects with ``after_iteration``, that are called after each tree with an
            ``info`` that has ``iteration``, from 1, and ``metrics``, as in `evals_result_`.
            Returning False stops the fit.
        plot : bool, default False
            Whether to draw the learning curve as the fit goes, in a notebook.
        **overrides
            Other parameters, such as ``cat_features`` or ``verbose``, for this fit alone.

        Returns
        -------
        self
        """
        training = as_rows(
            X,
            label=y,
            weight=sample_weight,
            baseline=baseline,
            group_id=group_id,
            group_weight=group_weight,
        )
        arguments = {"early_stopping_rounds": early_stopping_rounds, **overrides}
        arguments |= {"init_model": init_model, "callbacks": callbacks, "plot": plot}
        self._fit(training, open_eval_sets(eval_set), arguments)
        return self

    def grid_search(
        self,
        param_grid: Mapping[str, Any] | Sequence[Mapping[str, Any]],
        *data: Any,
        **options: Any,
    ) -> dict[str, Any]:
        """Cross-validate every combination of parameters, and refit with the best.

        All candidates must share a metric. If their class weights vary, it is taken without those.

        Parameters
        ----------
        param_grid : dict of lists, or list of them
        *data, **options
            ``X`` and ``y``, then ``cv`` (a count, a splitter or splits), ``partition_random_seed``,
            ``refit``, ``shuffle`` and ``stratified``. Anything else goes to each ``fit``.

        Returns
        -------
        dict
            The best ``params``, and their ``cv_results``.
        """
        from tabbyboost._search import every_candidate, search

        return search(self, every_candidate(param_grid), *data, **options)

    def randomized_search(
        self, param_distributions: Mapping[str, Any], *data: Any, n_iter: int = 10, **options: Any
    ) -> dict[str, Any]:
        """Do as `grid_search`, on `n_iter` draws from lists or SciPy distributions."""
        from tabbyboost._search import random_candidates, search

        seed = options.get("partition_random_seed", 0)
        return search(self, random_candidates(param_distributions, n_iter, seed), *data, **options)

    @also_takes("shap_calc_type")
    def select_features(
        self,
        X: Any,
        y: Any = None,
        eval_set: Any = None,
        features_for_select: Any = None,
        num_features_to_select: int | None = None,
        algorithm: str | None = None,
        steps: int | None = None,
        *,
        train_final_model: bool = True,
        **fit_arguments: Any,
    ) -> dict[str, Any]:
        """Drop the least useful columns in steps, with a new fit for each step.

        Parameters
        ----------
        X, y, eval_set
            As for `fit`. Columns are judged by ``eval_metric`` on the last ``eval_set``, or else on
            a held-out fifth of the rows.
        features_for_select : list or str, optional
            The columns that may go, also as text such as "0,2-5,age"; all by default.
        num_features_to_select : int
            How many of those to keep.
        algorithm : str, optional
            "RecursiveByLossFunctionChange", which the default and "RecursiveByShapValues" mean, or
            "RecursiveByPredictionValuesChange".
        steps : int, default 5
        train_final_model : bool, default True
            Whether to fit this estimator on all the rows, ignoring the dropped columns.
        **fit_arguments
            Passed to each ``fit``, but for CatBoost's ``shap_calc_type``, since values are exact.

        Returns
        -------
        dict
            ``selected_features`` and ``eliminated_features``, each also with ``_names``, and a
            ``loss_graph`` of the ``loss_values`` at each ``removed_features_count``.
        """
        from tabbyboost._explain.selection import select_features

        pool = take_pool(X, y, fit_arguments)
        evaluation = open_eval_sets(eval_set)
        wanted = features_for_select, num_features_to_select, steps, algorithm
        summary, ignored = select_features(self, pool, evaluation, wanted, fit_arguments)
        if train_final_model:
            self._fit(pool, evaluation, fit_arguments | {"ignored_features": ignored})
        return summary

    def set_params(self: Self, **params: Any) -> Self:
        """Change parameters. Setting one by any of its names resets its other names."""
        return super().set_params(**other_spellings(params) | params)

    def copy(self: Self) -> Self:
        """Return an independent estimator with the same parameters and model."""
        return copy.deepcopy(self)

    def shrink(self: Self, ntree_end: int, ntree_start: int = 0) -> Self:
        """Keep only the trees in this half-open range.

        Returns
        -------
        self
        """
        model = self._fitted()
        trees = model._tree_range(ntree_start, ntree_end)
        record = model._record if trees.start == 0 else without_history(model._record)
        record = record | {
            "calibration": None,
            "length": record["length"] * len(trees) / model.tree_count,
        }
        self.model_ = Model(model._evaluator.slice(trees.start, trees.stop, describe(record)))
        return self

    @also_takes(fname="path")
    def save_model(self, path: Any, format: str = "tbm") -> None:
        """Save the fitted estimator. If that fails, a file that was there stays whole.

        Parameters
        ----------
        path : str, path-like or binary file
        format : {"tbm", "json", "onnx"}
            Only "tbm" can be loaded again. "cbm" is taken to mean it too, with a warning that
            CatBoost cannot read the file.
        """
        if format == "cbm":
            warnings.warn(
                "writing tabbyboost's own format, which CatBoost cannot read", stacklevel=2
            )
        model = self._fitted()._with_policy(vars(self)["unknown_categories"])
        model.save(path, "tbm" if format == "cbm" else format)

    @also_takes(fname="path")
    def load_model(
        self: Self, path: Any = None, format: str = "tbm", *, stream: Any = None, blob: Any = None
    ) -> Self:
        """Replace this estimator's model and parameters by those that `save_model` wrote.

        An ``unknown_categories`` that warns or refuses stays as it is.

        Parameters
        ----------
        path : str, path-like, bytes or binary file
        format : {"tbm", "cbm"}
            Both mean what they do for `save_model`.
        stream, blob : optional
            CatBoost's names for a file and for bytes.

        Returns
        -------
        self
        """
        if format not in ("tbm", "cbm"):
            raise CatBoostError(f"format must be 'tbm', not {format!r}; exports cannot be loaded")
        policy = vars(self)["unknown_categories"]
        self._adopt(Model.load(next((x for x in (path, stream) if x is not None), blob)))
        return self if policy == "prior" else self.set_params(unknown_categories=policy)

    @classmethod
    def get_parameter_schema(cls) -> dict[str, Any]:
        """Return a JSON Schema of the constructor's arguments."""
        return parameter_schema(cls._NAME, LOSSES[cls._NAME])

    @classmethod
    def get_capabilities(cls) -> list[str]:
        """Return what the estimator can do."""
        return [f"{loss} loss" for loss in LOSSES[cls._NAME]] + list(_about.CAPABILITIES)

    @classmethod
    def get_complexity(cls) -> str:
        """Return the cost of training and of prediction."""
        return _about.COMPLEXITY

    @classmethod
    def get_references(cls) -> list[str]:
        """Return the papers that describe the method."""
        return list(_about.REFERENCES)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.sparse = True
        return tags

    def _fit(
        self,
        training: Rows,
        evaluation: list[Rows],
        arguments: dict[str, Any],
        classes: Array | None = None,
    ) -> None:
        settings, listeners = self._read_arguments(arguments)
        job = Job(settings, training, evaluation, listeners, classes)
        model, was_interrupted = fit_model(job)
        warn_if_constant(model)
        self.model_ = model
        if was_interrupted:
            raise KeyboardInterrupt

    def _read_arguments(self, arguments: dict[str, Any]) -> tuple[Settings, list[Listener]]:
        given = resolve_parameters(vars(self))
        init_model = arguments.pop("init_model", None)
        earlier = None if init_model is None else as_model(init_model, "init_model")
        listeners = [
            adapt_callback(callback) for callback in arguments.pop("callbacks", None) or ()
        ]
        plots = arguments.pop("plot", False)
        parameters = override_parameters(given, arguments)
        if plots:
            listeners += live_curve(parameters["metric_period"])
        return Settings(self._NAME, given, parameters, earlier), listeners

    def _adopt(self: Self, model: Model) -> Self:
        saved = model._record["estimator"]
        if saved != self._NAME:
            raise CatBoostError(f"the file holds a {saved}, not a {self._NAME}; use load_model")
        Constructor.__init__(self, **unpack_parameters(model._record["parameters"]))
        self.model_ = model
        return self


def as_model(source: FittedState | Model | FilePath, argument: str) -> Model:
    """Return the model that an argument holds or names."""
    if isinstance(source, FittedState):
        return source._fitted()
    if isinstance(source, Model):
        return source
    if not isinstance(source, str | bytes) and not hasattr(source, "__fspath__"):
        kind = f"{type(source).__module__}.{type(source).__name__}"
        raise TypeError(f"{argument} must be a tabbyboost estimator, a Model or a path, not {kind}")
    return Model.load(source)
