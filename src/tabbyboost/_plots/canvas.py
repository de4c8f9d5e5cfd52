"""What all plots share: axes, colours, and the safe showing of users' text."""

import functools
from typing import Any

from tabbyboost._errors import import_extra

RAISES, LOWERS, NEUTRAL, FAINT = "#d1495b", "#3b76af", "#55606b", "#e6e9ec"
_WIDE_FONTS = ("Noto Sans CJK SC", "Noto Sans CJK JP", "Arial Unicode MS", "Microsoft YaHei")


def pyplot() -> Any:
    """Return matplotlib's module of that name."""
    return import_extra("matplotlib.pyplot", "plotting", "plot")


def axes_or_new(ax: Any, height: float, width: float = 8) -> Any:
    """Return the caller's axes, or those of a new figure, without their upper and right borders."""
    if ax is None:
        ax = pyplot().subplots(figsize=(width, height), layout="constrained")[1]
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def shorten(text: object, limit: int = 40) -> str:
    """Fit text on a line. Both ends stay, since long names often differ in only one."""
    plain = "".join(x if x.isprintable() else repr(x)[1:-1] for x in str(text))
    return plain if len(plain) <= limit else f"{plain[: limit // 2]}…{plain[1 - limit // 2 :]}"


def literal() -> dict[str, Any]:
    """Return the text properties that keep a $ from starting a formula, and add fonts."""
    families = [*pyplot().rcParams["font.family"], *_installed_wide_fonts()]
    return {"parse_math": False, "usetex": False, "fontfamily": families}


def add_legend(ax: Any, handles: list[Any], labels: list[str], **options: Any) -> None:
    """Add a legend, even of labels that start with an underscore."""
    legend = ax.legend(
        handles, [f" {shorten(label, 30)}" for label in labels], frameon=False, **options
    )
    for text in legend.get_texts():
        text.update(literal())


def label_rows(ax: Any, labels: list[str]) -> None:
    """Name the rows of a bar chart, from the top down."""
    ax.set_yticks(range(len(labels)), labels, **literal())
    ax.set_ylim(len(labels) - 0.4, -0.6)
    ax.tick_params(axis="y", length=0)


@functools.cache
def _installed_wide_fonts() -> list[str]:
    installed = {font.name for font in pyplot().matplotlib.font_manager.fontManager.ttflist}
    return [name for name in _WIDE_FONTS if name in installed]
