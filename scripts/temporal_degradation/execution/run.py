"""One run of the workflow, as the rules see it."""

import atexit
import gc
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from snakemake.io import ancient
from snakemake.logging import logger
from snakemake.utils import available_cpu_count

from temporal_degradation.core.errors import StudyError, listing
from temporal_degradation.execution import allocation, downloads, opening, summaries
from temporal_degradation.execution.dispatch import Dispatcher, Slot, failing_into
from temporal_degradation.execution.internals import Invocation, NotPartitionedYet, shell_of
from temporal_degradation.execution.markers import MARKER, Markers
from temporal_degradation.execution.outdated import NOTICE, set_aside
from temporal_degradation.execution.pool import Pool
from temporal_degradation.models.neural import hub
from temporal_degradation.report.terminal import model_warnings, td_table
from temporal_degradation.store.manifest import Manifest
from temporal_degradation.store.paths import DOWNLOAD, MANIFEST, Cell
from temporal_degradation.store.records import read_record
from temporal_degradation.study import upgrades
from temporal_degradation.study.config import Study
from temporal_degradation.study.fingerprints import Fingerprints
from temporal_degradation.study.format1 import Format1, unlink_snakemake_records
from temporal_degradation.study.ledger import Ledger
from temporal_degradation.study.loading import load_study
from temporal_degradation.study.planning import Plan
from temporal_degradation.study.recipes import Recipe, Score
from temporal_degradation.study.steps import Partition, Step, partition_of

Wildcards = Any
InputFunction = Callable[[Wildcards], list[str]]


def any_of(names: Iterable[str]) -> str:
    """A wildcard constraint; with no names, it matches nothing."""
    return "|".join(map(re.escape, names)) or "(?!)"


def _explain(error: StudyError) -> None:
    print(f"\n{error}", file=sys.stderr, flush=True)


@contextmanager
def _stopping_cleanly() -> Iterator[None]:
    """Snakemake would show a traceback, or take an existing file for one that needs no job.

    It does neither with an exit, and still gives up its lock.
    """
    try:
        yield
    except StudyError as error:
        _explain(error)
        sys.exit(1)


