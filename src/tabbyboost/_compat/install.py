"""Makes ``import catboost`` give our classes."""

import sys
from pathlib import Path

_FOLDER = Path(__file__).with_name("stand_in")


def install_as_catboost() -> None:
    """Make ``import catboost`` give tabbyboost's classes, here and in worker processes.

    Libraries that look for CatBoost's classes then work on our models. CatBoost need not be
    installed, and nothing on disk changes.

    Raises
    ------
    RuntimeError
        If CatBoost itself has been imported already.
    """
    if (known := sys.modules.get("catboost")) and Path(known.__file__ or "").parent != _FOLDER:
        raise RuntimeError("catboost is already imported; call install_as_catboost() before that")
    # Unlike sys.modules, the path is handed on by multiprocessing and joblib.
    if str(_FOLDER) not in sys.path:
        sys.path.insert(0, str(_FOLDER))
    __import__("catboost")  # shap looks only at the modules that are loaded.
