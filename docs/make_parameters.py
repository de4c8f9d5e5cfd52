"""Write parameters.md from the parameters' definitions."""

from pathlib import Path

from tabbyboost._parameters import PARAMETERS

INTRODUCTION = """\
# Parameters

<!-- Written by docs/make_parameters.py from src/tabbyboost/_parameters/definitions.py. -->

The classifier, the regressor and the ranker take the first ten by position, and all by name. `fit`
checks them, and refuses one that could have no effect. An alias overrides a default; two values
that conflict are an error. After a fit, `get_all_params()` shows what was chosen for each `None`.

| name (aliases) | default | values | meaning |
|---|---|---|---|
"""


def render() -> str:
    """Return the page."""
    rows = []
    for parameter in PARAMETERS.values():
        aliases = ", ".join(f"`{alias}`" for alias in parameter.aliases)
        name = f"`{parameter.name}` ({aliases})" if aliases else f"`{parameter.name}`"
        cells = name, f"`{parameter.default}`", parameter.kind.words, parameter.description
        rows.append(f"| {' | '.join(cells)} |\n")
    return INTRODUCTION + "".join(rows)


if __name__ == "__main__":
    Path(__file__).with_name("parameters.md").write_text(render(), encoding="utf-8")
