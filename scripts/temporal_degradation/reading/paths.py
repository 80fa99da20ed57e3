"""What a file's path says of its rows."""

import re
from pathlib import PurePath
from urllib.parse import unquote

from temporal_degradation.core.periods import YEAR, match_period

_HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"
_PERIOD = rf"{YEAR}(?:[-_]{YEAR}|[-_]?q[1-4]|[-_](?:0[1-9]|1[0-2]))?"
# A word may touch one end, as in news2015, but digits between letters are chance.
_IN_NAME = re.compile(rf"(?<![a-z\d])(?:[a-z]+({_PERIOD})(?![a-z\d])|({_PERIOD})(?![a-z]*\d))")
_NO_YEARS = re.compile(
    r"""(?<![a-z\d])(?:
        [\da-f]{8}(?:[-_][\da-f]{4}){3}[-_][\da-f]{12}  # a UUID
        | (?=\d*[a-f])[\da-f]{8,}  # a hash
        | (?:part|shard|chunk|batch|page|of|seed|step|top|tid|attempt)[-_ ]?\d+  # a counter
        | \d+(?=[-_]of[-_]\d)
    )(?![a-z\d])""",
    re.VERBOSE,
)
_DATE_KEY = re.compile(r"date|year|month|day|week|quarter|time|period|^(?:dt|ds|yr|y)$")


def folder_columns(path: str) -> dict[str, str]:
    """Folders such as year=2015, as Spark, Hive and pandas write them."""
    pairs = (folder.partition("=") for folder in PurePath(path).parts[:-1])
    return {
        unquote(key): "" if value == _HIVE_NULL else unquote(value)
        for key, equals, value in pairs
        if key and equals
    }


def _periods_in(name: str) -> set[str]:
    key, equals, value = name.lower().partition("=")
    if equals and not _DATE_KEY.search(key):
        return set()
    return {"".join(found) for found in _IN_NAME.findall(_NO_YEARS.sub("#", value or key))}


def period_in_name(path: str) -> str | None:
    """The one period in a file's name or, failing that, in the nearest folder's."""
    # 2015/07/ and 2015/07/04/ count as one folder.
    joined = re.sub(rf"(?<![^/])({YEAR})/(0[1-9]|1[0-2])(?:/[0-3]\d)?(?=/)", r"\1-\2", path)
    parts = PurePath(joined).parts[::-1]
    near = [part for depth, part in enumerate(parts) if depth < 3 or "=" in part]
    found = next(filter(None, map(_periods_in, near)), set())
    if len(found) != 1 or not (period := match_period(name := found.pop())):
        return None
    folder = next(filter(None, map(match_period, near[1:])), period)
    return name if folder.overlaps(period) else None
