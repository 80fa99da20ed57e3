"""Guess which column has which role, by its name and by what it holds."""

import re
from collections.abc import Callable, Mapping
from statistics import fmean
from typing import Any, NamedTuple

from temporal_degradation.cli.drafting.survey import Column
from temporal_degradation.core.errors import StudyError, listing, suggest
from temporal_degradation.partition.label_checks import is_measurement
from temporal_degradation.reading.tables import Wanted

_USUAL_NAMES = {
    "date": ("date", "published", "created_at", "timestamp", "time", "year"),
    "text": (
        "text",
        "full_text",
        "body",
        "content",
        "article",
        "abstract",
        "tweet",
        "headline",
        "title",
    ),
    "target": ("target", "label", "class", "category", "topic", "summary"),
    **{role: (role,) for role in ("id", "group", "split")},
}
USUAL = Wanted(_USUAL_NAMES, everything=True)
_FEW_LABELS, _MOST_LABELS = 100, 1000
_LIKELY_YEARS = range(1980, 2040)
_FLAG = {"true", "false", "t", "f", "yes", "no", "y", "n", "0", "1", "0.0", "1.0"}

# Each matches a word of a column's name.
_CREATION = r"creat\w*|publi\w*|pub(date)?|post\w*|submi\w*|open\w*|issued|sent|written|filed|first"
_LATER = (
    r"updat\w*|modifi\w*|edit\w*|clos\w*|retriev\w*|crawl\w*|scrap\w*|fetch\w*|resolv\w*|merg\w*"
    r"|access\w*|download\w*|ingest\w*|last\w*|delet\w*|archiv\w*|expir\w*|revis\w*|due|index\w*|birth\w*"
)
_TIME = r"\w*(date|time)\w*|year|day|utc|ts|dt|epoch|when|at|on|dat(um|a)|fecha"
_WRITER = r"authors?|user(name)?|reviewer|speaker|member|sender|from|account|handle|channel|owner"
_ORIGIN = rf"{_WRITER}|source|outlet|publisher|publication|domain|site|thread|conversation|doc\w*"
_CLASS = (
    r"labels?|class|categor\w+|topics?|section|genre|sentiment|stance|party|rating|stars|overall|score"
    r"|subreddit|state|status|type|kind|tags?|intent|emotion|polarity"
)
_NO_CLASS = (
    rf"{_WRITER}|u?u?ids?|url|link|index|unnamed|version|year|month|day|hour|week(day)?|quarter|split"
    r"|fold|count|num|n|votes?|likes|length|lang(uage)?|group"
)
_SUMMARY = r"summar\w+|highlights?|tldr|headline|title|abstract|subject"


def _named(column: Column, words: str, whole_path: bool = False) -> bool:
    name = column.name if whole_path else column.name.rpartition(".")[2]
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    return any(re.fullmatch(words, word) for word in re.findall(r"[^\W_]+", spaced))


def _usual(column: Column, role: str) -> int:
    """Higher for an earlier of the role's usual names, and 0 for any other."""
    names, name = _USUAL_NAMES[role][::-1], re.sub(r"[\s-]+", "_", column.name.strip().lower())
    return names.index(name) + 1 if name in names else 0


def is_category(column: Column) -> bool:
    variety, rows = len(column.counts), len(column.cells)
    # Many classes are still classes if nearly every row shares its own with another.
    is_shared = sum(count == 1 for count in column.counts.values()) <= rows / 10
    most = min(_MOST_LABELS if is_shared else _FEW_LABELS, rows / 3)
    return 2 <= variety <= most and not column.is_list and not is_measurement(column.counts)


def is_later_date(column: Column) -> bool:
    return _named(column, _LATER, whole_path=True)


