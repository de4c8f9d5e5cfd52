"""The base class of the estimators. Its methods only pass their arguments to the layers below."""

import copy
import inspect
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, ClassVar, Self, SupportsIndex, cast

import numpy as np
from numpy.typing import NDArray

from tabbyboost import _core
from tabbyboost._compat import arguments as compat
from tabbyboost._errors import CatBoostError, warn
from tabbyboost._estimators import about
from tabbyboost._files import FilePath
from tabbyboost._input.containers import as_table, table_of_row
from tabbyboost._input.dataset import Dataset
from tabbyboost._input.groups import list_splits
from tabbyboost._inspection.importance import feature_importance, value_changes
from tabbyboost._inspection.shap import shap_explanation
from tabbyboost._inspection.words import word_effects
from tabbyboost._metrics import measure
from tabbyboost._model.edit import keep_trees
from tabbyboost._model.metadata import Task
from tabbyboost._model.model import Model, predictor_of
from tabbyboost._model.predictor import Predictor, Request
from tabbyboost._model.uncertainty import predict_virtual_ensemble
from tabbyboost._parameters import (
    PARAMETERS,
    other_spellings,
    parameter_schema,
    resolve_overrides,
    resolve_parameters,
    suggest,
)
from tabbyboost._parameters.keywords import also_takes
from tabbyboost._parameters.kinds import CODES
from tabbyboost._parameters.parameter import check_argument
from tabbyboost._plots import model_plots as plots
from tabbyboost._plots.live_curve import live_curve, show_curves
from tabbyboost._pool import Pool, as_dataset, open_eval_sets, take_dataset
from tabbyboost._selection.features import select_features
from tabbyboost._selection.folds import MOST_FOLDS, has_classes, make_splits
from tabbyboost._selection.search import every_candidate, random_candidates, search
from tabbyboost._sklearn import BaseEstimator, NotFittedError
from tabbyboost._training.callbacks import adapt_callback
from tabbyboost._training.config import FitConfig
from tabbyboost._training.local import FitInterrupted, fit_model
from tabbyboost._training.losses import LOSSES

ClassWeights = Sequence[float] | Mapping[Any, float] | str | None

_PERIODS = PARAMETERS["metric_period"].kind


