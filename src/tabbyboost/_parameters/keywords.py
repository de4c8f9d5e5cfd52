"""CatBoost's names for the arguments of methods."""

import functools
from collections.abc import Callable
from typing import Any, cast

from tabbyboost._parameters import PARAMETERS
from tabbyboost._parameters.kinds import ANYTHING, FLAG, PATH, choice, real
from tabbyboost._parameters.parameter import check_argument

_MERGES = "FailIfCtrIntersects LeaveMostDiversifiedTable IntersectingCountersAverage KeepAllTables"
_IDLE_KINDS = {
    **{name: PARAMETERS[name].kind for name in ("task_type", "thread_count", "verbose")},
    **dict.fromkeys(("calc_cv_statistics", "search_by_train_test_split"), FLAG),
    "ctr_merge_policy": choice(*_MERGES.split()),
    "shap_calc_type": choice("Regular", "Approximate", "Exact"),
    "shap_mode": choice("Auto", "UsePreCalc", "NoPreCalc"),
    **dict.fromkeys(("export_parameters", "pool"), ANYTHING),
    "tmp_dir": PATH,
    "train_size": real(0, 1, above=True),
}


def also_takes[Function: Callable[..., Any]](
    *idle: str, **renamed: str
) -> Callable[[Function], Function]:
    """Accept keywords that are checked but have no effect here, and other names for arguments."""

    def decorate(function: Function) -> Function:
        @functools.wraps(function)
        def call(*arguments: Any, **keywords: Any) -> Any:
            for name in list(keywords) if keywords else ():
                if name in idle and (value := keywords.pop(name)) is not None:
                    check_argument(name, _IDLE_KINDS[name], value)
                elif name in renamed:
                    if renamed[name] in keywords:
                        raise TypeError(f"{renamed[name]} and {name} are one argument; give one")
                    keywords[renamed[name]] = keywords.pop(name)
            return function(*arguments, **keywords)

        return cast(Function, call)

    return decorate
