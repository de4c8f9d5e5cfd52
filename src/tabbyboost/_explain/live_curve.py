"""``fit(plot=True)``: the learning curve, redrawn in a notebook as the fit goes."""

import importlib
import io
import sys
import time
import warnings
from typing import Any

from tabbyboost._progress import Listener, Step

_SECONDS_BETWEEN = 1.0


def live_curve(period: int) -> list[Listener]:
    """Return the listener that draws, or none outside a notebook."""
    shell = "IPython" in sys.modules and sys.modules["IPython"].get_ipython()
    if not hasattr(shell, "kernel"):
        warnings.warn(
            "plot=True needs a notebook; call plot_learning_curve after the fit", stacklevel=4
        )
        return []
    from tabbyboost._explain.canvas import pyplot
    from tabbyboost._explain.charts import draw_learning_curve

    display: Any = importlib.import_module("IPython.display")
    handle = display.display(display.Markdown("Fitting…"), display_id=True)
    drawn = time.perf_counter()

    def draw(step: Step) -> None:
        nonlocal drawn
        if not step.planned_trees or not (
            step.is_last or time.perf_counter() - drawn > _SECONDS_BETWEEN
        ):
            return
        figure, picture = pyplot.Figure((7, 3.5), layout="constrained"), io.BytesIO()
        draw_learning_curve(step.history, step.metric, step.trees, period, None, figure.subplots())
        figure.savefig(picture, format="png", dpi=90)
        handle.update(display.Image(picture.getvalue()))
        drawn = time.perf_counter()

    return [draw]
