"""Turn a cell into the call that does its work, and hand that to a worker."""

import sys
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from temporal_degradation.core.errors import StudyError
from temporal_degradation.core.files import read_json, write_text
from temporal_degradation.execution.allocation import has_own_process, local_gpus
from temporal_degradation.execution.calls import Call, JobError
from temporal_degradation.execution.gpus import Gpus, granted_gpus, visible_gpus
from temporal_degradation.execution.isolation import Shell, run_isolated
from temporal_degradation.execution.pool import Pool
from temporal_degradation.models.base import Backend, Job
from temporal_degradation.models.stages import answers_ahead
from temporal_degradation.store.digests import require_unchanged
from temporal_degradation.store.paths import CELL, MANIFEST, Cell
from temporal_degradation.study.fingerprints import Fingerprints
from temporal_degradation.study.planning import Plan

NO_GPU = (
    "This job asked for a GPU, but the cluster gave it none. Check the submit command and the "
    "partition, or set `resources: {gpus: 0}` for the model to use the CPU."
)


class Slot(NamedTuple):
    """What Snakemake gives a job to run in."""

    threads: int
    gpus: int  # asked of a cluster, by the model or by Snakemake's options
    shell: Shell


class Dispatcher:
    def __init__(
        self, plan: Plan, fingerprints: Fingerprints, pool: Pool, conda: bool, on_a_node: bool
    ) -> None:
        self._plan, self._study, self._fingerprints = plan, plan.study, fingerprints
        self._pool, self._conda, self._on_a_node = pool, conda, on_a_node

    @cached_property
    def gpus(self) -> Gpus:
        is_wanted = any(map(has_own_process, self._study.models.values()))
        return Gpus(visible_gpus() if is_wanted else [])

    def _gpus_for(self, model: Backend, booked: int, log: str) -> AbstractContextManager[list[str]]:
        if not self._on_a_node:
            return self.gpus.lease(local_gpus(model))
        if not booked and model.resources.gpus is None:  # the node's other GPUs are other people's
            return nullcontext(granted_gpus())
        if booked and model.uses_gpu and not self.gpus.count:
            write_text(log, NO_GPU)  # of all that a node prints, the run shows only the log
            raise JobError(NO_GPU)
        return self.gpus.lease(booked)

    def _job(self, cell: Cell, fingerprint: str, threads: int) -> Job:
        plan, model = self._plan, self._study.models[cell.model]
        downloads = [read_json(path)["folder"] for path in plan.download(cell)]
        needs_all_tests = model.looks_ahead or not model.follows_partitions
        return Job(
            cell=cell,
            task_type=self._study.task(cell.task).kind,
            fingerprint=fingerprint,
            start=downloads[0] if downloads else model.checkpoint_for(cell.pretrain),
            start_fingerprint=self._fingerprints.start(cell),
            pretrained=next((f"{folder}/weights" for folder in plan.pretrained(cell)), None),
            weights=next((f"{folder}/weights" for folder in plan.fitted(cell)), ""),
            head_labels=self._fingerprints.kept_head(*cell[:3]),
            test_sets=plan.manifest(cell.task).test_sets if needs_all_tests else (),
            threads=threads,
        )

    def _pretraining_records(self, cell: Cell) -> dict[str, str]:
        return {
            f"{p}/record.json": self._fingerprints.start(cell) for p in self._plan.pretrained(cell)
        }

    def _require_unchanged(self, owner: tuple[str, str], others: Iterable[str] = ()) -> None:
        try:
            require_unchanged([*self._fingerprints.watched[owner], *others])
        except StudyError as error:
            raise JobError(error) from None

    def _run(self, call: Call, job: Job, log: str, slot: Slot | None) -> None:
        cell, model = job.cell, self._study.models[job.cell.model]
        if has_own_process(model) and slot:
            # A command runs in its environment; the Python that starts it need not.
            in_conda = self._conda and model.environment() and model.needs_own_python
            with self._gpus_for(model, slot.gpus, log) as gpus:
                python = "python" if in_conda else sys.executable
                run_isolated(call, log, slot.shell, python, job.threads, gpus)
        else:
            self._pool.run(call, log, (cell.task, cell.train, cell.seed))
        self._require_unchanged(("model", cell.model), model.cell_files(cell))

    def partition(self, name: str, log: str) -> None:
        study, manifest = self._study, MANIFEST.format(task=name)
        settings = (study.task(name), study.seeds, self._plan.corpora(name), name in study.controls)
        self._pool.run(Call("partition.job:partition", (name, *settings, manifest)), log)
        self._require_unchanged(("task", name))

    def pretrain(self, cell: Cell, record: str, log: str, slot: Slot) -> None:
        job = self._job(cell, self._fingerprints.pretrain(cell), slot.threads)
        corpus = self._plan.manifest(cell.task).corpus(cell.model, cell.pretrain)
        call = Call("models.stages:pretrain", (self._study.models[cell.model], job, corpus, record))
        self._run(call, job, log, slot)

    def fit(self, cell: Cell, record: str, log: str, slot: Slot) -> None:
        model, manifest = self._study.models[cell.model], self._plan.manifest(cell.task)
        job = self._job(cell, self._fingerprints.fit(cell), slot.threads)
        samples = (manifest.train(cell.train, cell.seed), manifest.dev(cell.train))
        call = Call(
            "models.stages:fit", (model, job, *samples, self._pretraining_records(cell), record)
        )
        self._run(call, job, log, slot)

    def predict(self, cell: Cell, output: str, log: str, slot: Slot) -> None:
        model, manifest = self._study.models[cell.model], self._plan.manifest(cell.task)
        job = self._job(cell, self._fingerprints.predict(cell), slot.threads)
        test = manifest.test(cell.eval)
        if model.free_answers:
            job = replace(job, labels=manifest.labels)
        records = self._pretraining_records(cell)
        records |= {
            f"{p}/record.json": self._fingerprints.fit(cell.fit()) for p in self._plan.fitted(cell)
        }
        call = Call(
            "models.stages:predict",
            (model, job, test, self._study.task(cell.task).labels, records, output),
        )
        self._run(call, job, log, None if answers_ahead(model, job, test) else slot)

    def score(self, cell: Cell, output: str, log: str) -> None:
        task = self._study.task(cell.task)
        fingerprints = (self._fingerprints.predict(cell), self._fingerprints.score(cell))
        predictions = f"{cell.path(CELL)}/predictions.parquet"
        call = Call(
            "tasks.scoring:score", (cell, task.scoring(), predictions, fingerprints, output)
        )
        self._pool.run(call, log, (cell.task, cell.train, cell.seed))
