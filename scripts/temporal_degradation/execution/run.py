"""One run of the workflow, as the rules see it."""

import atexit
import gc
import os
import re
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from snakemake.logging import logger
from snakemake.utils import available_cpu_count

from temporal_degradation.core.errors import StudyError
from temporal_degradation.execution import allocation, downloads, opening, summaries
from temporal_degradation.execution.dispatch import Dispatcher, Slot, failing_into
from temporal_degradation.execution.inputs import Inputs, Wildcards
from temporal_degradation.execution.internals import Invocation, shell_of
from temporal_degradation.execution.markers import Markers
from temporal_degradation.execution.outdated import NOTICE, set_aside
from temporal_degradation.execution.pool import Pool
from temporal_degradation.execution.stopping import explain, stopping_cleanly
from temporal_degradation.models.neural import hub
from temporal_degradation.report.terminal import model_warnings, printable, td_table
from temporal_degradation.store.records import read_record
from temporal_degradation.study import upgrades
from temporal_degradation.study.config import Study
from temporal_degradation.study.fingerprints import Fingerprints
from temporal_degradation.study.format1 import Format1, unlink_snakemake_records
from temporal_degradation.study.ledger import Ledger
from temporal_degradation.study.loading import load_study
from temporal_degradation.study.planning import Plan
from temporal_degradation.study.steps import Step, partition_of


def any_of(names: Iterable[str]) -> str:
    """A wildcard constraint; with no names, it matches nothing."""
    return "|".join(map(re.escape, names)) or "(?!)"


class Run:
    def __init__(self, workflow: Any, checkpoints: Any) -> None:
        """Every cluster job comes here too, so it imports nothing heavy and reads no data."""
        # The job graph is many small objects that all stay alive, so collecting finds nothing.
        gc.freeze()
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
        self.invocation = Invocation(workflow)
        self._set_aside: list[Path] = []
        try:
            self._open_study()
        except StudyError as error:
            explain(error)
            os._exit(1)  # while parsing, Snakemake wraps even an exit in a traceback
        self.inputs = Inputs(self._ledger, self.invocation, checkpoints, self._open)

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

    def _open(self) -> Markers:
        called = self.invocation
        if called.only_touches:
            raise StudyError("--touch would pass stale results off as current, so it is refused.")
        if called.is_dry_run:
            upgrades.decide(self._ledger, self.study.models_by_task)
        elif called.has_executor:
            self._set_aside = opening.open_run(self._ledger, self._pool, self._config)
        return Markers()

    def make(self, kind: type[Step], job: Mapping[str, Any]) -> None:
        """`job` has the variables of the rule's body."""
        slot = Slot(job["threads"], job["resources"].get("gpu", 0), shell_of(job))
        self.jobs.make(kind.of(job["wildcards"]), job["log"][0], slot)

    def download_checkpoint(self, wildcards: Wildcards, record: str, log: str) -> None:
        name = str(self.study.models[wildcards.model].checkpoint_for(wildcards.pretrain))
        revision = self._ledger.plan.fingerprints.checkpoint(wildcards.model, wildcards.pretrain)
        self._pool.run(partial(hub.download, name, revision, record), log)

    def download_release(self, preset: str, record: str, log: str) -> None:
        """In Snakemake's own process, so that the progress bars reach the terminal."""
        with failing_into(log):
            downloads.download_release(preset, record)

    @stopping_cleanly()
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
        for step in () if self.invocation.skips_jobs else self.inputs.wanted:
            if not self.jobs.ledger.stands(step):
                raise StudyError(f"{step.output} is still out of date. Run again, forcing nothing.")

    @stopping_cleanly()
    def finish(self) -> None:
        try:
            self._ledger.plan.fingerprints.watch.require_same()
        except StudyError as error:
            moved = set_aside(summaries.everything(self.study))
            raise StudyError(f"{error}\n{NOTICE}" if moved else error) from None
        self._require_done()
        table, study = summaries.Degradation(), self.study
        if table in self.inputs.due and os.path.exists(table.output):
            primary = {task: study.task(task).primary_metric for task in study.models_by_task}
            logger.info(td_table(table.output, summaries.origin_marks(study), primary))
            gathered = (step.output for step in summaries.of_models(summaries.Gather, study))
            for note in model_warnings(filter(os.path.exists, gathered)):
                logger.warning(note)
        self._mention_data_notes()
        self.mention_outdated()

    def _mention_data_notes(self) -> None:
        for task in self.study.models_by_task:
            if task not in self.study.controls and self.jobs.ledger.stands(partition_of(task)):
                for note in self.jobs.ledger.plan.manifest(task).notes:
                    logger.warning(printable(f"{task}: {note}"))
