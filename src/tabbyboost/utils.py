"""The functions of ``catboost.utils``."""

from tabbyboost._compat.utils import (
    create_cd,
    eval_metric,
    get_confusion_matrix,
    get_fnr_curve,
    get_fpr_curve,
    get_gpu_device_count,
    get_roc_curve,
    select_threshold,
)

__all__ = [
    "create_cd",
    "eval_metric",
    "get_confusion_matrix",
    "get_fnr_curve",
    "get_fpr_curve",
    "get_gpu_device_count",
    "get_roc_curve",
    "select_threshold",
]
