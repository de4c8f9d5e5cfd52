"""Showing how a fit is going."""

import contextlib
import time
from collections.abc import Callable, Iterator

from tabbyboost._core import Progress

_PILOT = "choosing the tree count"

Report = Callable[[Progress], None]


def evaluation_names(count: int) -> list[str]:
    """Name the evaluation sets."""
    return ["validation"] if count == 1 else [f"validation_{index}" for index in range(count)]


@contextlib.contextmanager
def progress_report(verbose: bool | int, loss: str) -> Iterator[Report | None]:
    """Give the function that the core calls after each tree, or None to stay silent."""
    if verbose is True:
        from tqdm.auto import tqdm

        with tqdm(unit="tree") as bar:

            def advance(progress: Progress) -> None:
                if progress.trees == 1:
                    bar.set_description(None if progress.planned_trees else _PILOT, refresh=False)
                    bar.total = progress.planned_trees or None
                    bar.reset()
                bar.set_postfix_str(_describe_losses(progress, loss), refresh=False)
                bar.update(progress.trees - bar.n)

            yield advance
    else:
        yield _logger(verbose, loss) if verbose else None


def _describe_losses(progress: Progress, loss: str) -> str:
    if not progress.planned_trees:
        return f"{loss}: held-out {progress.evaluation_losses[0]:.6g}"
    names = ["learn", *evaluation_names(len(progress.evaluation_losses))]
    values = [progress.training_loss, *progress.evaluation_losses]
    pairs = zip(names, values, strict=True)
    return f"{loss}: " + ", ".join(f"{name} {value:.6g}" for name, value in pairs)


def _logger(period: int, loss: str) -> Report:
    start = time.perf_counter()

    def log(progress: Progress) -> None:
        nonlocal start
        if not progress.planned_trees:
            if progress.trees % period == 0:
                print(f"{_PILOT}: {progress.trees}  {_describe_losses(progress, loss)}", flush=True)
            start = time.perf_counter()
        elif progress.trees % period == 0 or progress.is_last:
            elapsed = time.perf_counter() - start
            left = 0 if progress.is_last else progress.planned_trees - progress.trees
            print(
                f"{progress.trees}/{progress.planned_trees}  {_describe_losses(progress, loss)}  "
                f"elapsed {elapsed:.1f}s, left {elapsed * left / progress.trees:.1f}s",
                flush=True,
            )

    return log
