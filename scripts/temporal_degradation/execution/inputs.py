"""The rules' input functions, through which Snakemake learns which jobs there are, and are due."""

from collections.abc import Callable
from functools import cache
from typing import Any

from snakemake.io import ancient

from temporal_degradation.core.errors import StudyError, listing
from temporal_degradation.execution import downloads, summaries
from temporal_degradation.execution.internals import Invocation, NotPartitionedYet
from temporal_degradation.execution.markers import MARKER, Markers
from temporal_degradation.execution.stopping import stopping_cleanly
from temporal_degradation.store.manifest import Manifest
from temporal_degradation.store.paths import DOWNLOAD, MANIFEST, Cell
from temporal_degradation.store.records import read_record
from temporal_degradation.study import upgrades
from temporal_degradation.study.ledger import Ledger
from temporal_degradation.study.recipes import Recipe, Score
from temporal_degradation.study.steps import Partition, Step, partition_of

Wildcards = Any
InputFunction = Callable[[Wildcards], list[str]]


class Inputs:
    def __init__(
        self, ledger: Ledger, called: Invocation, checkpoints: Any, open_run: Callable[[], Markers]
    ) -> None:
        """The first input function calls `open_run`: no option of Snakemake's can skip that."""
        self._ledger, self._called, self._checkpoints = ledger, called, checkpoints
        self._open = cache(open_run)
        self.due: dict[Step, bool] = {}
        self.wanted: set[Step] = set()  # these rest on all else that Snakemake has asked about
        self._partitioned: set[str] = set()
        self._downloaded: dict[Cell, bool] = {}

    def _await_partition(self, task: str) -> None:
        """Raises until it is done. A cluster job starts only after that."""
        if task in self._partitioned or not self._called.is_main:
            return
        self._checkpoints.partition.get(task=task)
        ledger, partition = self._ledger, partition_of(task)
        before = ledger.judge(partition).record
        if (now := read_record(partition.record)) and (not before or before.run != now.run):
            ledger.plan.replace_manifest(task, Manifest(task))
            ledger.judged.clear()
        if not (found := ledger.judge(partition)).stands:
            ledger.plan.fingerprints.watch.require_same()
            raise StudyError(
                f"The partition of {task} is out of date: {listing(found.reasons, most=3)}. "
                "Run again, without options that skip jobs."
            )
        if self._called.has_executor:
            upgrades.decide(ledger, [task])
        self._partitioned.add(task)
        ledger.plan.refuse_too_many_cells(self._partitioned)

    def _is_due(self, step: Step) -> bool:
        if step not in self.due:
            self.wanted.add(step)
            self.due = self._ledger.to_do([step]) | self.due
        return self.due[step]

    def _other_inputs(self, step: Step, is_due: bool) -> list[str]:
        """Those that are no parent's output. A job that is not due waits for no download."""
        plan = self._ledger.plan
        is_first = not step.parents(plan)  # the others have the manifest through their parents
        paths = [MANIFEST.format(task=task) for task in step.tasks(plan) if is_first]
        if isinstance(step, Partition):
            paths += downloads.release_of(self._ledger.plan.study.task(step.cell.task))
        if isinstance(step, Recipe):
            paths += [parent.outputs[1] for parent in step.parents(plan)]
            paths += (d.path(DOWNLOAD) for d in plan.download(step.cell) if is_due or self._has(d))
        return paths

    def _inputs(self, step: Step) -> list[str]:
        plan = self._ledger.plan
        if not self._called.is_main:
            self._called.run_jobs_in_threads()
            parents = [parent.output for parent in step.parents(plan)]
            return list(map(ancient, [MARKER, *parents, *self._other_inputs(step, is_due=True)]))
        markers = self._open()
        try:
            for task in step.tasks(plan):
                self._await_partition(task)
        except NotPartitionedYet:
            if not isinstance(step, summaries.OfWholeStudy):
                raise
            # The other tasks go ahead meanwhile, and `partitions` has this asked again.
            self.wanted.add(step)
            return [parent.output for parent in step.parents(plan)]
        if isinstance(step, Recipe | Score):
            plan.require_planned(step.cell, step.axes)
        is_due, parents = self._is_due(step), [parent.output for parent in step.parents(plan)]
        others = self._other_inputs(step, is_due)
        if is_due:
            return markers.due(step.outputs, parents + others)
        return markers.not_due(step.outputs, parents) + list(map(ancient, others))

    def of(self, kind: type[Step]) -> InputFunction:
        """The outputs of the step's parents, and the mark of whether it is due."""
        guarded = stopping_cleanly()(self._inputs)
        return lambda wildcards: guarded(kind.of(wildcards))

    def partitions(self, wildcards: Wildcards) -> list[str]:
        with stopping_cleanly():
            for task in self._ledger.plan.study.models_by_task:
                self._await_partition(task)
        return []

    def everything(self, wildcards: Wildcards) -> list[str]:
        with stopping_cleanly():
            self._open()
        steps = summaries.everything(self._ledger.plan.study)
        return [path for step in steps for path in step.outputs]

    def _has(self, download: Cell) -> bool:
        if download not in self._downloaded:
            revision = self._ledger.plan.fingerprints.checkpoint(download.model, download.pretrain)
            self._downloaded[download] = downloads.is_downloaded(download.path(DOWNLOAD), revision)
        return self._downloaded[download]

    def checkpoint_mark(self, wildcards: Wildcards) -> list[str]:
        if not self._called.is_main:
            return []
        with stopping_cleanly():
            download, markers = Cell("", **wildcards), self._open()
            mark = markers.not_due if self._has(download) else markers.due
            return mark([download.path(DOWNLOAD)], [])

    def cells_of_a_fit(self, task: str) -> int:
        is_known = task in self._partitioned or not self._called.is_main
        return len(self._ledger.plan.manifest(task).eval_periods) if is_known else 1
