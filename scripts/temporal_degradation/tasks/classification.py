"""One label for each text."""

from collections.abc import Mapping, Sequence

from temporal_degradation.core.labels import plain_value
from temporal_degradation.tasks.base import TaskType

_SPREADSHEET_ERRORS = ("#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!")


class Classification(TaskType):
    name = "classification"
    target = "label"
    headers = {"text": ("text",), "target": ("target", "label")}
    default_metrics = ("accuracy", "macro_f1")

    def read_targets(self, cells: list[str], renamed: Mapping[str, str]) -> list[str]:
        names = dict.fromkeys(_SPREADSHEET_ERRORS, "") | dict(renamed)
        by_value = {plain_value(old): new for old, new in renamed.items()}
        meant = {c: names.get(c, by_value.get(plain_value(c), c)) for c in set(cells)}
        return [meant[label] for label in cells]

    def baseline(self, trained_on: Mapping[str, int], texts: Sequence[str]) -> list[str]:
        return [max(sorted(trained_on), key=trained_on.__getitem__)] * len(texts)
