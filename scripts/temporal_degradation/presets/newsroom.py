"""PubCLS (an article's publisher) and NewSum (its summary), both drawn from Newsroom."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from temporal_degradation.core.errors import StudyError
from temporal_degradation.presets.base import Preset
from temporal_degradation.presets.luu import luu_files, read_luu
from temporal_degradation.reading.formats import is_json
from temporal_degradation.reading.records import read_dated, wanted_columns
from temporal_degradation.reading.tables import Batch

if TYPE_CHECKING:
    from temporal_degradation.presets.task import Task

PUBLISHERS = {"0": "www.nytimes.com", "1": "www.washingtonpost.com", "2": "www.foxnews.com"}
PERIODS = ["2009-2010", "2011-2012", "2013-2014", "2015-2016"]
HOW_TO_GET = (
    "Request the Newsroom corpus from Cornell (https://lil.nlp.cornell.edu/newsroom/) and set "
    "`source` to the folder with its train, dev and test .jsonl files."
)
_FOUR_DIGITS = re.compile(r"[ .,/]([2-9][0-9]{3})(?=[ .,/])")
_HOST = re.compile(r"(?:\w+://)?([^/:?#]*)")


def _reason_to_drop(year: str, url: str, text: str, summary: str) -> str:
    """Luu et al.'s filter: `date` is when the page was captured, not when it was published."""
    if year not in url:
        return "year_not_in_url"
    numbers = _FOUR_DIGITS.findall(text) + _FOUR_DIGITS.findall(summary)
    return "later_year_in_text" if max(numbers, default=year) > year else ""


def _read_raw(task: "Task") -> Iterator[Batch]:
    files = [path for path in task.files() if is_json(path)]
    if not files:
        raise StudyError(f"`source` has no .jsonl files. {HOW_TO_GET}")
    headers = {role: (role,) for role in ("url", "date", "text", "summary")}
    for batch in read_dated(files, task, wanted_columns(task, headers, {"date"})):
        columns = batch.columns
        if not {"url", "text", "summary"} <= columns.keys():
            raise StudyError(f"{batch.path}: the rows lack url, text or summary. {HOW_TO_GET}")
        years = [date.strip()[:4] for date in columns["date"]]
        if task.kind.has_labels:
            hosts = [_HOST.findall(url)[0].lower() for url in columns["url"]]
            columns.setdefault("target", hosts)
            drop = ["" if host in PUBLISHERS.values() else "other_publisher" for host in hosts]
        else:
            columns.setdefault("target", columns["summary"])
            drop = [""] * len(years)
        if isinstance(task.periods, str):  # a list of periods sets its own range
            drop = [
                reason or ("" if "2009" <= year <= "2016" else "outside_2009_2016")
                for reason, year in zip(drop, years, strict=True)
            ]
        articles = zip(years, columns["url"], columns["text"], columns["summary"], strict=True)
        columns["drop"] = [d or _reason_to_drop(*a) for d, a in zip(drop, articles, strict=True)]
        yield batch


def read(task: "Task") -> Iterator[Batch]:
    if files := luu_files(task.files()):
        target = "label" if task.kind.has_labels else "summary"
        return read_luu(files, task, (target,), HOW_TO_GET)
    return _read_raw(task)


PUBCLS = Preset(
    defaults={"type": "classification", "periods": PERIODS, "labels": PUBLISHERS},
    raw_defaults={"balance": True},
    read=read,
    how_to_get=HOW_TO_GET,
)
NEWSUM = Preset(
    # With rouge-score's own tokenizer, so that the scores can stand beside published ones.
    defaults={"type": "summarization", "periods": PERIODS, "rouge_tokenizer": "rouge-score"},
    read=read,
    how_to_get=HOW_TO_GET,
)
