"""What a type of task is. Every type has the roles `text` and `target`."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

if TYPE_CHECKING:
    import pyarrow as pa


class TaskType:
    name: ClassVar[str]
    target: ClassVar[str]  # what a target is. A "label" is one of a few, and a "text" is free
    headers: ClassVar[dict[str, tuple[str, ...]]]  # its roles, each with its usual columns
    default_metrics: ClassVar[tuple[str, ...]]  # the primary one first

    @property
    def has_labels(self) -> bool:
        return self.target == "label"

    def read_targets(self, cells: list[str], renamed: Mapping[str, str]) -> list[Any]:
        """From a file's cells and the key `labels`. An empty target drops its row."""
        return cells

    def target_type(self) -> "pa.DataType":
        import pyarrow as pa

        return pa.string()

    def prediction_type(self) -> "pa.DataType":
        return self.target_type()

    def baseline(self, trained_on: Mapping[Any, int], texts: Sequence[str]) -> list[Any]:
        """The predictions of a model that knows only how often each training target occurs."""
        raise NotImplementedError
