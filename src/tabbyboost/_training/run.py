"""One run of the core, which a local fit and each Dask worker make in the same way."""

import functools
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from tabbyboost import _core
from tabbyboost._errors import CatBoostError, warn
from tabbyboost._files import write_atomically
from tabbyboost._input.columns import Array
from tabbyboost._input.labels import LabelledTable
from tabbyboost._input.learning import found_parameters
from tabbyboost._input.schema import Schema
from tabbyboost._input.targets import Floats
from tabbyboost._metrics import collect_metrics, is_for_each_class, metric_name
from tabbyboost._model.metadata import ModelMetadata
from tabbyboost._model.predictor import Predictor
from tabbyboost._training.callbacks import Listener, dataset_names, dispatcher
from tabbyboost._training.config import FitConfig
from tabbyboost._training.losses import choose_loss
from tabbyboost._training.members import member_parameters
from tabbyboost._training.options import chosen_parameters, make_options, snapshot_path


class DataSummary(NamedTuple):
    """What reading the rows has shown."""

    schema: Schema
    classes: Array | None
    class_weights: Floats | None
    has_groups: bool
    eval_set_count: int
    groups_are_implicit: bool = False
    """Whether the core gets the rows of each timestamp as a group, where the caller gave none."""


class Run:
    """A fit whose loss and metrics are chosen."""

    def __init__(self, config: FitConfig, summary: DataSummary, targets: Floats) -> None:
        """Named metrics need only the dimensions of the `targets`."""
        self._config, self._summary, parameters = config, summary, config.parameters
        self._class_count = classes = 0 if summary.classes is None else len(summary.classes)
        self._target_shape = targets.shape[1:]
        self._loss = loss = choose_loss(config, classes, targets)
        eval_metric = parameters["eval_metric"] or loss.metric
        if classes > 2 and is_for_each_class(eval_metric):
            raise CatBoostError(
                f"eval_metric={eval_metric!r} is a figure of one class: add ':class=N', "
                "or use Accuracy, TotalF1, MCC or AUC"
            )
        wanted = [loss.metric, eval_metric, *(parameters["custom_metric"] or ())]
        self._metrics = collect_metrics(wanted, targets, classes)
        # A function may have been renamed, but it comes right after the loss.
        is_function = not isinstance(eval_metric, str) and eval_metric is not loss.metric
        self._eval_metric = list(self._metrics)[1] if is_function else metric_name(eval_metric)
        self._datasets = dataset_names(summary.eval_set_count)

    def options(self, **overrides: Any) -> _core.Options:
        """Translate the parameters for the core."""
        return make_options(
            self._config.overridden(**overrides),
            self._loss.spelling,
            self._summary.schema,
            has_eval_set=self._summary.eval_set_count > 0,
            has_groups=self._summary.has_groups,
            groups_are_implicit=self._summary.groups_are_implicit,
        )

    def check_distributed(self) -> None:
        """Raise what the core would refuse in a fit across workers."""
        target_count, metrics = (*self._target_shape, 1)[0], list(self._metrics.values())
        _core.validate_distributed(self.options(), self._class_count, target_count, metrics)

    def after_tree(self, listeners: Sequence[Listener]) -> _core.AfterTree | None:
        """Return what tells the listeners of each tree."""
        return dispatcher(listeners, self._datasets, list(self._metrics), self._eval_metric)

    def open_snapshot(self) -> tuple[bytes, Callable[[bytes], None] | None]:
        """Return the snapshot to resume from, or no bytes, and what saves the next, if any."""
        if not (path := snapshot_path(self._config.parameters)):
            return b"", None
        content = Path(path).read_bytes() if Path(path).exists() else b""
        return content, functools.partial(write_atomically, path)

    def train(
        self, options: _core.Options, tables: Sequence[LabelledTable], **arguments: Any
    ) -> _core.TrainResult:
        """Train on the first table, and measure on the others. The `arguments` go to the core."""
        init_model = self._config.init_model
        return _core.train(
            training=tables[0],
            evaluation=tables[1:],
            classes=self._class_count,
            metrics=list(self._metrics.values()),
            eval_metric=list(self._metrics).index(self._eval_metric),
            options=options,
            members=[self.options(**x) for x in member_parameters(self._config.parameters)],
            custom_loss=self._loss.derivatives,
            init_model=None if init_model is None else init_model.evaluator,
            fingerprint=self._config.fingerprint(),
            **arguments,
        )

    def finish(self, options: _core.Options, result: _core.TrainResult) -> Predictor:
        """Return the model, which includes the trees of an init model."""
        config, schema, init_model = self._config, self._summary.schema, self._config.init_model
        used = (
            config.parameters
            | chosen_parameters(options, result, schema)
            | found_parameters(schema)
            | {"eval_metric": config.parameters["eval_metric"] or self._loss.metric}
        )
        description = ModelMetadata(
            task=config.task,
            parameters=config.given,
            used_parameters=used | ({"loss_function": "Custom"} if self._loss.derivatives else {}),
            is_named=schema.is_named,
            classes=self._summary.classes,
            class_weights=self._summary.class_weights,
            is_multilabel=self._class_count > 0 and bool(self._target_shape),
            rate_sum=options.init_model_rate_sum + result.rate_sum,
            is_centred=init_model is not None and init_model.metadata.is_centred,
            eval_metric=self._eval_metric,
            built_trees=result.built_trees,
            best_iteration=result.best_iteration,
            **self._history(result),
        ).describe()
        evaluator = result.take_evaluator(description)
        if init_model is not None:
            terms = [(init_model.evaluator, 1.0), (evaluator, 1.0)]
            evaluator = _core.Evaluator.sum(terms, description)
        return Predictor(evaluator)

    def _history(self, result: _core.TrainResult) -> dict[str, Any]:
        rises = dict(zip(self._metrics, result.higher_is_better, strict=True))
        history = {
            dataset: {name: values for name, values in zip(rises, series, strict=True) if values}
            for dataset, series in zip(self._datasets, result.history, strict=False)
        }
        best = {
            dataset: {name: (max if rises[name] else min)(x) for name, x in series.items()}
            for dataset, series in history.items()
        }
        return {"evals_result": history, "best_score": best, "higher_is_better": rises}


def eval_set_names(count: int) -> list[str]:
    """Name the evaluation datasets as the caller knows them."""
    return ["eval_set"] if count == 1 else [f"eval_set[{index}]" for index in range(count)]


def describe_overfit(result: _core.TrainResult) -> str | None:
    """Return the warning that is due if the guard shortened the fit."""
    if result.overfit is None:
        return None
    return (
        f"the rows seem to be related, as visits of a patient, nearby times or copies are: on "
        f"held-out {result.overfit}, the fit that random rows prefer was overfitted, so this one "
        "stops earlier. Say how the rows are related, with group_id or timestamp, or give your own "
        "folds as validation. If new rows will repeat these, give validation='random'"
    )


def warn_about(model: Predictor, overfit: str | None) -> None:
    """Tell the caller of ``fit`` of the guard, of a constant model, and of misspelt levels."""
    schema = model.schema
    listed = schema.positions(model.parameters["cat_features"], "cat_features")
    for index, level in model.evaluator.find_twin_levels().items():
        if index not in listed and not schema.readings[index].is_scored:
            warn(
                f"column {schema.names[index]!r} has levels that differ from {level!r} only in "
                "letter case, spaces or the encoding of accents, and they are kept apart. Spell "
                "them alike or, if they do differ, list the column in cat_features"
            )
    if overfit is not None:
        warn(overfit)
    if model.evaluator.split_count == 0:
        warn("the model is a constant: the target is one, or no column tells the rows apart")
