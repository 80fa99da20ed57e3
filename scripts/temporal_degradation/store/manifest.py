"""What the partition job made for a task."""

import os
from typing import Any, TypeVar

from temporal_degradation.core.files import read_json
from temporal_degradation.store.paths import MANIFEST
from temporal_degradation.store.records import opaque
from temporal_degradation.store.samples import Examples, Texts

Sample = TypeVar("Sample", bound=Texts)


class Manifest:
    def __init__(self, task: str, pattern: str = MANIFEST) -> None:
        path = pattern.format(task=task)
        self._folder = os.path.dirname(path)
        self._content = read_json(path)
        self.train_periods: list[str] = list(self._content["train"])
        self.eval_periods: list[str] = list(self._content["test"])
        self.seeds: list[str] = list(self._content["train"][self.train_periods[0]])
        self.labels: tuple[str, ...] = tuple(self._content["labels"])
        self.labels_fact, self.fact = opaque(self.labels), opaque(self._content)
        self.fates: dict[str, dict[str, int]] = self._content["rows"]
        self.notes: list[str] = self._content.get("notes", [])
        self.test_sets = tuple(map(self.test, self.eval_periods))

    def _sample(self, kind: type[Sample], entry: dict[str, Any]) -> Sample:
        path = f"{self._folder}/{entry['file']}"
        return kind(path, entry["digest"], entry["rows"], entry.get("column"))

    def train(self, period: str, seed: str) -> Examples:
        return self._sample(Examples, self._content["train"][period][seed])

    def dev(self, period: str) -> Examples:
        return self._sample(Examples, self._content["dev"][period])

    def test(self, period: str) -> Texts:
        return self._sample(Texts, self._content["test"][period])

    def has_corpus(self, model: str, cutoff: str) -> bool:
        return cutoff in self._content.get("corpora", {}).get(model, {})

    def corpus(self, model: str, cutoff: str) -> Texts:
        return self._sample(Texts, self._content["corpora"][model][cutoff])

    def train_labels(self, period: str) -> list[dict[str, int]]:
        """The count of each label, for each seed."""
        return [entry["labels"] for entry in self._content["train"][period].values()]

    def test_labels(self, period: str) -> dict[str, int]:
        return dict(self._content["test"][period]["labels"])
