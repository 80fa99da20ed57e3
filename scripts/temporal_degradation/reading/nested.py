"""Fields within fields, named with dots: `user.id`, or `versions.0.created` for a list's first."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

ABSENT = object()  # unlike null, which a field may be
DEEPEST = 6  # levels in which fields and lists of records are looked for
_POSITION = re.compile(r"-?\d+")


def _spelled_otherwise(record: dict[Any, Any], key: str) -> Any:
    return next((v for name, v in record.items() if str(name).casefold() == key.casefold()), ABSENT)


def field_of(value: Any, keys: Sequence[str]) -> Any:
    for position, key in enumerate(keys):
        if type(value) is dict:
            if key in value:
                value = value[key]
            elif (dotted := ".".join(keys[position:])) in value:
                return value[dotted]
            else:
                value = _spelled_otherwise(value, key)
        elif type(value) is list and _POSITION.fullmatch(key):
            value = value[int(key)] if -len(value) <= int(key) < len(value) else None
        else:
            return None if value is None else ABSENT
    return value


def _leaves(value: Any, name: str, depth: int) -> Iterator[str]:
    if type(value) is dict and depth < DEEPEST:
        for key, inner in value.items():
            yield from _leaves(inner, f"{name}.{key}", depth + 1)
    elif type(value) is list and value and type(value[0]) is dict and depth < DEEPEST:
        yield from _leaves(value[0], f"{name}.0", depth + 1)
    elif value is not None and value != []:
        yield name


def field_names(name: str, values: Sequence[Any]) -> list[str]:
    """Of a column's innermost fields. A list of records stands by its first."""
    return list(dict.fromkeys(leaf for value in values for leaf in _leaves(value, name, 0)))
