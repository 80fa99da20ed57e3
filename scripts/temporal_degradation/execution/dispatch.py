"""Hand a step to a worker, and record what it made."""

import os
import sys
import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from temporal_degradation.core.errors import StudyError, listing
from temporal_degradation.execution.allocation import has_own_process, local_gpus
from temporal_degradation.execution.calls import JobError, Outcome
from temporal_degradation.execution.gpus import Gpus, granted_gpus, visible_gpus
from temporal_degradation.execution.isolation import Shell, run_isolated
from temporal_degradation.execution.outdated import drop_replaced
from temporal_degradation.execution.pool import Pool
from temporal_degradation.execution.summaries import OfWholeStudy, Summary
from temporal_degradation.execution.tracing import Traced, trace
from temporal_degradation.execution.work import model_work, partition_work, score_work
from temporal_degradation.models.base import Backend
from temporal_degradation.store.records import RELEASE, Basis, Record
from temporal_degradation.store.watching import changed_during_run
from temporal_degradation.study.ledger import Judgement, Ledger, State
from temporal_degradation.study.recipes import Recipe, Score
from temporal_degradation.study.side_files import SideFiles
from temporal_degradation.study.steps import Partition, Step

NO_GPU = (
    "This job asked for a GPU, but the cluster gave it none. Check the submit command and the "
    "partition, or set `resources: {gpus: 0}` for the model to use the CPU."
)


class Slot(NamedTuple):
    """What Snakemake gives a job to run in."""

    threads: int
    gpus: int  # asked of a cluster, by the model or by Snakemake's options
    shell: Shell


@contextmanager
def failing_into(log: str) -> Iterator[None]:
    """Of all that a cluster's node prints, the run shows only the log."""
    try:
        yield
    except StudyError as error:
        with open(log, "a", encoding="utf-8") as file:
            print(error, file=file)
        raise JobError(error) from None


def _place(folder: str) -> str:
    """So that a library is found again after the study, or this Python, has moved."""
    if folder in sys.path:
        return ""
    return os.path.relpath(folder) if Path(folder).is_relative_to(Path.cwd()) else folder


def _new_record(step: Step, basis: Basis, parents: list[Record], outcome: Outcome) -> Record:
    record = Record(basis.inputs, basis.rows, [basis.tools], uuid.uuid4().hex, step.digests())
    record.parents, record.seconds = [parent.run for parent in parents], outcome.seconds
    if isinstance(traced := outcome.value, Traced):
        record.opened = traced.opened
        record.imported = {
            name: [version, _place(folder)] for name, (version, folder) in traced.imported.items()
        }
    for parent in parents if step.stands_alone else ():
        record.opened |= parent.opened
        record.imported |= parent.imported
        known = [tools | {RELEASE: None} for tools in record.made_by]
        record.made_by += [t for t in parent.made_by if t | {RELEASE: None} not in known]
    return record


