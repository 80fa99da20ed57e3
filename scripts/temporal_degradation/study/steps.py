"""A step is one job of the workflow: what it makes, what from, and where its record lies."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

from temporal_degradation.store.paths import MANIFEST, PROVENANCE, Cell
from temporal_degradation.store.records import Basis, Facts
from temporal_degradation.store.watching import file_digest
from temporal_degradation.study.planning import Plan

_NO_CELL = Cell("", "")


@dataclass(frozen=True)
class Step:
    cell: Cell = _NO_CELL  # as far as it applies
    name: str = ""  # of a score table, or of one of our tables

    patterns: ClassVar[tuple[str, ...]]  # of its outputs; the next step reads the first
    noun: ClassVar[str] = "a result that it rests on"
    # Its record repeats its parents', so they may be deleted once it is made.
    stands_alone: ClassVar[bool] = False

    @classmethod
    def of(cls, wildcards: Mapping[str, str]) -> Self:
        axes = {"task": "", "model": ""} | dict(wildcards.items())
        name = axes.pop("table", "") or axes.pop("summary", "")
        return cls(Cell(**axes), name)

    def path(self, pattern: str) -> str:
        return pattern.format(table=self.name, **self.cell._asdict())

    @cached_property
    def output(self) -> str:
        return self.path(self.patterns[0])

    @property
    def outputs(self) -> list[str]:
        return list(map(self.path, self.patterns))

    @property
    def record(self) -> str:
        return f"{PROVENANCE}/records/{self.output.removeprefix('results/')}.made"

    def basis(self, plan: Plan) -> Basis:
        raise NotImplementedError

    def parents(self, plan: Plan) -> Sequence["Step"]:
        return ()

    def tasks(self, plan: Plan) -> list[str]:
        """Those that must be partitioned before anything else can be said about the step."""
        return [self.cell.task] if self.cell.task else []

    def is_costly(self, plan: Plan) -> bool:
        return False

    def is_on_disk(self) -> bool:
        """Whether the next step finds what it needs."""
        return True

    def contents(self) -> list[str]:
        """The files and folders that the job writes."""
        return self.outputs

    def list_files(self) -> list[str]:
        """What the job has written, relative to the folder of its first output."""
        files, prefix = [], f"{os.path.dirname(self.output)}/"
        for path in self.contents():
            found = (f"{folder}/{name}" for folder, _, names in os.walk(path) for name in names)
            files += sorted(found) if os.path.isdir(path) else [path]
        return [file.removeprefix(prefix) for file in files]

    def digests(self) -> Facts:
        folder = os.path.dirname(self.output)
        return {name: file_digest(f"{folder}/{name}") for name in self.list_files()}

    def damage(self, files: Facts) -> str | None:
        """What has become of the files that `digests` gave."""
        folder = os.path.dirname(self.output)
        for name, expected in files.items():
            path = f"{folder}/{name}"
            found = file_digest(path) if expected else os.path.lexists(path)
            if not found or (expected and found != expected):
                return f"{name} was {'altered' if found else 'deleted'}"
        return None


class Partition(Step):
    patterns = (MANIFEST,)

    def basis(self, plan: Plan) -> Basis:
        return plan.fingerprints.partition(self.cell.task)

    def tasks(self, plan: Plan) -> list[str]:
        return []

    def contents(self) -> list[str]:
        return [os.path.dirname(self.output)]


def partition_of(task: str) -> Partition:
    return Partition(Cell(task, ""))
