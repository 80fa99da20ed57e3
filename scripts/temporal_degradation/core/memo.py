"""What a warm worker keeps between jobs, within one budget of bytes."""

from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from cachetools import LRUCache

BUDGET_BYTES = 256_000_000

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
_kept: LRUCache[Any, tuple[Any, int]] = LRUCache(BUDGET_BYTES, getsizeof=lambda entry: entry[1])


def remembered(
    size: Callable[[Any], int],
) -> Callable[[Callable[Arguments, Result]], Callable[Arguments, Result]]:
    """Cache a function of hashable, positional arguments."""

    def decorate(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
        @wraps(function)
        def cached(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
            key = (function, args)
            entry = _kept.get(key)
            if entry is None:
                result = function(*args, **kwargs)
                # A result beyond the budget is still kept, alone, for the calls right after.
                entry = _kept[key] = (result, min(size(result), BUDGET_BYTES))
            return entry[0]

        return cached

    return decorate
