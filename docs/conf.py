"""The manual as a site. The package must be installed, since the reference is read from it."""

from typing import Any

import tabbyboost

project = "tabbyboost"
release = tabbyboost.__version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
html_theme = "furo"
html_show_copyright = False
myst_heading_anchors = 3
autodoc_typehints = "none"
autodoc_default_options = {"members": True, "inherited-members": "BaseEstimator, ValueError"}
napoleon_use_ivar = True
default_role = "literal"


def setup(app: Any) -> None:
    """Leave out the methods that scikit-learn adds, which its own manual describes."""

    def is_foreign(_app: Any, _kind: str, _name: str, member: Any, *_: Any) -> bool | None:
        return str(getattr(member, "__module__", "")).startswith("sklearn") or None

    app.connect("autodoc-skip-member", is_foreign)
