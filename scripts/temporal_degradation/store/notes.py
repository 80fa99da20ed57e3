"""What a model's job found out that its predictions do not show. It is stored with each cell."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypedDict


class Truncation(TypedDict):
    rows: int
    truncated: int  # texts of which the model read only the start


class Notes(TypedDict, total=False):
    used: dict[str, Any]  # settings that the config may have left open
    truncation: dict[str, Truncation]  # of the cell's `test`, `train` and `train_summaries`
    filtered: int  # texts that a server's content filter refused
    sampled: int  # answers drawn at random, because the server refused a temperature of 0


@dataclass
class Noted:
    answers: Sequence[str]
    notes: Notes