class Estimator(BaseEstimator):
    """Gradient boosting on oblivious trees. All fitted state lives in ``model_``.

    The constructor stores its arguments unchecked, as scikit-learn requires.
    """

    _TASK: ClassVar[Task]
    model_: Model
    eval_metric: Any
    unknown_categories: str

    def __init__(
        self,
        iterations: int | None = None,
        depth: int | None = None,
        learning_rate: float | None = None,
        l2_leaf_reg: float | None = None,
        border_count: int = 128,
        bagging_temperature: float = 1.0,
        random_strength: float = 1.0,
        cat_features: Iterable[int | str] | None = None,
        verbose: bool | int = False,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        *,
        loss_function: Any = None,
        effort: str | None = None,
        derived_features: bool | Iterable[Iterable[int | str]] | None = None,
        members: Sequence[Mapping[str, Any]] | None = None,
        boosting_type: str | None = None,
        thread_count: int | None = None,
        has_time: bool = False,
        validation: Any = None,
        group_copies: bool | None = None,
        permutation_count: int | None = None,
        bootstrap_type: str | None = None,
        subsample: float | None = None,
        rsm: float = 1.0,
        features_per_tree: int | None = None,
        border_step: int | None = None,
        leaf_estimation_iterations: int | None = None,
        min_data_in_leaf: int = 1,
        nan_mode: str | None = None,
        text_features: Iterable[int | str] | None = None,
        embedding_features: Iterable[int | str] | None = None,
        column_formats: Mapping[int | str, str] | None = None,
        date_parts: bool = True,
        smoothed_dates: Iterable[int | str] | None = None,
        ignored_features: Iterable[int | str] | None = None,
        feature_weights: Sequence[float] | Mapping[int | str, float] | None = None,
        monotone_constraints: Sequence[int] | Mapping[int | str, int] | str | None = None,
        interaction_constraints: Iterable[Iterable[int | str]] | None = None,
        posterior_sampling: bool = False,
        one_hot_max_size: int = 10,
        max_ctr_complexity: int = 4,
        model_size_reg: float = 0.5,
        unknown_categories: str = "prior",
        used_ram_limit: int | str | None = None,
        class_weights: ClassWeights = None,
        auto_class_weights: str | None = None,
        scale_pos_weight: float | None = None,
        eval_metric: Any = None,
        custom_metric: Any = None,
        metric_period: int = 1,
        early_stopping_rounds: int | None = None,
        od_type: str | None = None,
        use_best_model: bool | None = None,
        time_limit: float | None = None,
        snapshot_file: FilePath | None = None,
        snapshot_interval: float = 5.0,
        save_snapshot: bool | None = None,
        allow_writing_files: bool = True,
        n_estimators: int | None = None,
        num_boost_round: int | None = None,
        num_trees: int | None = None,
        max_depth: int | None = None,
        eta: float | None = None,
        reg_lambda: float | None = None,
        max_bin: int | None = None,
        silent: bool | None = None,
        logging_level: str | None = None,
        random_seed: int | None = None,
        objective: Any = None,
        n_jobs: int | None = None,
        colsample_bylevel: float | None = None,
        min_child_samples: int | None = None,
        class_weight: ClassWeights = None,
        custom_loss: Any = None,
        od_wait: int | None = None,
        **catboost_only: Any,
    ) -> None:
        arguments = dict(locals())
        del arguments["self"], arguments["catboost_only"]
        vars(self).update(arguments, **compat.with_defaults(catboost_only, self._TASK.value))

    # scikit-learn finds the parameters in the signature.
    __init__.__signature__ = compat.signature_with_parameters(__init__)  # type: ignore[attr-defined]

    # Fitting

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
            Columns may hold numbers, categories, dates, amounts or free text, typed or as
            ``read_csv`` leaves them. Any column may have missing values.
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
        timestamp : str or array-like of shape (n,), optional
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
            Other parameters, such as ``validation`` or ``verbose``, for this fit alone.

        Returns
        -------
        self
        """
        if compat.lists_columns(sample_weight, X):
            overrides["cat_features"], sample_weight = sample_weight, None
        columns = {"baseline": baseline, "group_id": group_id, "group_weight": group_weight}
        training = as_dataset(X, label=y, weight=sample_weight, timestamp=timestamp, **columns)
        overrides |= {"early_stopping_rounds": early_stopping_rounds}
        config = self._configure(init_model=init_model, callbacks=callbacks, plot=plot, **overrides)
        return self._fit(config, training, open_eval_sets(eval_set))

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
        return self._search(every_candidate(param_grid), *data, **options)

    def randomized_search(
        self,
        param_distributions: Mapping[str, Any],
        X: Any,
        y: Any = None,
        cv: Any = 3,
        n_iter: int = 10,
        partition_random_seed: int = 0,
        **options: Any,
    ) -> dict[str, Any]:
        """Do as `grid_search`, on `n_iter` distinct draws from lists or SciPy distributions."""
        candidates = random_candidates(param_distributions, n_iter, partition_random_seed)
        return self._search(candidates, X, y, cv, partition_random_seed, **options)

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
            As for `fit`. Columns are rated by ``eval_metric`` on the last ``eval_set``, or else on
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
        dataset, evaluation = (
            take_dataset(X, y, fit_arguments, vars(self)),
            open_eval_sets(eval_set),
        )
        wanted = features_for_select, num_features_to_select, algorithm, steps
        config = self._configure(**fit_arguments)
        summary, config = select_features(config, dataset, evaluation, *wanted)
        if train_final_model:
            self._fit(config, dataset, evaluation)
        return summary

    # Predicting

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
        model, table, threads = self._serving(), as_table(X), self._threads(thread_count)
        if ntree_start == ntree_end == 0:
            predictions = model.predict_table(table, prediction_type, threads)
        else:
            request = model.request(table, threads, ntree_start, ntree_end)
            predictions = model.predict(request, prediction_type)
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
        return self._fitted().under_policy(self.unknown_categories).predict_one(row)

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
        model, request = self._request(table := as_table(X), thread_count, ntree_start, ntree_end)
        period, trees = check_argument("eval_period", _PERIODS, eval_period), request.trees
        ends = [*range(trees.start + period, trees.stop, period), trees.stop]
        batches = model.staged_predict(request, prediction_type, ends)
        return (stage if table is X else stage[0] for batch in batches for stage in batch)

    @also_takes("tmp_dir")
    def eval_metrics(
        self,
        data: Pool,
        metrics: Any,
        ntree_start: int = 0,
        ntree_end: int = 0,
        eval_period: int = 1,
        thread_count: int | None = None,
        plot: bool = False,
    ) -> dict[str, list[float]]:
        """Measure the model after its first tree, every `eval_period` more, and its last.

        Parameters
        ----------
        data : Pool
            With labels.
        metrics : str, function or list of them
            As for ``custom_metric``.
        ntree_start : int, default 0
            The first tree after which to measure. As in CatBoost, those before it still count.
        ntree_end, eval_period, thread_count
            As for `staged_predict`.
        plot : bool, default False
            Whether to draw each metric, in a notebook.

        Returns
        -------
        dict of list of float
        """
        if not isinstance(data, Pool):
            raise TypeError(f"data must be a Pool with labels, not {type(data).__name__}")
        model, request = self._request(data, thread_count, ntree_start, ntree_end)
        period = check_argument("eval_period", _PERIODS, eval_period)
        curves = measure(model, request, check_argument("metrics", CODES, metrics), period)
        if plot:
            show_curves(curves, len(request.trees), period)
        return curves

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
        model, request = self._request(X, thread_count, 0, ntree_end)
        return predict_virtual_ensemble(model, request, prediction_type, virtual_ensembles_count)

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
        model, request = self._request(table := as_table(X), thread_count, ntree_start, ntree_end)
        leaves = model.find_leaves(request)
        return leaves if table is X else leaves[0]

    # Explaining

    @property
    def feature_importances_(self) -> NDArray[np.float64]:
        """Each column's PredictionValuesChange. They add up to 100."""
        return value_changes(self._fitted())

    @also_takes("verbose", "shap_calc_type", "shap_mode", fstr_type="type")
    def get_feature_importance(
        self,
        data: Any = None,
        type: str = "FeatureImportance",
        prettified: bool = False,
        thread_count: int | None = None,
    ) -> Any:
        """Return importances or SHAP values, in CatBoost's shapes.

        Parameters
        ----------
        data : optional
            Anything that `predict` takes. LossFunctionChange needs a Pool with labels.
        type : str
            "PredictionValuesChange", which the default means, weighs leaves by `data` if it is
            given. The others are "LossFunctionChange", "Interaction", "ShapValues" and
            "ShapInteractionValues".
        prettified : bool, default False
            Whether to return a pandas frame, sorted by importance.
        thread_count : int, optional

        Returns
        -------
        ndarray or DataFrame
            An importance for each of F columns; or rows of two positions and their interaction; or
            SHAP values of shape (n, F + 1), ending with the expected raw score, or of shape
            (n, F + 1, F + 1) for interactions. Several outputs add an axis after n.
        """
        request = None if data is None else self._request(as_table(data), thread_count)[1]
        return feature_importance(self._fitted(), request, type, self.eval_metric, prettified)

    def explain(self, X: Any) -> Any:
        """Return SHAP values of the raw scores, ready for the plots of the ``shap`` package.

        Parameters
        ----------
        X
            As for `predict`.

        Returns
        -------
        shap.Explanation
            Of shape (n, n_features), or (n, n_features, n_outputs).
        """
        return shap_explanation(*self._request(as_table(X)))

    def explain_words(self, row: Any) -> dict[str, dict[str, Any]]:
        """Tell which words of a row's free text mattered.

        Parameters
        ----------
        row
            As for `predict_one`.

        Returns
        -------
        dict
            For each column of text, its words, the weightiest first, with how much higher the raw
            score is than if the word were unknown: a float, or an array with one for each output.
        """
        return word_effects(*self._request(table_of_row(row)))

    def describe_features(self) -> dict[str, dict[str, Any]]:
        """Tell how each column was read, and what was derived from it, as `Model` does."""
        return Model(self._fitted()).describe_features()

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
        model, request = self._fitted(), None if data is None else self._request(as_table(data))[1]
        return plots.plot_importance(model, request, type, self.eval_metric, max_features, ax)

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
        return plots.plot_learning_curve(self._fitted(), metric, ax)

    @also_takes("pool")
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
        return plots.plot_tree(self._fitted(), tree_idx, output, ax)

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
        return plots.plot_partial_dependence(*self._request(as_table(X)), feature, ax)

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
        table = row[None] if isinstance(row, np.ndarray) and row.ndim == 1 else as_table(row)
        return plots.plot_explanation(*self._request(table), output, max_features, ax)

    # Changing, saving and loading

    def set_params(self, **params: Any) -> Self:
        """Change parameters. Setting one by any of its names resets its other names."""
        if unknown := params.keys() - vars(self).keys():
            raise CatBoostError(f"Invalid parameter {suggest(min(unknown))}")
        super().set_params(**other_spellings(params) | params)
        if "unknown_categories" in params and self.is_fitted():
            self.model_ = Model(self._serving())
        return self

    def copy(self) -> Self:
        """Return an independent estimator with the same parameters and model."""
        return copy.deepcopy(self)

    def shrink(self, ntree_end: int, ntree_start: int = 0) -> Self:
        """Keep only the trees in this half-open range.

        Returns
        -------
        self
        """
        self.model_ = Model(keep_trees(self._fitted(), ntree_start, ntree_end))
        return self

    @also_takes("export_parameters", "pool", fname="path")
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
            warn("writing tabbyboost's own format, which CatBoost cannot read")
        Model(self._serving()).save(path, "tbm" if format == "cbm" else format)

    @also_takes(fname="path")
    def load_model(
        self, path: Any = None, format: str = "tbm", *, stream: Any = None, blob: Any = None
    ) -> Self:
        """Replace this estimator's model and parameters by those of a file, ours or CatBoost's.

        An ``unknown_categories`` that warns or refuses stays as it is.

        Parameters
        ----------
        path : str, path-like, bytes or binary file
        format : {"tbm", "cbm", "json"}
            It is told from the content. Our own JSON is an export, and cannot be loaded.
        stream, blob : optional
            CatBoost's names for a file and for bytes.

        Returns
        -------
        self
        """
        if format not in ("tbm", "cbm", "json"):
            raise CatBoostError(f"format must be 'tbm', not {format!r}; exports cannot be loaded")
        model = Model.load(next((x for x in (path, stream) if x is not None), blob))
        metadata, policy = predictor_of(model).metadata, self.unknown_categories
        if metadata.task is not self._TASK:
            saved, own = metadata.task.value, self._TASK.value
            raise CatBoostError(f"the file holds a {saved}, not a {own}; use load_model")
        Estimator.__init__(self, **copy.deepcopy(metadata.parameters))
        if (loss := metadata.used_parameters["loss_function"]) != "Custom":
            self.set_params(loss_function=loss)
        self.model_ = model
        return self if policy == "prior" else self.set_params(unknown_categories=policy)

    # What the estimator tells about itself

    def is_fitted(self) -> bool:
        """Tell whether there is a model."""
        return "model_" in vars(self)

    def get_all_params(self) -> dict[str, Any]:
        """Return the parameters of the last fit, with the values that were chosen from the data."""
        used = copy.deepcopy(dict(self._fitted().parameters))
        return used | {"random_seed": used["random_state"]}

    def get_param(self, key: str) -> Any:
        """Return one of the constructor's arguments."""
        return self.get_params()[key]

    @property
    def n_features_in_(self) -> int:
        """The number of columns in the training table."""
        return len(self._fitted().schema.names)

    @property
    def feature_names_in_(self) -> NDArray[np.object_]:
        """The names of the training table's columns, if it had any."""
        return self._fitted().schema.names_array()

    @property
    def feature_names_(self) -> list[str]:
        """The columns' names, or their positions as text if they had none."""
        return list(self._fitted().schema.names)

    def get_text_feature_indices(self) -> list[int]:
        """Return the positions of the columns of free text."""
        return self._fitted().schema.positions_holding(_core.Content.TEXT)

    def get_embedding_feature_indices(self) -> list[int]:
        """Return the positions of the columns of vectors."""
        return self._fitted().schema.positions_holding(_core.Content.VECTORS)

    def get_cat_feature_indices(self) -> list[int]:
        """Return the positions of the categorical columns."""
        return self._fitted().schema.categorical_positions()

    @property
    def tree_count_(self) -> int:
        """The number of trees in the model."""
        return self._fitted().tree_count

    @property
    def learning_rate_(self) -> float:
        """The learning rate of the last fit."""
        return float(self._fitted().parameters["learning_rate"])

    @property
    def random_seed_(self) -> int:
        """The seed of the last fit."""
        return int(self._fitted().parameters["random_state"])

    @property
    def best_iteration_(self) -> int | None:
        """The tree, counted from 0, with the best ``eval_metric`` on the last ``eval_set``.

        Like `evals_result_`, it leaves out the trees of an ``init_model``.
        """
        return self._fitted().metadata.best_iteration

    @property
    def best_score_(self) -> dict[str, dict[str, float]]:
        """The best value in each list of `evals_result_`."""
        return {name: compat.ByMetric(x) for name, x in self._fitted().metadata.best_score.items()}

    @property
    def evals_result_(self) -> dict[str, dict[str, list[float]]]:
        """Each metric after each tree, on the training rows ("learn") and each ``eval_set``."""
        history = self._fitted().metadata.evals_result
        return {
            name: compat.ByMetric({k: list(v) for k, v in series.items()})
            for name, series in history.items()
        }

    def get_best_iteration(self) -> int | None:
        """Return `best_iteration_`."""
        return self.best_iteration_

    def get_best_score(self) -> dict[str, dict[str, float]]:
        """Return `best_score_`."""
        return self.best_score_

    def get_evals_result(self) -> dict[str, dict[str, list[float]]]:
        """Return `evals_result_`."""
        return self.evals_result_

    @classmethod
    def get_parameter_schema(cls) -> dict[str, Any]:
        """Return a JSON Schema of the constructor's arguments."""
        return parameter_schema(cls._TASK.value, LOSSES[cls._TASK])

    @classmethod
    def get_capabilities(cls) -> list[str]:
        """Return what the estimator can do."""
        return [f"{loss} loss" for loss in LOSSES[cls._TASK]] + list(about.CAPABILITIES)

    @classmethod
    def get_complexity(cls) -> str:
        """Return the cost of training and of prediction."""
        return about.COMPLEXITY

    @classmethod
    def get_references(cls) -> list[str]:
        """Return the papers that describe the method."""
        return list(about.REFERENCES)

    def __sklearn_is_fitted__(self) -> bool:
        return self.is_fitted()

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.sparse = True
        return tags

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        # A fitted model is worth more than a local function that pickle cannot name.
        make, arguments, state = cast(Any, super().__reduce_ex__(max(int(protocol), 2)))[:3]
        return make, arguments, without_local_functions(state) if self.is_fitted() else state

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        twin = copy.copy(self)
        vars(twin).update(copy.deepcopy(vars(self), memo))
        return twin

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Parameters that a pickle lacks take their defaults.
        Estimator.__init__(self)
        if "__model" in state:  # CatBoost pickled it.
            self.load_model(state["__model"])
            return
        vars(self).update({name: state[name] for name in state if name != "_sklearn_version"})

    def _fitted(self) -> Predictor:
        try:
            return self.model_._predictor  # noqa: SLF001 (a call would slow single rows)
        except AttributeError:
            message = f"this {self._TASK.value} is not fitted; call fit or load_model first"
            raise NotFittedError(message) from None

    def _serving(self) -> Predictor:
        """Return the model under ``unknown_categories``, which may be set after the fit."""
        return self._fitted().under_policy(self.unknown_categories)

    def _threads(self, thread_count: int | None) -> int | None:
        given = vars(self)
        if thread_count is None and (given["thread_count"], given["n_jobs"]) != (None, None):
            thread_count = PARAMETERS["thread_count"].resolve(given)
        return thread_count

    def _request(
        self, X: Any, thread_count: int | None = None, first: int = 0, end: int = 0
    ) -> tuple[Predictor, Request]:
        model = self._serving()
        return model, model.request(X, self._threads(thread_count), first, end)

    def _configure(self, **fit_arguments: Any) -> FitConfig:
        return configure(self._TASK, vars(self), **fit_arguments)

    def _fit(self, config: FitConfig, training: Dataset, evaluation: list[Dataset]) -> Self:
        try:
            self.model_ = Model(fit_model(config, training, evaluation))
        except FitInterrupted as interruption:
            self.model_ = Model(interruption.model)
            raise KeyboardInterrupt from None
        return self

    @also_takes("calc_cv_statistics", "search_by_train_test_split", "train_size")
    def _search(
        self,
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
        dataset, config = (
            take_dataset(X, y, fit_arguments, vars(self)),
            self._configure(**fit_arguments),
        )
        if cv is None or isinstance(cv, int):
            mix = has_classes(config, dataset) if stratified is None else stratified
            seed = partition_random_seed if shuffle else None
            cv = make_splits(dataset, 3 if cv is None else cv, None, seed, stratified=mix)
        trials = [copy.copy(self).set_params(**candidate) for candidate in candidates]
        configs = [config._replace(given=resolve_parameters(vars(trial))) for trial in trials]
        best = search(candidates, configs, dataset, list_splits(dataset, cv, "cv", MOST_FOLDS))
        if refit:
            self.set_params(**best["params"])
            self._fit(configs[candidates.index(best["params"])], dataset, [])
        return best


def configure(
    task: Task,
    given: Mapping[str, Any],
    /,
    init_model: Any = None,
    callbacks: Iterable[Any] | None = None,
    plot: bool = False,
    **overrides: Any,
) -> FitConfig:
    """Check an estimator's parameters, and the arguments of a fit other than its rows."""
    if "eval_set" in overrides:
        raise CatBoostError("cross-validation takes no eval_set")
    config = FitConfig(task, resolve_parameters(given), resolve_overrides(overrides))
    compat.warn_of_idle(config.parameters)
    listeners = list(map(adapt_callback, callbacks or ()))
    return config._replace(
        init_model=None if init_model is None else as_predictor(init_model, "init_model"),
        listeners=listeners + (live_curve(config.parameters["metric_period"]) if plot else []),
    )


def without_local_functions(state: dict[str, Any]) -> dict[str, Any]:
    """Replace by None each parameter that holds a lambda or a nested function, and warn."""

    def is_local(value: Any) -> bool:
        if isinstance(value, list | tuple):
            return any(map(is_local, value))
        return inspect.isfunction(value) and "<" in value.__qualname__

    if names := [name for name, value in state.items() if is_local(value)]:
        warn(f"pickle cannot name a local function, so set {' and '.join(names)} again to refit")
    return state | dict.fromkeys(names)


def as_predictor(source: Estimator | Model | FilePath, argument: str) -> Predictor:
    """Return the model that an argument holds or names."""
    source = getattr(source, "estimator", source)  # As the general CatBoost class holds one.
    if isinstance(source, Estimator):
        return source._fitted()  # noqa: SLF001
    if not isinstance(source, Model | str | bytes) and not hasattr(source, "__fspath__"):
        kind = f"{type(source).__module__}.{type(source).__name__}"
        raise TypeError(f"{argument} must be a tabbyboost estimator, a Model or a path, not {kind}")
    return predictor_of(source if isinstance(source, Model) else Model.load(source))
