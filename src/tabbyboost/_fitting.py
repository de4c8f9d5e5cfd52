"""One fit: from checked parameters and the caller's rows to a model."""

from __future__ import annotations

import functools
import time
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from tabbyboost import _core
from tabbyboost._class_weights import find_class_weights, weigh_rows
from tabbyboost._errors import CatBoostError
from tabbyboost._files import write_atomically
from tabbyboost._input.columns import Array
from tabbyboost._input.schema import Schema, merge_contents
from tabbyboost._input.unknown import check_known, refuse_gaps
from tabbyboost._labelled import Labelled, are_chances, learn_classifier_labels, read_labelled
from tabbyboost._losses import choose_loss
from tabbyboost._metrics import collect_metrics, is_for_each_class, metric_name
from tabbyboost._model import Model
from tabbyboost._options import chosen_parameters, make_options, snapshot_path
from tabbyboost._parameters import PARAMETERS
from tabbyboost._pool import Binning, Pool, Rows
from tabbyboost._progress import Listener, dispatcher, reporters, table_names
from tabbyboost._record import Record, describe, fingerprint, pack_labels, pack_parameters


class Job(NamedTuple):
    """All that a fit is given."""

    estimator: str
    given: dict[str, Any]
    """The estimator's own parameters."""
    parameters: dict[str, Any]
    """The same, with the overrides of this fit."""
    training: Rows
    evaluation: Sequence[Rows] = ()
    earlier: Model | None = None
    listeners: Sequence[Listener] = ()
    classes: Array | None = None
    """Those of a classifier, if they are not to be learned from the training rows."""


def fit_model(job: Job) -> tuple[Model, bool]:
    """Return the model, and whether Ctrl-C cut it short."""
    began = time.perf_counter()
    parameters = job.parameters
    schema, table = _read_training_table(job)
    given_loss = parameters["loss_function"]
    if given_loss is None and job.earlier is not None:
        given_loss = job.earlier._used("loss_function")
    classes, by_class, (training, *evaluation) = _read_labels(job, schema, table, given_loss)
    class_count = 0 if classes is None else len(classes)
    loss = choose_loss(
        given_loss, parameters["eval_metric"], job.estimator, class_count, training.targets
    )
    options = make_options(
        parameters,
        loss.spelling,
        schema,
        job.earlier,
        has_eval_set=bool(evaluation),
        has_groups=training.groups is not None,
    )
    metrics, judge = _choose_metrics(parameters, loss.metric, training, class_count)
    binned = _bin(job, schema, training, options.thread_count)
    for name, data in zip(_eval_set_names(job), evaluation, strict=True):
        check_known(binned, schema, data.table, parameters["unknown_categories"], name)

    snapshot = snapshot_path(parameters)
    shaping = {name: value for name, value in parameters.items() if PARAMETERS[name].shapes_model}
    tables = table_names(len(evaluation))
    if options.time_limit is not None:
        options.time_limit -= time.perf_counter() - began
    with reporters(parameters["verbose"]) as listeners:
        result = _core.train(
            binned=binned,
            keeps_binned=isinstance(job.training, Pool),
            training=training,
            evaluation=evaluation,
            classes=class_count,
            metrics=list(metrics.values()),
            judge=judge,
            options=options,
            custom_loss=loss.derivatives,
            earlier=None if job.earlier is None else job.earlier._evaluator,
            after_tree=dispatcher([*listeners, *job.listeners], tables, list(metrics), judge),
            save_snapshot=functools.partial(write_atomically, snapshot) if snapshot else None,
            snapshot=Path(snapshot).read_bytes() if snapshot and Path(snapshot).exists() else b"",
            parameters=fingerprint(shaping),
        )
    used = parameters | chosen_parameters(options, result.plan)
    record = {
        "estimator": job.estimator,
        "is_named": schema.is_named,
        "contents": schema.contents,
        "class_weights": None if by_class is None else by_class.tolist(),
        "classes": None if classes is None else pack_labels(classes),
        "is_multilabel": classes is not None and training.targets.ndim == 2,
        "parameters": pack_parameters(job.given),
        "used_parameters": pack_parameters(
            used | ({"loss_function": "Custom"} if loss.derivatives else {})
        ),
        "length": options.earlier_length + result.tree_count * result.plan.learning_rate,
        "judge": list(metrics)[judge],
        "built_trees": result.built_trees,
        **_history(result, tables, list(metrics)),
    }
    return _finish(result, record, job.earlier), result.was_interrupted