class Dispatcher:
    def __init__(self, ledger: Ledger, pool: Pool, on_a_node: bool) -> None:
        """`ledger` is asked only about what a job rests on, once that is finished."""
        self.ledger, self._pool, self._on_a_node = ledger, pool, on_a_node
        self._study, self._watch = ledger.plan.study, ledger.plan.fingerprints.watch

    @cached_property
    def gpus(self) -> Gpus:
        is_wanted = any(map(has_own_process, self._study.models.values()))
        return Gpus(visible_gpus() if is_wanted else [])

    def _gpus_for(self, model: Backend, booked: int) -> AbstractContextManager[list[str]]:
        if not self._on_a_node:
            return self.gpus.lease(local_gpus(model))
        if not booked and model.resources.gpus is None:  # the node's other GPUs are other people's
            return nullcontext(granted_gpus())
        if booked and model.uses_gpu and not self.gpus.count:
            raise StudyError(NO_GPU)
        return self.gpus.lease(booked)

    def _record_of(self, parent: Step) -> Record:
        """Some of Snakemake's options leave out a job that is due."""
        found = self.ledger.judge(parent)
        if not (found.stands and found.record):
            self._watch.require_same()
            why = listing(found.reasons or ["it is missing"], most=3)
            raise StudyError(
                f"{parent.output} is out of date: {why}. Run again, without options that skip jobs."
            )
        return found.record

    def _settle(self, traced: Traced, model: str) -> None:
        """Leave in `opened` only the inputs, and require that those are as the run found them."""
        side_files, opened = SideFiles(self.ledger.plan.fingerprints, model), traced.opened
        for path in traced.written:
            side_files.add(path, opened)
        for path in [*opened, *traced.updated, *traced.fresh, *traced.edited]:
            if (sources := side_files.sources(path)) is not None:
                opened.pop(path, None)  # a cache stands for what it was made from
                inputs = (source for source in sources if side_files.sources(source) is None)
                opened |= {s: self._watch.digest(s) for s in inputs if s not in opened}
            elif path in opened:
                if opened[path] != self._watch.digest(path):
                    raise changed_during_run(path)
            elif path in traced.edited or path in self._watch:
                raise changed_during_run(path)

    def _run_model(self, step: Recipe, parents: list[Record], log: str, slot: Slot) -> Outcome:
        cell, plan, model = step.cell, self.ledger.plan, self._study.models[step.cell.model]
        work, is_ready = model_work(step, plan, parents, slot.threads)
        if model.runs_users_code and not is_ready:
            work = partial(trace, work, model.model_dump_json())
        if has_own_process(model) and not is_ready:
            # A command runs in its environment; the Python that starts it need not.
            in_conda = plan.fingerprints.conda and model.environment() and model.needs_own_python
            with self._gpus_for(model, slot.gpus) as gpus:
                python = "python" if in_conda else sys.executable
                outcome = run_isolated(work, log, slot.shell, python, slot.threads, gpus)
        else:
            outcome = self._pool.run(work, log, (cell.task, cell.train, cell.seed))
        self._watch.require_untouched(("model", cell.model), model.cell_files(cell))
        if isinstance(outcome.value, Traced):
            self._settle(outcome.value, cell.model)
        return outcome

    def _run(self, step: Step, parents: list[Record], log: str, slot: Slot) -> Outcome:
        cell, plan = step.cell, self.ledger.plan
        if isinstance(step, Recipe):
            return self._run_model(step, parents, log, slot)
        if isinstance(step, Score):
            work = score_work(step, plan, parents[0])
            return self._pool.run(work, log, (cell.task, cell.train, cell.seed))
        if isinstance(step, Partition):
            outcome = self._pool.run(partition_work(self._study, cell.task, step.output), log)
            self._watch.require_untouched(("task", cell.task))
            return outcome
        assert isinstance(step, Summary)
        inputs = [parent.output for parent in step.parents(plan)]
        outcome = self._pool.run(
            partial(step.make, self._study, inputs, step.brief(self.ledger)), log
        )
        if isinstance(step, OfWholeStudy):
            self._watch.require_same()
        else:
            self._watch.require_untouched(("table", step.name))
        return outcome

    def make(self, step: Step, log: str, slot: Slot) -> None:
        with failing_into(log):
            plan = self.ledger.plan
            basis, parents = step.basis(plan), list(map(self._record_of, step.parents(plan)))
            record = _new_record(step, basis, parents, self._run(step, parents, log, slot))
        record.kept = sorted(
            {why for p in step.parents(plan) for why in self.ledger.judge(p).reasons}
        )
        if step.is_costly(plan):
            record.data = plan.fingerprints.data(step.cell.task)
            record.partitioner = plan.fingerprints.partitioner(step.cell.task)
        record.write(step.record)
        state = State.KEPT if record.kept else State.CURRENT
        self.ledger.judged[step] = Judgement(state, tuple(record.kept), record)
        if isinstance(step, Summary):
            drop_replaced(step)
