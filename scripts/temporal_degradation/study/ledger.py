"""Whether each result is current, judged from its record and never from timestamps."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import Enum
from typing import NamedTuple

from temporal_degradation.core.versions import version_at
from temporal_degradation.store.paths import KEPT_PARTITION
from temporal_degradation.store.records import (
    Basis,
    Facts,
    Record,
    changes,
    file_facts,
    read_record,
)
from temporal_degradation.study.format1 import UNVERIFIED, Format1
from temporal_degradation.study.planning import Plan
from temporal_degradation.study.side_files import SideFiles
from temporal_degradation.study.steps import Partition, Step, partition_of


class State(Enum):
    CURRENT = "current"
    KEPT = "kept"  # as UPGRADED, but `on_upgrade: keep` lets it stand
    UPGRADED = "upgraded"  # only our code or a library has changed under it
    OTHER_ROWS = "other rows"  # the partition has, and nothing else of the user's
    STALE = "stale"
    MISSING = "missing"


_WORST_FIRST = (State.STALE, State.OTHER_ROWS, State.UPGRADED, State.KEPT)


class Judgement(NamedTuple):
    state: State
    reasons: tuple[str, ...] = ()
    record: Record | None = None

    @property
    def stands(self) -> bool:
        return self.state in (State.CURRENT, State.KEPT)


def tool_changes(record: Record, today: Facts) -> Iterator[str]:
    for made_by in record.made_by:
        yield from changes(made_by, today)
    for name, (made_with, place) in record.imported.items():
        if not place or os.path.isdir(place):  # another machine's environment cannot be seen
            yield from changes({name: made_with}, {name: version_at(name, place)})


class Ledger:
    def __init__(self, plan: Plan, format1: Format1) -> None:
        self.plan, self.format1 = plan, format1
        self.judged: dict[Step, Judgement] = {}

    def _keeps(self, step: Step, basis: Basis) -> bool:
        if self.plan.study.on_upgrade != "keep":
            return False
        if isinstance(step, Partition):  # only if the new code would choose other rows
            return os.path.exists(step.path(KEPT_PARTITION) + basis.fingerprint())
        return step.is_costly(self.plan)

    def _edits(self, step: Step, record: Record) -> Iterator[str]:
        fingerprints = self.plan.fingerprints
        for path, then in record.opened.items():
            now = fingerprints.watch.digest(path)
            if now != then and SideFiles(fingerprints, step.cell.model).sources(path) is None:
                yield from changes(file_facts({path: then}), file_facts({path: now}))

    def _own_findings(self, step: Step, record: Record) -> dict[State, list[str]]:
        findings: dict[State, list[str]] = defaultdict(list)
        if not record.is_verified:
            findings[State.UPGRADED].append(UNVERIFIED)
            return findings
        basis, stale = step.basis(self.plan), findings[State.STALE]
        stale += changes(record.inputs, basis.inputs)
        stale += self._edits(step, record)
        if not stale and (damage := step.damage(record.files)):
            stale.append(damage)
        findings[State.OTHER_ROWS] += changes(record.rows, basis.rows)
        if ours := list(tool_changes(record, basis.tools)):
            findings[State.KEPT if self._keeps(step, basis) else State.UPGRADED] += ours
        return findings

    def _judge(self, step: Step) -> Judgement:
        record = read_record(step.record) or self.format1.record(step, self.plan)
        if not os.path.exists(step.output):
            return Judgement(State.MISSING, (), record)
        if record is None:
            return Judgement(State.STALE, ("nothing records what it was made from",))
        findings, parents = self._own_findings(step, record), step.parents(self.plan)
        runs: list[str | None] = [*record.parents]
        if record.is_verified and len(runs) != len(parents):
            runs = [None] * len(parents)
        for parent, run in zip(parents, runs, strict=False):
            state, reasons, theirs = judgement = self.judge(parent)
            if state is State.MISSING:
                if not step.stands_alone:
                    findings[State.STALE].append(f"{os.path.basename(parent.output)} is missing")
            elif judgement.stands and theirs and theirs.run != run:
                if not any(findings[state] for state in (State.STALE, State.OTHER_ROWS)):
                    findings[State.STALE].append(f"{parent.noun} had to be made again")
            elif reasons:
                findings[state] += reasons
        is_as_kept = step.stands_alone or not parents or set(findings[State.KEPT]) == {*record.kept}
        if not is_as_kept and not any(map(findings.get, _WORST_FIRST[:-1])):
            findings[State.UPGRADED].append("it does not say yet which versions it rests on")
        state = next((state for state in _WORST_FIRST if findings[state]), State.CURRENT)
        return Judgement(state, tuple(dict.fromkeys(findings[state])), record)

    def judge(self, step: Step) -> Judgement:
        if (known := self.judged.get(step)) is None:
            known = self.judged[step] = self._judge(step)
        return known

    def stands(self, step: Step) -> bool:
        """Its partitions first: on an outdated one, the step's cells cannot even be listed."""
        partitions = map(partition_of, step.tasks(self.plan))
        return all(self.judge(needed).stands for needed in [*partitions, step])

    def ancestry(self, targets: Iterable[Step]) -> dict[Step, list[Step]]:
        """The targets and all that they rest on, each with the steps that rest on it directly."""
        children: dict[Step, list[Step]] = {target: [] for target in targets}
        for step in (waiting := list(children)):
            for parent in step.parents(self.plan):
                if parent not in children:
                    children[parent] = []
                    waiting.append(parent)
                children[parent].append(step)
        return children

    def to_do(self, targets: Iterable[Step], needed: Iterable[Step] = ()) -> dict[Step, bool]:
        """For the targets and all that they rest on, whether the job must run.

        Weights that are gone are made again only for a job that needs them. Then all the cells
        of that fit follow, so that they come from one and the same fit. `needed` are the
        parents of further jobs.
        """
        children = self.ancestry(targets)

        def is_gone(step: Step) -> bool:
            return not (self.judge(step).stands and step.is_on_disk())

        def is_missed(step: Step) -> bool:
            return not (children[step] and all(child.stands_alone for child in children[step]))

        due = dict.fromkeys(children, False)
        waiting = [
            step
            for step in children
            if not (found := self.judge(step)).stands
            and (found.state is not State.MISSING or is_missed(step))
        ]
        waiting += filter(is_gone, children.keys() & needed)
        while waiting:
            if not due[step := waiting.pop()]:
                due[step] = True
                waiting += children[step]
                waiting += filter(is_gone, step.parents(self.plan))
        return due
