"""CatBoost's names for the arguments of methods."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])


def also_takes(*idle: str, **renamed: str) -> Callable[[Function], Function]:
    """Accept keywords that would change no result, and other names for arguments."""

    def decorate(function: Function) -> Function:
        @functools.wraps(function)
        def call(*arguments: Any, **keywords: Any) -> Any:
            if keywords:
                keywords = {renamed.get(k, k): v for k, v in keywords.items() if k not in idle}
            return function(*arguments, **keywords)

        return cast(Function, call)

    return decorate
