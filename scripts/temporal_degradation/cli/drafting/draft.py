"""Draft a task from a data file, and try its partition, so that the draft is known to run."""

import os
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from temporal_degradation.cli.drafting.periods import AIM, FEWEST_PERIODS, Choice, choose_periods
from temporal_degradation.cli.drafting.roles import (
    USUAL,
    Guess,
    guess_roles,
    is_category,
    missing_role,
)
from temporal_degradation.cli.drafting.survey import Column, survey
from temporal_degradation.core.errors import Remedy, StudyError
from temporal_degradation.partition.catalogue import KEPT, TEST, Catalogue
from temporal_degradation.partition.splits import draw_splits, largest_sizes
from temporal_degradation.partition.timeline import Timeline, place_rows
from temporal_degradation.partition.writing import catalogue_task
from temporal_degradation.presets.task import Task
from temporal_degradation.reading.paths import period_in_name
from temporal_degradation.study.loading import merged, validate_study

MOST_TRAIN, MOST_TEST = 20_000, 5000  # more would make a first run slow, and tell little more


@dataclass
class Draft:
    given: dict[str, Any]  # by the user: keys for reading, and `columns`
    remedies: list[Remedy] = field(default_factory=list)
    guesses: dict[str, Guess] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
    place: str = ""  # of the rows, within the file
    choice: Choice = field(init=False)
    notes: list[str] = field(default_factory=list)

    def task(self, **changes: Any) -> Task:
        settings = {"type": "classification"} | self.settings | changes
        return validate_study({"tasks": {"main": settings}}, "the options").tasks["main"]

    def take(self, remedy: Remedy | None) -> bool:
        """Unless it has been tried, or goes against the user's word."""
        if not remedy or any(remedy.settings == tried.settings for tried in self.remedies):
            return False
        if merged(self.given, remedy.settings) != merged(remedy.settings, self.given):
            return False
        self.remedies.append(remedy)
        return True

    def mended(self, settings: dict[str, Any]) -> dict[str, Any]:
        for remedy in self.remedies:
            settings = merged(settings, remedy.settings)
        return settings


def _column_settings(draft: Draft, columns: list[Column], first_file: str) -> dict[str, Any]:
    named: dict[str, Any] = {}
    present = {column.name.strip().lower().partition(".")[0] for column in columns}
    for role, guess in draft.guesses.items():
        if names := [column.name for column in guess.chosen]:
            named[role] = names[0] if len(names) == 1 else names
        elif role in ("text", "target"):
            raise missing_role(role, columns)
        elif role != "date" and role in present:  # a list or a record, which the reader would try
            named[role] = None
    # Left to itself, the reader says what is wrong with a `date`, and takes a year with its month.
    if "date" not in present and "date" not in draft.given["columns"]:
        if "date" not in named and not period_in_name(first_file):
            raise missing_role("date", columns)
        if str(named.get("date")).lower() == "year":
            del named["date"]
    return named


def _choose_columns(draft: Draft) -> None:
    draft.settings = draft.mended(draft.given)
    source = draft.task()
    columns, draft.place = survey(source, USUAL)
    if not columns:
        raise StudyError(f"{draft.given['source']}: there are no rows.")
    asked = {r: [n] if isinstance(n, str) else n for r, n in draft.given["columns"].items()}
    draft.guesses = guess_roles(columns, asked)
    named = _column_settings(draft, columns, source.files()[0])
    target = draft.guesses["target"].chosen[0]
    kind = "classification" if is_category(target) or target.words < 3 else "summarization"
    draft.settings = draft.mended({"type": kind} | draft.given | {"columns": named})


def _placed(catalogue: Catalogue, task: Task) -> tuple[Catalogue, Timeline]:
    copy = replace(catalogue, side=catalogue.side.copy(), fate=catalogue.fate.copy())
    return copy, place_rows(copy, task, shuffle=False)


def _rounded_down(size: int) -> int:
    step = 10 ** max(len(str(size)) - 2, 0)
    return int(size - size % step)


def _fix_sizes(draft: Draft, catalogue: Catalogue) -> None:
    task = draft.task()
    train, test = largest_sizes(*_placed(catalogue, task), task)
    if test < AIM and draft.choice.meets_aim:  # to ask for it moves groups that are in the way
        with suppress(StudyError):
            task = draft.task(test_size=AIM)
            train, test = largest_sizes(*_placed(catalogue, task), task)
    sizes = {"train_size": min(train, MOST_TRAIN), "test_size": min(test, MOST_TEST)}
    draft.settings |= {key: max(_rounded_down(size), 1) for key, size in sizes.items()}


def _require_usable_split(choice: Choice, placed: Catalogue) -> None:
    ample = sum(supply.rows >= AIM for supply in choice.supplies.values())
    if not choice.meets_aim and len(choice.periods) < min(ample, FEWEST_PERIODS):
        raise StudyError("few periods have both training and test rows.")
    fates = Counter(dict(zip(placed.reasons, np.bincount(placed.fate).tolist(), strict=False)))
    if fates["group_in_test"] > np.sum((placed.fate == KEPT) & (placed.side != TEST)):
        raise StudyError("most training rows share a group with a test row.")


def _attempt(draft: Draft) -> None:
    _choose_columns(draft)
    task = draft.task()
    with open(os.devnull, "wb") as spool:
        catalogue = catalogue_task(task, spool)
    draft.choice = choose_periods(catalogue, task.kind.has_labels)
    draft.notes = catalogue.dates.notes()
    if draft.choice.periods:  # without any, the partition says why
        draft.settings["periods"] = draft.choice.setting
    try:
        _fix_sizes(draft, catalogue)
        task = draft.task()
        placed, timeline = _placed(catalogue, task)
        draw_splits(placed, timeline, task, seeds=[0])
        if catalogue.has_given_split:
            _require_usable_split(draft.choice, placed)
    except StudyError as error:
        role = "split" if catalogue.has_given_split else "group"
        if error.remedy or not task.columns.given().get(role):
            raise
        cause = str(error).splitlines()[0].partition(". ")[0].rstrip(".")
        raise error.mended_by({"columns": {role: None}}, f"with that column, {cause}") from None


def draft_task(given: dict[str, Any]) -> Draft:
    draft = Draft(given)
    while True:
        try:
            _attempt(draft)
        except StudyError as error:
            if not draft.take(error.remedy):
                raise
        else:
            return draft
