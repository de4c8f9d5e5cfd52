"""Following a fit: the progress bar, the log and the caller's callbacks."""

import contextlib
import time
from collections.abc import Callable, Iterator, Sequence
from types import SimpleNamespace
from typing import Any, NamedTuple

from tabbyboost import _core
from tabbyboost._model.metadata import History

_PILOT = "planning"
_BAR = "{l_bar}{bar}| [{elapsed}<{remaining}{postfix}]"


class Step(NamedTuple):
    """The state after a tree."""

    trees: int
    planned_trees: int
    """0 during the pilot."""
    is_last: bool
    share_done: float
    """Of the whole fit."""
    metric: str
    """The eval metric."""
    summary: str
    history: History


Listener = Callable[[Step], object]


def dataset_names(evaluation_count: int) -> list[str]:
    """Name the training rows and each ``eval_set``, as ``evals_result_`` does."""
    if evaluation_count == 1:
        return ["learn", "validation"]
    return ["learn", *(f"validation_{index}" for index in range(evaluation_count))]


def dispatcher(
    listeners: Sequence[Listener], datasets: list[str], metrics: list[str], eval_metric: str
) -> _core.AfterTree | None:
    """Return what the core calls after each tree. A listener's False stops the fit."""
    history: History = {dataset: {} for dataset in datasets}

    def after_tree(
        trees: int, planned: int, is_last: bool, share: float, latest: list[list[Any]]
    ) -> bool:
        if planned:
            for dataset, values in zip(datasets, latest, strict=True):
                for metric, value in zip(metrics, values, strict=True):
                    if value is not None:
                        history[dataset].setdefault(metric, []).append(value)
            shown = [(name, x.get(eval_metric)) for name, x in history.items()]
            figures = ", ".join(f"{name} {values[-1]:.6g}" for name, values in shown if values)
            summary = (
                f"{eval_metric}: {figures}" if figures else _training_loss(history, metrics[0])
            )
        else:
            summary = f"{metrics[0]}: held-out {latest[0][0]:.6g}"
        step = Step(trees, planned, is_last, share, eval_metric, summary, history)
        answers = [listener(step) for listener in listeners]
        return all(answer is None or answer for answer in answers)

    return after_tree if listeners else None


def _training_loss(history: History, loss: str) -> str:
    values = history["learn"].get(loss)
    return f"{loss}: learn {values[-1]:.6g}" if values else ""


def adapt_callback(callback: Any) -> Listener:
    """Call a function, or an object's ``after_iteration``, as CatBoost would."""
    call = getattr(callback, "after_iteration", callback)
    if not callable(call):
        raise TypeError(f"callbacks must be functions or have after_iteration, unlike {callback!r}")

    def listen(step: Step) -> object:
        info = SimpleNamespace(iteration=step.trees, metrics=step.history)
        return call(info) if step.planned_trees else None

    return listen


@contextlib.contextmanager
def reporters(verbose: bool | int) -> Iterator[list[Listener]]:
    """Give the listeners that ``verbose`` asks for."""
    if verbose is not True:
        yield [_logger(verbose)] if verbose else []
        return
    from tqdm.auto import tqdm

    with tqdm(total=1, bar_format=_BAR) as bar:

        def advance(step: Step) -> None:
            trees = f"{step.trees}/{step.planned_trees} trees"
            bar.set_description(trees if step.planned_trees else _PILOT, refresh=False)
            bar.set_postfix_str(step.summary, refresh=False)
            bar.update(step.share_done - bar.n)

        yield [advance]


def _logger(period: int) -> Listener:
    start = time.perf_counter()

    def log(step: Step) -> None:
        nonlocal start
        if not step.planned_trees:
            if step.trees % period == 0:
                print(f"{_PILOT}: {step.trees}  {step.summary}", flush=True)
            start = time.perf_counter()
        elif step.trees % period == 0 or step.is_last:
            elapsed = time.perf_counter() - start
            left = 0 if step.is_last else step.planned_trees - step.trees
            print(
                f"{step.trees}/{step.planned_trees}  {step.summary}  "
                f"elapsed {elapsed:.1f}s, left {elapsed * left / step.trees:.1f}s",
                flush=True,
            )

    return log
