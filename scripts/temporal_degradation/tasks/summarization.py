"""A short text for each long one."""

from collections.abc import Mapping, Sequence

from temporal_degradation.core.sentences import split_sentences
from temporal_degradation.tasks.base import TaskType


class Summarization(TaskType):
    name = "summarization"
    target = "text"
    headers = {"text": ("text",), "target": ("target", "summary")}
    default_metrics = ("rougeL",)

    def baseline(self, trained_on: Mapping[str, int], texts: Sequence[str]) -> list[str]:
        return ["".join(split_sentences(text)[:1]) for text in texts]
