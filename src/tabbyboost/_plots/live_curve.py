"""``fit(plot=True)``: the learning curve, redrawn in a notebook as the fit goes."""

import importlib
import io
import itertools
import sys
import time
from typing import Any

from tabbyboost._errors import warn
from tabbyboost._plots.canvas import pyplot
from tabbyboost._plots.charts import draw_learning_curve
from tabbyboost._training.callbacks import Listener, Step

_SECONDS_BETWEEN = 1.0


def live_curve(period: int) -> list[Listener]:
    """Return the listener that draws a curve for each fit, or none outside a notebook."""
    shell = "IPython" in sys.modules and sys.modules["IPython"].get_ipython()
    if not hasattr(shell, "kernel"):
        warn("plot=True needs a notebook; call plot_learning_curve after the fit")
        return []
    display: Any = importlib.import_module("IPython.display")
    new_figure, handle, drawn_at = pyplot().Figure, None, 0.0

    def draw(step: Step) -> None:
        nonlocal handle, drawn_at
        if handle is None:
            handle = display.display(display.Markdown("Fitting…"), display_id=True)
            drawn_at = time.perf_counter()
        is_due = step.is_last or time.perf_counter() - drawn_at > _SECONDS_BETWEEN
        if not step.planned_trees or not is_due:
            return
        figure, picture = new_figure((7, 3.5), layout="constrained"), io.BytesIO()
        draw_learning_curve(step.history, step.metric, step.trees, period, None, figure.subplots())
        figure.savefig(picture, format="png", dpi=90)
        handle.update(display.Image(picture.getvalue()))
        handle, drawn_at = None if step.is_last else handle, time.perf_counter()

    return [draw]


def show_curves(curves: dict[str, list[float]], trees: int, period: int) -> None:
    """Draw the finished curve of each metric."""
    for draw, metric in itertools.product(live_curve(period), curves):
        draw(Step(trees, trees, True, 1, metric, "", {"data": curves}))
