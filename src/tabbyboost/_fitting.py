"""One fit on this machine: from the caller's rows to a model."""

from __future__ import annotations

import time
from collections.abc import Sequence
from typing import NamedTuple

from tabbyboost import _core
from tabbyboost._class_weights import find_class_weights, weigh_rows
from tabbyboost._errors import CatBoostError
from tabbyboost._input.columns import Array
from tabbyboost._input.schema import Schema, merge_contents
from tabbyboost._input.unknown import check_known, refuse_gaps
from tabbyboost._labelled import Labelled, are_chances, learn_classifier_labels, read_labelled
from tabbyboost._model import Model
from tabbyboost._pool import Binning, Pool, Rows
from tabbyboost._progress import Listener, reporters
from tabbyboost._training import Findings, Settings, eval_set_names, plan_training


class Job(NamedTuple):
    """All that a fit is given."""

    settings: Settings
    training: Rows
    evaluation: Sequence[Rows]
    listeners: Sequence[Listener]
    classes: Array | None
    """Those of a classifier, if they are not to be learned from the training rows."""


def fit_model(job: Job) -> tuple[Model, bool]:
    """Return the model, and whether Ctrl-C cut it short."""
    began = time.perf_counter()
    parameters = job.settings.parameters
    schema, table = _read_training_table(job)
    classes, by_class, tables = _read_labels(job, schema, table)
    findings = Findings(schema, classes, by_class, tables[0].groups is not None, len(tables) - 1)
    training = plan_training(job.settings, findings, tables[0].targets)
    options = training.options()
    binned = _bin(job, schema, tables[0], options.thread_count)
    for name, data in zip(eval_set_names(len(job.evaluation)), tables[1:], strict=True):
        check_known(binned, schema, data.table, parameters["unknown_categories"], name)

    snapshot, save_snapshot = training.open_snapshot()
    if options.time_limit is not None:
        options.time_limit -= time.perf_counter() - began
    with reporters(parameters["verbose"]) as listeners:
        result = training.run(
            options,
            tables,
            binned=binned,
            keeps_binned=isinstance(job.training, Pool),
            after_tree=training.after_tree([*listeners, *job.listeners]),
            save_snapshot=save_snapshot,
            snapshot=snapshot,
        )
    return training.finish(options, result), result.was_interrupted


def _read_training_table(job: Job) -> tuple[Schema, _core.Table]:
    listed = job.settings.parameters["cat_features"]
    if job.settings.earlier is None:
        return job.training._learn(listed, job.settings.parameters["ignored_features"])
    if job.settings.earlier._owner != job.settings.estimator:
        raise CatBoostError(
            f"init_model is a {job.settings.earlier._owner}, not a {job.settings.estimator}"
        )
    schema = job.settings.earlier._schema._replace(
        contents=merge_contents([job.settings.earlier._schema])
    )
    for index in schema.positions(listed, "cat_features"):
        if not schema.is_categorical[index] and not schema.is_ignored[index]:
            raise CatBoostError(f"cat_features has {schema.names[index]!r}, numeric in init_model")
    return schema, job.training._read(schema, "X", "init_model")


def _read_labels(
    job: Job, schema: Schema, table: _core.Table
) -> tuple[Array | None, Array | None, list[Labelled]]:
    """Return the classes and their weights, if any, and the labelled tables."""
    classes = job.classes if job.settings.earlier is None else job.settings.earlier.classes
    targets, loss = None, job.settings.loss
    if classes is None and job.settings.estimator == "CatBoostClassifier":
        classes, targets = learn_classifier_labels(job.training, loss)
    if job.settings.estimator == "CatBoostRanker" and job.training._group_id is None:
        raise CatBoostError("CatBoostRanker needs group_id")
    hard_classes = None if are_chances(job.training, loss) else classes
    sets = {"X": read_labelled(job.training, table, hard_classes, "", targets)}
    for name, rows in zip(eval_set_names(len(job.evaluation)), job.evaluation, strict=True):
        extra = rows._read(schema, f"{name}'s X", job.settings.estimator)
        if extra.rows == 0:
            raise CatBoostError(f"{name} has no rows")
        sets[name] = read_labelled(rows, extra, hard_classes, f"{name}'s ")
        if (sets[name].baseline is None) != (sets["X"].baseline is None):
            raise CatBoostError(f"X and {name} must both have a baseline, or neither; use a Pool")
    by_class = find_class_weights(
        job.settings.parameters, hard_classes, sets["X"].targets, sets["X"].weights
    )
    for name, data in sets.items():
        sets[name] = data._replace(weights=weigh_rows(data.weights, data.targets, by_class, name))
        if job.settings.parameters["nan_mode"] == "Forbidden":
            refuse_gaps(schema, data.table, name)
    return classes, by_class, list(sets.values())


def _bin(job: Job, schema: Schema, training: Labelled, threads: int) -> _core.BinnedRows:
    from_numbers = [False] * len(schema.names)
    if job.settings.earlier is not None:
        from_numbers = [
            x.levels_are_numbers for x in job.settings.earlier._evaluator.parts.features
        ]
    sizes = job.settings.parameters["border_count"], job.settings.parameters["one_hot_max_size"]
    return job.training._bin(
        training.table, training.weights, Binning(schema, *sizes, from_numbers), threads
    )