class Run:
    def __init__(self, workflow: Any, checkpoints: Any) -> None:
        """Every cluster job comes here too, so it imports nothing heavy and reads no data."""
        # The job graph is many small objects that all stay alive, so collecting finds nothing.
        gc.freeze()
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
        self.invocation, self._checkpoints = Invocation(workflow), checkpoints
        self._due: dict[Step, bool] = {}
        self._wanted: set[Step] = set()  # these rest on all else that Snakemake asks about
        self._downloaded: dict[Cell, bool] = {}
        self._partitioned: set[str] = set()
        self._set_aside: list[Path] = []
        try:
            self._open_study()
        except StudyError as error:
            _explain(error)
            os._exit(1)  # while parsing, Snakemake wraps even an exit in a traceback

    def _load(self) -> Study:
        called = self.invocation
        if not called.is_main:
            return opening.frozen_study()
        unlink_snakemake_records()
        self._config = opening.config_digest(called.config_files, called.config_changes)
        try:
            return load_study(called.config_files, called.config_changes, called.uses_conda)
        except StudyError as error:
            if called.is_dry_run:
                raise
            raise opening.explain_bad_config(error, self._config) from None

    def _open_study(self) -> None:
        called, self.study = self.invocation, self._load()
        fingerprints = Fingerprints(self.study, called.uses_conda, ask_hub=called.is_main)
        self.cpus = available_cpu_count()
        self._pool = Pool(min(called.cores or self.cpus, self.cpus), opening.preloads(self.study))
        plan, format1 = Plan(self.study, fingerprints), Format1()
        self._ledger = Ledger(plan, format1)  # how things stand before their jobs
        self.jobs = Dispatcher(Ledger(plan, format1), self._pool, called.is_on_a_node)
        if called.is_main:
            record = read_record(summaries.DescribeStudy().record)
            if not record or record.inputs != fingerprints.study().inputs:
                self._pool.warm_up()  # there will be work

    @cached_property
    def _markers(self) -> Markers:
        """The first input function opens the run: no option of Snakemake's can skip that."""
        called = self.invocation
        if called.only_touches:
            raise StudyError("--touch would pass stale results off as current, so it is refused.")
        if called.is_dry_run:
            upgrades.decide(self._ledger, self.study.models_by_task)
        elif called.has_executor:
            self._set_aside = opening.open_run(self._ledger, self._pool, self._config)
        return Markers()

    def await_partition(self, task: str) -> None:
        """Raises until it is done. A cluster job starts only after that."""
        if task in self._partitioned or not self.invocation.is_main:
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
        if self.invocation.has_executor:
            upgrades.decide(ledger, [task])
        self._partitioned.add(task)
        ledger.plan.refuse_too_many_cells(self._partitioned)

    def _is_due(self, step: Step) -> bool:
        if step not in self._due:
            self._wanted.add(step)
            self._due = self._ledger.to_do([step]) | self._due
        return self._due[step]

    def _other_inputs(self, step: Step, is_due: bool) -> list[str]:
        """Those that are no parent's output. A job that is not due waits for no download."""
        plan = self._ledger.plan
        is_first = not step.parents(plan)  # the others have the manifest through their parents
        paths = [MANIFEST.format(task=task) for task in step.tasks(plan) if is_first]
        if isinstance(step, Partition):
            paths += downloads.release_of(self.study.task(step.cell.task))
        if isinstance(step, Recipe):
            paths += [parent.outputs[1] for parent in step.parents(plan)]
            paths += (d.path(DOWNLOAD) for d in plan.download(step.cell) if is_due or self._has(d))
        return paths

    def _inputs(self, step: Step) -> list[str]:
        plan = self._ledger.plan
        if not self.invocation.is_main:
            self.invocation.run_jobs_in_threads()
            parents = [parent.output for parent in step.parents(plan)]
            return list(map(ancient, [MARKER, *parents, *self._other_inputs(step, is_due=True)]))
        markers = self._markers
        try:
            for task in step.tasks(plan):
                self.await_partition(task)
        except NotPartitionedYet:
            if not isinstance(step, summaries.OfWholeStudy):
                raise
            # The other tasks go ahead meanwhile, and `partitions` has this asked again.
            self._wanted.add(step)
            return [parent.output for parent in step.parents(plan)]
        if isinstance(step, Recipe | Score):
            plan.require_planned(step.cell, step.axes)
        is_due, parents = self._is_due(step), [parent.output for parent in step.parents(plan)]
        others = self._other_inputs(step, is_due)
        if is_due:
            return markers.due(step.outputs, parents + others)
        return markers.not_due(step.outputs, parents) + list(map(ancient, others))

    def inputs_of(self, kind: type[Step]) -> InputFunction:
        """The outputs of the step's parents, and the mark of whether it is due."""
        guarded = _stopping_cleanly()(self._inputs)
        return lambda wildcards: guarded(kind.of(wildcards))

    @_stopping_cleanly()
    def _await_all(self) -> None:
        for task in self.study.models_by_task:
            self.await_partition(task)

    def partitions(self, wildcards: Wildcards) -> list[str]:
        self._await_all()
        return []

    def everything(self, wildcards: Wildcards) -> list[str]:
        with _stopping_cleanly():
            _ = self._markers
        steps = [*summaries.PUBLISHED, *summaries.figures(self.study)]
        return [path for step in steps for path in step.outputs]

    def make(self, kind: type[Step], job: Mapping[str, Any]) -> None:
        """`job` has the variables of the rule's body."""
        slot = Slot(job["threads"], job["resources"].get("gpu", 0), shell_of(job))
        self.jobs.make(kind.of(job["wildcards"]), job["log"][0], slot)

    def _has(self, download: Cell) -> bool:
        if download not in self._downloaded:
            revision = self._ledger.plan.fingerprints.checkpoint(download.model, download.pretrain)
            self._downloaded[download] = downloads.is_downloaded(download.path(DOWNLOAD), revision)
        return self._downloaded[download]

    def checkpoint_mark(self, wildcards: Wildcards) -> list[str]:
        if not self.invocation.is_main:
            return []
        with _stopping_cleanly():
            download, markers = Cell("", **wildcards), self._markers
            mark = markers.not_due if self._has(download) else markers.due
            return mark([download.path(DOWNLOAD)], [])

    def download_checkpoint(self, wildcards: Wildcards, record: str, log: str) -> None:
        name = str(self.study.models[wildcards.model].checkpoint_for(wildcards.pretrain))
        revision = self._ledger.plan.fingerprints.checkpoint(wildcards.model, wildcards.pretrain)
        self._pool.run(partial(hub.download, name, revision, record), log)

    def download_release(self, preset: str, record: str, log: str) -> None:
        """In Snakemake's own process, so that the progress bars reach the terminal."""
        with failing_into(log):
            downloads.download_release(preset, record)

    def cells_of_a_fit(self, task: str) -> int:
        is_known = task in self._partitioned or not self.invocation.is_main
        return len(self._ledger.plan.manifest(task).eval_periods) if is_known else 1

    @_stopping_cleanly()
    def start(self) -> None:
        if self.invocation.runs_locally:
            self.invocation.select_jobs_quickly()
            for note in allocation.gpu_notes(self.study.models, self.jobs.gpus.count):
                logger.warning(note)
        for note in self.study.unused():
            logger.warning(note)
        try:
            opening.check_models(self.study, self._pool)
        except StudyError as error:
            raise StudyError(f"{error}\n{NOTICE}" if self._set_aside else error) from None

    def mention_outdated(self) -> None:
        if any(path.exists() for path in self._set_aside):
            logger.warning(NOTICE)

    def _require_done(self) -> None:
        """Snakemake can overlook a job that lies behind an `ancient` input of a forced one."""
        ledger = self.jobs.ledger
        for step in () if self.invocation.skips_jobs else self._wanted:
            partitions = map(partition_of, step.tasks(ledger.plan))
            if not all(ledger.judge(needed).stands for needed in [*partitions, step]):
                raise StudyError(f"{step.output} is still out of date. Run again, forcing nothing.")

    @_stopping_cleanly()
    def finish(self) -> None:
        try:
            self._ledger.plan.fingerprints.watch.require_same()
        except StudyError as error:
            moved = set_aside([*summaries.PUBLISHED, *summaries.figures(self.study)])
            raise StudyError(f"{error}\n{NOTICE}" if moved else error) from None
        self._require_done()
        table, study = summaries.Degradation(), self.study
        if table in self._due and os.path.exists(table.output):
            primary = {task: study.task(task).primary_metric for task in study.models_by_task}
            logger.info(td_table(table.output, summaries.origin_marks(study), primary))
            gathered = (step.output for step in summaries.of_models(summaries.Gather, study))
            for note in model_warnings(filter(os.path.exists, gathered)):
                logger.warning(note)
        self.mention_outdated()