def _rank_date(column: Column) -> Any:
    is_named = _named(column, f"{_TIME}|{_CREATION}", whole_path=True)
    if column.is_list or not column.months:
        return None
    if column.is_numeric and not is_named:  # ids and counts can look like epochs and years
        is_recent = fmean(month // 12 in _LIKELY_YEARS for month in column.months) > 0.9
        if _named(column, _NO_CLASS) or not is_recent:
            return None
    is_of_something_else = "." in column.name and _named(column, _WRITER, whole_path=True)
    return (
        column.filled > 0.5,
        is_named or not column.is_numeric,
        not (is_later_date(column) or is_of_something_else),
        _named(column, _CREATION) or bool(_usual(column, "date")),
        len({month % 12 for month in column.months}) > 1,
        -column.name.count("."),
        _usual(column, "date"),
        round(column.filled, 1),
        -round(fmean(column.months)),  # a text is created before anything else happens to it
        column.is_numeric,  # an epoch has no order of day and month to settle
    )


def _rank_text(column: Column) -> Any:
    usual = _usual(column, "text")
    is_prose = column.words >= 2 and column.length / column.words < 25 and not column.months
    if not usual and not (is_prose and len(column.counts) >= len(column.cells) / 10):
        return None
    is_varied = len(column.counts) > len(column.cells) / 3
    return column.filled > 0.3, is_varied, is_prose, usual, column.length * column.filled


def _rank_target(column: Column) -> Any:
    usual, variety = _usual(column, "target"), len(column.counts)
    is_declared = usual and column.name.lower() in ("target", "label") and column.length <= 40
    if column.is_list or variety < 2 or is_measurement(column.counts):
        return None
    if not (is_category(column) or is_declared):
        is_summary = column.words >= 3 and not column.months and ".0." not in column.name
        return (bool(usual), 0, _named(column, _SUMMARY), column.length) if is_summary else None
    if not usual and column.months:
        return None
    is_named = _named(column, _CLASS, whole_path=True)
    is_flag = {cell.lower() for cell in column.counts} <= _FLAG
    is_lopsided = max(column.counts.values()) > 0.95 * len(column.cells)
    is_poor = (
        (_named(column, _NO_CLASS, whole_path=True) and not is_named)
        or is_lopsided
        or column.filled < 0.3
    )
    return (
        bool(usual) or (is_named and not is_poor and not is_flag),
        -1 if is_poor and not usual else 1,
        usual,
        not is_flag,
        ".0." not in column.name,  # the first of several
        is_named,
        variety <= _FEW_LABELS,
        not column.is_numeric,
        -variety,
    )


def _rank_group(column: Column) -> Any:
    is_shared = 2 <= len(column.counts) < len(column.cells) and not column.months
    if _usual(column, "group") or (is_shared and _named(column, _ORIGIN, whole_path=True)):
        return _usual(column, "group"), len(column.counts)
    return None


def _rank_by_name(role: str) -> Callable[[Column], Any]:
    return lambda column: None if column.is_list else _usual(column, role) or None


_RANKS = {
    "date": _rank_date,
    "text": _rank_text,
    "id": _rank_by_name("id"),
    "split": _rank_by_name("split"),
    "target": _rank_target,
    "group": _rank_group,
}


class Guess(NamedTuple):
    chosen: list[Column]  # several are joined
    others: list[Column]


def _given(columns: list[Column], role: str, name: str) -> Column:
    found = {column.name.strip().casefold(): column for column in columns}
    exact = [column for column in columns if column.name == name]
    if not exact and name.strip().casefold() not in found:
        if re.search(r"\.-?\d", name):  # a list's later entries are not surveyed
            return Column(name, ["?"], 1, False, None)
        hint = suggest(name, [column.name for column in columns])
        raise StudyError(f"--{role}: there is no column {name!r} with values in it. {hint}")
    return exact[0] if exact else found[name.strip().casefold()]


def _month_beside(dates: list[Column], columns: list[Column]) -> list[Column]:
    """pub_month, for pub_year. The reader finds a plain `month` by itself."""
    names = [date.name.lower() for date in dates if date.name.lower() != "year"]
    months = [name.replace("year", "month") for name in names if "year" in name]
    return [column for column in columns if column.name.lower() in months][:1]


def guess_roles(columns: list[Column], given: Mapping[str, list[str]]) -> dict[str, Guess]:
    chosen = {role: [_given(columns, role, n) for n in names] for role, names in given.items()}
    guesses = {}
    for role, rank in _RANKS.items():
        taken = {column.name for found in chosen.values() for column in found}
        suited = [c for c in columns if c.name not in taken and rank(c) is not None]
        suited.sort(key=rank, reverse=True)
        # Only the user knows what rows share, so a group is taken by its name alone.
        if role not in chosen and (role != "group" or (suited and _usual(suited[0], role))):
            chosen[role], suited = suited[:1], suited[1:]
        if role == "date" and role not in given:
            chosen[role] += _month_beside(chosen[role], columns)
        guesses[role] = Guess(chosen.get(role, []), suited)
    taken = {column.name for found in chosen.values() for column in found}
    return {
        role: guess._replace(others=[c for c in guess.others if c.name not in taken])
        for role, guess in guesses.items()
    }


def missing_role(role: str, columns: list[Column]) -> StudyError:
    kind = {
        "text": "a text",
        "date": "a date, and the names of the files and folders give none",
        "target": "something to predict: a class or a summary, and not a measurement or a list",
    }[role]
    names = listing((repr(column.name[:40]) for column in columns), most=30)
    return StudyError(f"None of the columns ({names}) looks like {kind}. Name one with --{role}.")
