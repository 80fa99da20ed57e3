"""The record that is stored with every result: what it was made from, and by what."""

import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from temporal_degradation.core.digests import digest

FORMAT_VERSION = 2
CODE, RELEASE = "tdeval's code", "tdeval"

Facts = dict[str, str | None]  # keys are written for users, who read them as reasons


def opaque(content: object) -> str:
    """A fact that is too long to show."""
    return f"#{digest(content)}"


def file_facts(digests: Mapping[str, str | None]) -> Facts:
    return {f"the file {path}": found and f"#{found}" for path, found in digests.items()}


def changes(old: Facts, new: Facts) -> Iterator[str]:
    for key in sorted(old.keys() | new.keys()) if old != new else ():
        before, after = old.get(key), new.get(key)
        if before == after or key == RELEASE:  # a release changes what its code changes
            continue
        if key == CODE and old.get(RELEASE) != new.get(RELEASE):
            yield f"{key} changed from release {old.get(RELEASE)} to {new.get(RELEASE)}"
        elif not (before or "").startswith("#") and not (after or "").startswith("#"):
            unset = "its default" if key.startswith("`") else "none"
            yield f"{key} changed from {before or unset} to {after or unset}"
        else:
            yield f"{key} {'is new' if before is None else 'changed' if after else 'is gone'}"


@dataclass(frozen=True)
class Basis:
    """All that decides a result and can be known before its job runs."""

    inputs: Facts = field(default_factory=dict)  # the user's: settings, files and checkpoints
    rows: Facts = field(default_factory=dict)  # what the partitioning chose
    tools: Facts = field(default_factory=dict)  # our code, and the versions of libraries

    def __or__(self, other: "Basis") -> "Basis":
        return Basis(self.inputs | other.inputs, self.rows | other.rows, self.tools | other.tools)

    def fingerprint(self) -> str:
        return digest([self.inputs, self.rows, self.tools | {RELEASE: None}])


@dataclass
class Record:
    inputs: Facts
    rows: Facts
    made_by: list[Facts]  # its tools, and those of the kept fits behind it if they differ
    run: str  # new each time that the job runs
    files: Facts = field(default_factory=dict)  # the outputs' digests; None if being there will do
    parents: list[str] = field(default_factory=list)  # the `run` of each result that it rests on
    opened: Facts = field(default_factory=dict)  # the digest of each file that the user's code read
    imported: dict[str, list[str]] = field(default_factory=dict)  # each library's version and place
    kept: list[str] = field(default_factory=list)  # the upgrades that its parents were kept through
    data: str = ""  # a digest of the source and settings from which its rows were chosen
    partitioner: str = ""  # and of the code and libraries that would choose them when it was made
    seconds: float | None = None
    is_verified: bool = True  # false for a result of format 1 whose settings are not known
    format_version: int = FORMAT_VERSION

    def write(self, path: str) -> None:
        """In place: one that is cut off cannot be read, and so vouches for nothing."""
        if not os.path.isdir(folder := os.path.dirname(path)):
            os.makedirs(folder, exist_ok=True)
        with open(path, "wb") as file:
            file.write(json.dumps(vars(self)).encode())


def read_record(path: str) -> Record | None:
    """A record that is missing, damaged or of format 1 vouches for nothing."""
    try:
        with open(path, "rb", buffering=0) as file:
            return Record(**json.loads(file.read()))
    except (FileNotFoundError, NotADirectoryError, ValueError, TypeError):
        return None
