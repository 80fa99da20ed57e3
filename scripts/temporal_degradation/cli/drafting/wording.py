"""A draft as a config, and as an account of its guesses."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from temporal_degradation.cli.drafting.draft import MOST_TEST, MOST_TRAIN, Draft
from temporal_degradation.cli.drafting.periods import AIM, FEWEST_PERIODS, Choice
from temporal_degradation.cli.drafting.roles import Guess, is_category, is_later_date
from temporal_degradation.core.errors import listing
from temporal_degradation.core.periods import Period
from temporal_degradation.report.terminal import printable

_TEMPLATE = """\
# Drafted from the file's columns and dates: check the guesses. docs/config.md lists every key.
seeds: [0] # each seed redraws the training sample

tasks:
  main:
{task}

models:
{models}"""
_COMMENTS = {
    "columns": "With `group: COLUMN`, no author or document is in both train and test.",
    "train_size": "Rows in each period. Since they are fixed, a new period reruns no other.",
}
_MODELS = {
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
_KNOWN_WORDS = ("type", "periods")  # need no quotes


def _as_yaml(value: Any, quote_keys: bool = False) -> str:
    if isinstance(value, dict):
        pairs = (f"{_as_yaml(k) if quote_keys else k}: {_as_yaml(v)}" for k, v in value.items())
        return f"{{{', '.join(pairs)}}}"
    if isinstance(value, list):
        return f"[{', '.join(map(_as_yaml, value))}]"
    written = json.dumps(value, ensure_ascii=False)
    return "".join(c if c.isprintable() else f"\\U{ord(c):08x}" for c in written)


def _line(key: str, value: Any) -> str:
    written = _as_yaml(value, quote_keys=key == "labels")
    return f"{key}: {written.replace(chr(34), '') if key in _KNOWN_WORDS else written}"


def _source_from(study: Path, data: str) -> str:
    relative = os.path.relpath(Path(data).expanduser().resolve(), study.resolve())
    return (
        relative
        if Path(relative).parts.count("..") <= 1
        else os.path.abspath(os.path.expanduser(data))
    )


def config_text(draft: Draft, study: Path) -> str:
    lines = []
    for key, value in draft.settings.items():
        lines += [f"# {_COMMENTS[key]}"] if key in _COMMENTS else []
        lines.append(_line(key, _source_from(study, value) if key == "source" else value))
    task = "\n".join(f"    {line}" for line in lines)
    return _TEMPLATE.format(task=task, models=_MODELS[draft.settings["type"]])


def _describe_role(draft: Draft, role: str, guess: Guess) -> str:
    named = draft.settings["columns"]
    chosen = [] if named.get(role, "") is None else guess.chosen
    line = " and ".join(repr(column.name) for column in chosen)
    if role == "date" and role not in named:
        line = f"{line} and any 'month'" if line else "the names of the files and folders"
    elif role == "date" and len(chosen) == 1 and chosen[0].months and chosen[0].is_numeric:
        example, period = chosen[0].dates[0]
        line += f" ({example} is read as {period})"
    if role == "target" and is_category(chosen[0]):
        line += f" ({listing(repr(label[:20]) for label, _ in chosen[0].counts.most_common(4))}"
        line += ", ...)" if len(chosen[0].counts) > 4 else ")"
    if guess.others:
        line = f"{line or 'none'}. Also possible: {listing(repr(c.name) for c in guess.others)}"
    return f"  {role:<7} {line or 'none'}"


def _fate(choice: Choice, period: Period) -> str:
    within = next((kept for kept in choice.periods if kept.contains(period)), None)
    if within:
        return "" if within == period else f"merged into {within}: too few test rows alone"
    if choice.supplies[period].can_train or choice.supplies[period].rows < AIM:
        return f"left out: under {AIM} test rows" if choice.meets_aim else "left out: too few rows"
    return "left out: no training rows, or all of one label"


def _describe_periods(draft: Draft) -> Iterator[str]:
    choice, train, test = draft.choice, draft.settings["train_size"], draft.settings["test_size"]
    yield f"{'period':<10} {'usable rows':>11}"
    for period, supply in choice.supplies.items():
        yield f"{period!s:<10} {supply.rows:>11,}  {_fate(choice, period)}".rstrip()
    yield ""
    yield f"Each period gets {train:,} training and {test:,} test rows" + (
        ", which is the most that a draft takes."
        if (train, test) == (MOST_TRAIN, MOST_TEST)
        else ". The smallest period sets these."
    )
    if test < AIM:
        yield f"With under {AIM} test rows a period, only a large loss will show."
    if len(choice.periods) < FEWEST_PERIODS:
        yield f"A verdict needs {FEWEST_PERIODS} periods, so you will get scores but no verdict."


def account(draft: Draft) -> str:
    within = draft.place and f" of {draft.place}"
    lines = [f"A {draft.settings['type']} task, from these columns{within}:"]
    for role in ("text", "target", "date", "group", "id", "split"):
        if role not in ("id", "split") or draft.settings["columns"].get(role):
            lines.append(_describe_role(draft, role, draft.guesses[role]))
    lines.append("To choose others, use --text, --target, --date or --group, or edit the config.")
    if any(map(is_later_date, draft.guesses["date"].chosen)):
        lines.append("By its name, the date is not when a text was written, which is what counts.")
    if not draft.settings["columns"].get("group"):
        lines.append(
            "If rows share an author or a document, name it as the group. Otherwise a model can "
            "recognise it in the test set, which looks like going stale."
        )
    for settings, reason in draft.remedies:
        keys = (f"`{_line(key, value)}`" for key, value in settings.items() if value != {})
        lines.append(f"Set {' and '.join(keys)}: {reason}.")
    return "\n".join(map(printable, [*lines, *draft.notes, "", *_describe_periods(draft)]))
