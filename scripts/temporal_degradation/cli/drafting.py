"""Draft a config from a data file's columns and dates, for `tdeval init --from`."""

import json
import os
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from statistics import fmean, median
from typing import Any

import numpy as np

from temporal_degradation.core.errors import StudyError, listing
from temporal_degradation.core.periods import MONTHS_IN, Period
from temporal_degradation.reading.date_column import NO_DATE, DateColumn
from temporal_degradation.reading.dates import period_in_name, read_date
from temporal_degradation.reading.formats import read_header, read_table
from temporal_degradation.reading.records import read_own_files
from temporal_degradation.reading.sources import Columns, DatedSource
from temporal_degradation.reading.tables import Wanted
from temporal_degradation.study.loading import validate_study

USUAL_NAMES = {
    "date": ("date", "published", "created_at", "timestamp", "time", "year"),
    "text": ("text", "body", "content", "article", "abstract", "tweet", "headline", "title"),
    "target": ("target", "label", "class", "category", "topic", "summary"),
    **{role: (role,) for role in ("id", "group", "split")},
}
FEWEST_ROWS, FEWEST_PERIODS, MOST_LABELS = 30, 3, 100
_USUAL = Wanted(USUAL_NAMES)

TEMPLATE = """\
# Drafted from the file's columns and dates: check the guesses. docs/config.md lists every key.
seeds: [0] # each seed redraws the training sample

tasks:
  main:
    type: {type}
    source: {source}{extras}
    # With `group: COLUMN`, no author or document is in both train and test.
    columns: {{{columns}}}
    periods: {periods}
    # Sizes default to the most that every period has. Fixed ones let data be added cheaply.
    # train_size: 1500
    # test_size: 500

models:
{models}"""
MODELS = {
    "classification": """\
  svm:
    backend: sklearn
    estimator: sklearn.svm.LinearSVC
    features: {ngram_range: [1, 2], sublinear_tf: true}
""",
    "summarization": """\
  lead: {backend: lead}
  nearest: {backend: nearest}
  extractive: {backend: extractive}
""",
}


def _sample_columns(path: str, source: DatedSource) -> dict[str, list[str]]:
    columns = {}
    for name in filter(str.strip, read_header(path, source, _USUAL)):
        wanted = Wanted({**USUAL_NAMES, "sample": (name,)}, frozenset({"sample"}))
        try:
            batch = next(read_table(path, source, wanted), None)
        except StudyError as error:
            if "sample: " in str(error):  # nested values, which no role takes
                continue
            raise
        cells = [cell.strip() for cell in batch.columns["sample"]] if batch else []
        if any(cells):
            columns[name] = list(filter(None, cells))
    return columns


def _are_dates(cells: list[str], source: DatedSource) -> bool:
    try:
        return all(read_date(cell, source.date_format) for cell in cells[:200])
    except StudyError:
        return False


def _guess_roles(path: str, source: DatedSource) -> tuple[str, dict[str, str]]:
    columns = _sample_columns(path, source)
    header = list(columns)
    roles = {role: header[found[0]] for role, found in _USUAL.locate(header).items()}
    length = {name: fmean(map(len, cells)) for name, cells in columns.items()}
    variety = {name: len(set(cells)) for name, cells in columns.items()}

    def is_label(name: str) -> bool:
        return 2 <= variety[name] <= min(MOST_LABELS, len(columns[name]) / 3)

    def guess(role: str, suits: Callable[[str], bool], rank: Callable[[str], float]) -> None:
        free = [name for name in header if name not in roles.values() and suits(name)]
        if role not in roles and free:
            roles[role] = max(free, key=rank)

    guess("date", lambda name: _are_dates(columns[name], source), length.__getitem__)
    guess("text", lambda name: not is_label(name), length.__getitem__)
    guess("target", is_label, lambda name: -variety[name])
    guess("target", lambda name: length[name] > 15, length.__getitem__)
    if "date" in roles and _are_dates([roles["date"]], source):
        raise StudyError(f"{path}: the first row holds data. Put a row of column names above it.")
    for role in ("text", "target") if period_in_name(path) else ("date", "text", "target"):
        if role not in roles:
            raise StudyError(
                f"{path}: none of its columns ({listing(header, most=30)}) looks like the {role}."
            )
    target = roles["target"]
    labelled = is_label(target) or length[target] <= 15 or target.lower() in ("label", "class")
    return "classification" if labelled else "summarization", roles


def _count_periods(source: DatedSource) -> tuple[str, Counter[Period]]:
    """By the longest unit that gives enough periods, as far as the dates allow."""
    dates = DateColumn(source)
    codes = np.concatenate([dates.encode(batch) for batch in read_own_files(source, None)])
    rows = np.bincount(codes[codes != NO_DATE]).tolist()
    choices: list[tuple[str, Counter[Period]]] = []
    for unit in MONTHS_IN:

        def period_of(date: Period, unit: str = unit) -> Period:
            period = Period.around(date.first, unit)
            if not period.contains(date) and unit != "year":
                raise StudyError("is too coarse.")
            return max(period, date, key=lambda span: span.last - span.first)

        counts = Counter[Period]()
        try:
            for period, count in zip(dates.interpret(period_of), rows, strict=True):
                counts[period] += count
        except StudyError:
            if not choices:
                raise
            break
        choices.append((unit, counts))
        if len(counts) >= FEWEST_PERIODS:
            break
    return choices[-1]


def _as_yaml(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _source_from(study: Path, data: Path) -> str:
    relative = os.path.relpath(data.resolve(), study.resolve())
    return relative if Path(relative).parts.count("..") <= 1 else os.path.abspath(data)


def _summary(
    task_type: str, roles: dict[str, str], counts: Counter[Period], kept: list[Period]
) -> str:
    guesses = ", ".join(f"{role} from {name!r}" for role, name in roles.items())
    lines = [f"A {task_type} task: {guesses}", f"{'period':<10} {'rows':>10}"]
    for period, count in sorted(counts.items()):
        remark = (
            "  left out: too few rows"
            if period not in kept
            else "  too few rows" * (count < FEWEST_ROWS)
        )
        lines.append(f"{period!s:<10} {count:>10,}{remark}")
    return "\n".join(lines)


def draft_config(data: Path, study: Path, reading: dict[str, Any]) -> tuple[str, str]:
    """The config's text, and the rows in each period. `reading` has keys such as `encoding`."""
    settings = {"source": str(data), **reading}
    source = validate_study(
        {"tasks": {"main": settings | {"type": "classification"}}}, "the options"
    ).tasks["main"]
    task_type, roles = _guess_roles(source.files()[0], source)
    dated = {role: name for role, name in roles.items() if role in ("text", "date")}
    unit, counts = _count_periods(DatedSource(**settings, columns=Columns(**dated)))
    enough = max(median(counts.values()) / 2, FEWEST_ROWS)
    kept = [period for period in sorted(counts) if counts[period] >= enough] or sorted(counts)
    plain = len(kept) == len(counts) and all(p == Period.around(p.first, unit) for p in kept)
    text = TEMPLATE.format(
        type=task_type,
        source=_as_yaml(_source_from(study, data)),
        extras="".join(f"\n    {key}: {_as_yaml(value)}" for key, value in reading.items()),
        columns=", ".join(f"{role}: {_as_yaml(name)}" for role, name in roles.items()),
        periods=unit if plain else f"[{', '.join(map(str, kept))}]",
        models=MODELS[task_type],
    )
    return text, _summary(task_type, roles, counts, kept)