def _read_training_table(job: Job) -> tuple[Schema, _core.Table]:
    listed = job.parameters["cat_features"]
    if job.earlier is None:
        return job.training._learn(listed, job.parameters["ignored_features"])
    if job.earlier._owner != job.estimator:
        raise CatBoostError(f"init_model is a {job.earlier._owner}, not a {job.estimator}")
    schema = job.earlier._schema._replace(contents=merge_contents([job.earlier._schema]))
    for index in schema.positions(listed, "cat_features"):
        if not schema.is_categorical[index] and not schema.is_ignored[index]:
            raise CatBoostError(f"cat_features has {schema.names[index]!r}, numeric in init_model")
    return schema, job.training._read(schema, "X", "init_model")


def _eval_set_names(job: Job) -> list[str]:
    count = len(job.evaluation)
    return ["eval_set"] if count == 1 else [f"eval_set[{index}]" for index in range(count)]


def _read_labels(
    job: Job, schema: Schema, table: _core.Table, loss: Any
) -> tuple[Array | None, Array | None, list[Labelled]]:
    """Return the classes and their weights, if any, and the labelled tables."""
    classes = job.classes if job.earlier is None else job.earlier.classes
    targets = None
    if classes is None and job.estimator == "CatBoostClassifier":
        classes, targets = learn_classifier_labels(job.training, loss)
    if job.estimator == "CatBoostRanker" and job.training._group_id is None:
        raise CatBoostError("CatBoostRanker needs group_id")
    hard_classes = None if are_chances(job.training, loss) else classes
    sets = {"X": read_labelled(job.training, table, hard_classes, "", targets)}
    for name, rows in zip(_eval_set_names(job), job.evaluation, strict=True):
        extra = rows._read(schema, f"{name}'s X", job.estimator)
        if extra.rows == 0:
            raise CatBoostError(f"{name} has no rows")
        sets[name] = read_labelled(rows, extra, hard_classes, f"{name}'s ")
        if (sets[name].baseline is None) != (sets["X"].baseline is None):
            raise CatBoostError(f"X and {name} must both have a baseline, or neither; use a Pool")
    by_class = find_class_weights(
        job.parameters, hard_classes, sets["X"].targets, sets["X"].weights
    )
    for name, data in sets.items():
        sets[name] = data._replace(weights=weigh_rows(data.weights, data.targets, by_class, name))
        if job.parameters["nan_mode"] == "Forbidden":
            refuse_gaps(schema, data.table, name)
    return classes, by_class, list(sets.values())


def _choose_metrics(
    parameters: dict[str, Any], loss: Any, training: Labelled, classes: int
) -> tuple[dict[str, _core.Metric], int]:
    """Return all the metrics, with the loss first, and the position of the one that judges."""
    judge = parameters["eval_metric"] or loss
    if classes > 2 and isinstance(judge, str) and is_for_each_class(judge):
        raise CatBoostError(
            f"eval_metric={judge!r} is a figure of one class: add ':class=N', "
            "or use Accuracy, TotalF1, MCC or AUC"
        )
    wanted = [loss, judge, *(parameters["custom_metric"] or ())]
    metrics = collect_metrics(wanted, training.targets, classes)
    return metrics, list(metrics).index(metric_name(judge))


def _bin(job: Job, schema: Schema, training: Labelled, threads: int) -> _core.BinnedRows:
    from_numbers = [False] * len(schema.names)
    if job.earlier is not None:
        from_numbers = [x.levels_are_numbers for x in job.earlier._evaluator.parts.features]
    sizes = job.parameters["border_count"], job.parameters["one_hot_max_size"]
    return job.training._bin(
        training.table, training.weights, Binning(schema, *sizes, from_numbers), threads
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


def _finish(result: _core.TrainResult, record: Record, earlier: Model | None) -> Model:
    evaluator = result.take_evaluator(describe(record))
    if earlier is not None:
        terms = [(earlier._evaluator, 1.0), (evaluator, 1.0)]
        return Model(_core.Evaluator.sum(terms, describe(record)))
    if evaluator.split_count == 0:
        warnings.warn(
            "the model is a constant: the target is one, or no column tells the rows apart",
            stacklevel=5,
        )
    return Model(evaluator)
