"""PoliAff: the party of a tweet's author. The release has ids; users bring the text."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from temporal_degradation.core.errors import StudyError
from temporal_degradation.core.finding import find_files
from temporal_degradation.presets.base import Preset
from temporal_degradation.presets.luu import REPOSITORY, luu_files, read_luu
from temporal_degradation.reading.formats import read_table
from temporal_degradation.reading.tables import Batch, Wanted

if TYPE_CHECKING:
    from temporal_degradation.presets.task import Task

HOW_TO_GET = (
    f"Set `source` to the PoliAff folder of {REPOSITORY}. It has tweet ids without text: "
    "fetch the tweets, and set `texts` to a file with the columns id and text."
)
_TEXT_COLUMNS = Wanted(
    {"id": ("id_str", "id", "tweet_id"), "text": ("full_text", "text", "tweet")},
    frozenset({"id", "text"}),
)


def _texts_by_id(task: "Task") -> dict[str, str]:
    texts: dict[str, str] = {}
    for path in find_files(task.texts):
        for batch in read_table(path, task, _TEXT_COLUMNS):
            for index, tweet in enumerate(map(str.strip, batch.columns["id"])):
                text = batch.columns["text"][index]
                if not re.fullmatch(r"\d*", tweet):
                    cause = (
                        f"{tweet!r} is no tweet id. A spreadsheet rounds ids unless they are text."
                    )
                    raise batch.error(index, cause)
                if tweet and text and texts.setdefault(tweet, text) != text:
                    raise batch.error(index, f"the id {tweet} already has another text.")
    return texts


def read(task: "Task") -> Iterator[Batch]:
    files = luu_files(find_files(task.source))
    if not files:
        raise StudyError(f"`source` has no train, dev or test *.forlabels.scores. {HOW_TO_GET}")
    texts = _texts_by_id(task)
    any_found = False
    for batch in read_luu(files, task, ("label",), HOW_TO_GET, required=("target",)):
        blank = [""] * len(batch.rows)
        own, ids = batch.columns.get("text", blank), batch.columns.get("id", blank)
        if not task.texts and not any(own):
            raise StudyError(f"{batch.path}: the rows have no text. {HOW_TO_GET}")
        joined = [text or texts.get(i.strip(), "") for text, i in zip(own, ids, strict=True)]
        any_found |= joined != own
        batch.columns |= {"text": joined, "drop": ["" if text else "tweet_gone" for text in joined]}
        yield batch
    if task.texts and not any_found:
        raise StudyError("No id in `texts` is among the task's. Were the ids rounded on export?")


POLIAFF = Preset(
    defaults={
        "type": "classification",
        "periods": list(range(2015, 2021)),
        "labels": {"0": "Republican", "1": "Democrat"},
    },
    read=read,
    how_to_get=HOW_TO_GET,
    note="The release does not name its labels: 0 as Republican and 1 as Democrat is inferred.",
)
