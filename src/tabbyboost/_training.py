"""One run of the core: from the choices of a fit to its model."""

from __future__ import annotations

import functools
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from tabbyboost import _core
from tabbyboost._errors import CatBoostError
from tabbyboost._files import write_atomically
from tabbyboost._input.columns import Array
from tabbyboost._input.schema import Schema
from tabbyboost._input.targets import Floats
from tabbyboost._labelled import Labelled
from tabbyboost._losses import Loss, choose_loss
from tabbyboost._metrics import collect_metrics, is_for_each_class, metric_name
from tabbyboost._model import Model
from tabbyboost._options import chosen_parameters, make_options, snapshot_path
from tabbyboost._parameters import PARAMETERS
from tabbyboost._progress import Listener, dispatcher, table_names
from tabbyboost._record import Record, describe, fingerprint, pack_labels, pack_parameters


class Settings(NamedTuple):
    """What the caller asks of a fit, apart from its rows."""

    estimator: str
    given: dict[str, Any]
    """The estimator's own parameters."""
    parameters: dict[str, Any]
    """The same, with the overrides of this fit."""
    earlier: Model | None

    @property
    def loss(self) -> Any:
        """The loss that is given or inherited, if any."""
        given = self.parameters["loss_function"]
        return self.earlier._used("loss_function") if given is None and self.earlier else given


class Findings(NamedTuple):
    """What reading the rows has shown."""

    schema: Schema
    classes: Array | None
    class_weights: Floats | None
    has_groups: bool
    eval_set_count: int


class Training(NamedTuple):
    """A fit whose choices are all made."""

    settings: Settings
    findings: Findings
    loss: Loss
    metrics: dict[str, _core.Metric]
    """With the loss first."""
    judge: int
    """The position of the metric that picks the best tree."""
    is_multilabel: bool

    def options(self) -> _core.Options:
        """Translate the parameters for the core."""
        return make_options(
            self.settings.parameters,
            self.loss.spelling,
            self.findings.schema,
            self.settings.earlier,
            has_eval_set=self.findings.eval_set_count > 0,
            has_groups=self.findings.has_groups,
        )

    def after_tree(self, listeners: Sequence[Listener]) -> _core.AfterTree | None:
        """Return what tells the listeners of each tree."""
        tables = table_names(self.findings.eval_set_count)
        return dispatcher(listeners, tables, list(self.metrics), self.judge)

    def open_snapshot(self) -> tuple[bytes, Callable[[bytes], None] | None]:
        """Return the snapshot to resume from, or no bytes, and what saves the next, if any."""
        if not (path := snapshot_path(self.settings.parameters)):
            return b"", None
        content = Path(path).read_bytes() if Path(path).exists() else b""
        return content, functools.partial(write_atomically, path)

    def run(
        self, options: _core.Options, tables: Sequence[Labelled], **arguments: Any
    ) -> _core.TrainResult:
        """Train on the first table. The arguments are the rest of the core's."""
        _, _, parameters, earlier = self.settings
        shaping = {name: x for name, x in parameters.items() if PARAMETERS[name].shapes_model}
        return _core.train(
            training=tables[0],
            evaluation=tables[1:],
            classes=0 if self.findings.classes is None else len(self.findings.classes),
            metrics=list(self.metrics.values()),
            eval_metric=self.judge,
            options=options,
            custom_loss=self.loss.derivatives,
            init_model=None if earlier is None else earlier._evaluator,
            fingerprint=fingerprint(shaping),
            **arguments,
        )

    def finish(self, options: _core.Options, result: _core.TrainResult) -> Model:
        """Return the model, with the record of its fit."""
        estimator, given, parameters, earlier = self.settings
        schema, classes, class_weights, _, eval_set_count = self.findings
        used = parameters | chosen_parameters(options, result.plan)
        record = {
            "estimator": estimator,
            "is_named": schema.is_named,
            "contents": schema.contents,
            "class_weights": None if class_weights is None else class_weights.tolist(),
            "classes": None if classes is None else pack_labels(classes),
            "is_multilabel": self.is_multilabel,
            "parameters": pack_parameters(given),
            "used_parameters": pack_parameters(
                used | ({"loss_function": "Custom"} if self.loss.derivatives else {})
            ),
            "length": options.init_model_rate_sum + result.tree_count * result.plan.learning_rate,
            "judge": list(self.metrics)[self.judge],
            "built_trees": result.built_trees,
            **_history(result, table_names(eval_set_count), list(self.metrics)),
        }
        if earlier is not None and earlier._record.get("is_centred"):
            record["is_centred"] = True
        evaluator = result.take_evaluator(describe(record))
        if earlier is None:
            return Model(evaluator)
        terms = [(earlier._evaluator, 1.0), (evaluator, 1.0)]
        return Model(_core.Evaluator.sum(terms, describe(record)))


def plan_training(settings: Settings, findings: Findings, targets: Floats) -> Training:
    """Choose the loss and the metrics. Named ones need only the dimensions of the targets."""
    parameters = settings.parameters
    classes = 0 if findings.classes is None else len(findings.classes)
    loss = choose_loss(
        settings.loss, parameters["eval_metric"], settings.estimator, classes, targets
    )
    judge = parameters["eval_metric"] or loss.metric
    if classes > 2 and isinstance(judge, str) and is_for_each_class(judge):
        raise CatBoostError(
            f"eval_metric={judge!r} is a figure of one class: add ':class=N', "
            "or use Accuracy, TotalF1, MCC or AUC"
        )
    wanted = [loss.metric, judge, *(parameters["custom_metric"] or ())]
    metrics = collect_metrics(wanted, targets, classes)
    is_own_function = not isinstance(judge, str) and judge is not loss.metric
    position = 1 if is_own_function else list(metrics).index(metric_name(judge))
    return Training(settings, findings, loss, metrics, position, classes > 0 and targets.ndim == 2)


def eval_set_names(count: int) -> list[str]:
    """Name the evaluation tables as the caller knows them."""
    return ["eval_set"] if count == 1 else [f"eval_set[{index}]" for index in range(count)]


def warn_if_constant(model: Model) -> None:
    """Tell the caller of ``fit`` if no tree has a split."""
    if model._evaluator.split_count == 0:
        warnings.warn(
            "the model is a constant: the target is one, or no column tells the rows apart",
            stacklevel=4,
        )


def _history(result: _core.TrainResult, tables: list[str], metrics: list[str]) -> Record:
    rises = dict(zip(metrics, result.higher_is_better, strict=True))
    history = {
        table: {metric: values for metric, values in zip(metrics, series, strict=True) if values}
        for table, series in zip(tables, result.history, strict=False)
    }
    best = {
        table: {
            metric: (max if rises[metric] else min)(values) for metric, values in series.items()
        }
        for table, series in history.items()
    }
    return {
        "evals_result": history,
        "best_score": best,
        "higher_is_better": rises,
        "best_iteration": result.best_iteration,
    }
