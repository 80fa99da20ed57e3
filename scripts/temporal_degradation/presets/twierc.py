"""TwiERC: the type of an entity that a tweet mentions."""

import re
from collections.abc import Iterator
from hashlib import sha256
from typing import TYPE_CHECKING, NamedTuple

from temporal_degradation.core.errors import StudyError
from temporal_degradation.presets.base import Preset
from temporal_degradation.presets.luu import luu_files, read_luu
from temporal_degradation.reading.lines import read_lines
from temporal_degradation.reading.paths import period_in_name
from temporal_degradation.reading.tables import Batch, row_error
from temporal_degradation.reading.unpacking import File

if TYPE_CHECKING:
    from temporal_degradation.presets.task import Task

TRAIN_MENTIONS, DEV_MENTIONS = 500, 250  # a year, as Luu et al. have it
HOW_TO_GET = (
    "The Temporal Twitter Corpus (Zenodo record 3899040) has tweet ids and tags only. Align the "
    "tweets' text with them, save 2014.conll to 2019.conll (a token and its tag on each line, a "
    "blank line between tweets), and set `source` to their folder."
)


class Token(NamedTuple):
    row: int
    word: str
    tag: str


def _tweets(path: str, encoding: str) -> Iterator[list[Token]]:
    tweet: list[Token] = []
    for row, line in enumerate([*read_lines(File(path), encoding), ""], 1):
        fields = re.split(r"[ \t]+", line.strip(" \t\r\n"))
        if fields == [""] or fields[0] == "-DOCSTART-":
            if tweet:
                yield tweet
            tweet = []
        elif len(fields) < 2 or not re.fullmatch(r"O|[BI]-\w+", fields[-1].upper()):
            found = line.strip()[:60]
            raise row_error(
                path, row, f"expected a token and a BIO tag, not {found!r}. {HOW_TO_GET}"
            )
        else:
            tweet.append(Token(row, fields[0], fields[-1].upper()))


def _mentions(tweet: list[Token]) -> list[list[Token]]:
    mentions: list[list[Token]] = []
    previous = "O"
    for token in tweet:
        if token.tag.startswith("I-") and token.tag[2:] == previous[2:]:
            mentions[-1].append(token)
        elif token.tag != "O":
            mentions.append([token])
        previous = token.tag
    return mentions


def _read_conll(path: str, task: "Task") -> Batch:
    year = period_in_name(path)
    if year is None:
        raise StudyError(f"{path}: the name must hold the year, as in 2014.conll.")
    tweets = []
    for tweet in _tweets(path, task.encoding):
        text = " ".join(token.word for token in tweet)
        tweets.append((sha256(text.encode()).hexdigest()[:16], text, _mentions(tweet)))
    total = sum(len(mentions) for _, _, mentions in tweets)
    # A margin, because duplicates go later.
    train = task.train_size * 1.1 + 5 if task.train_size else min(TRAIN_MENTIONS, total / 2)
    dev = train + min(DEV_MENTIONS, total / 8)
    roles = ("text", "target", "date", "group", "split")
    rows: list[int] = []
    columns: dict[str, list[str]] = {role: [] for role in roles}
    for digest, text, mentions in sorted(tweets):
        split = "train" if len(rows) < train else "dev" if len(rows) < dev else "test"
        for mention in mentions:
            words = " ".join(token.word for token in mention)
            cells = (f"{words} [SEP] {text}", mention[0].tag[2:], year, digest, split)
            rows.append(mention[0].row)
            for role, cell in zip(roles, cells, strict=True):
                columns[role].append(cell)
    return Batch(path, rows, columns)


def read(task: "Task") -> Iterator[Batch]:
    if files := luu_files(task.files()):
        return read_luu(files, task, ("labels", "label"), HOW_TO_GET)
    files = [path for path in task.files() if path.lower().removesuffix(".gz").endswith(".conll")]
    if not files:
        raise StudyError(f"`source` has no .conll files. {HOW_TO_GET}")
    return (_read_conll(path, task) for path in files)


TWIERC = Preset(
    defaults={"type": "classification", "labels": {"0": "PER", "1": "LOC", "2": "ORG"}},
    read=read,
    how_to_get=HOW_TO_GET,
)
