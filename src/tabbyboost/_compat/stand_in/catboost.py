"""What ``import catboost`` finds after ``tabbyboost.install_as_catboost()``."""

import sys

import tabbyboost
from tabbyboost import *  # noqa: F403
from tabbyboost import metrics, utils
from tabbyboost._compat.utils import is_maximizable_metric  # noqa: F401

__version__ = "1.2.10"  # The release whose interface this follows. Libraries check it.
__path__: list[str] = []

CatboostError = tabbyboost.CatBoostError
core = sys.modules[__name__]
sys.modules |= {"catboost.core": core, "catboost.metrics": metrics, "catboost.utils": utils}
