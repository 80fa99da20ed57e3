"""The calls that do the work of partitioning and of a cell."""

from dataclasses import replace
from functools import partial

from temporal_degradation.core.digests import digest
from temporal_degradation.core.files import read_json
from temporal_degradation.execution.calls import Work
from temporal_degradation.models import stages
from temporal_degradation.models.base import Job
from temporal_degradation.partition.job import partition
from temporal_degradation.store.paths import DOWNLOAD
from temporal_degradation.store.records import Record
from temporal_degradation.store.samples import Examples
from temporal_degradation.study.config import Study
from temporal_degradation.study.planning import Plan
from temporal_degradation.study.recipes import Fit, Predict, Pretrain, Recipe, Score
from temporal_degradation.tasks.scoring import score


def partition_work(study: Study, name: str, manifest: str) -> Work:
    corpora = {model: corpus.pinned() for model, corpus in study.corpora(name).items()}
    task, is_control = study.task(name).pinned(), name in study.controls
    return partial(partition, name, task, study.seeds, corpora, is_control, manifest)


def _job(step: Recipe, plan: Plan, parents: list[Record], threads: int) -> Job:
    cell, model = step.cell, plan.study.models[step.cell.model]
    start, fit = Pretrain(cell.pretraining()), Fit(cell.fit())
    downloads = [read_json(needed.path(DOWNLOAD))["folder"] for needed in plan.download(cell)]
    pretraining = [parent.run for parent in parents[: start.is_needed(plan)]]
    needs_all_tests = model.looks_ahead or not model.follows_partitions
    return Job(
        cell=cell,
        task_type=plan.study.task(cell.task).kind,
        start=downloads[0] if downloads else model.checkpoint_for(cell.pretrain),
        start_fingerprint=digest([start.basis(plan).fingerprint(), pretraining]),
        pretrained=start.weights if start.is_needed(plan) else None,
        weights=fit.weights if fit.is_needed(plan) else "",
        head_labels=plan.kept_head(*cell[:3]),
        test_sets=plan.manifest(cell.task).test_sets if needs_all_tests else (),
        threads=threads,
    )


def model_work(step: Recipe, plan: Plan, parents: list[Record], threads: int) -> tuple[Work, bool]:
    """The call, and whether the fit has left its answers ready."""
    cell, model = step.cell, plan.study.models[step.cell.model]
    job, manifest = _job(step, plan, parents, threads), plan.manifest(cell.task)
    sample, *_ = step.samples(plan).values()
    if isinstance(step, Pretrain):
        return partial(stages.pretrain, model, job, sample), False
    if isinstance(step, Fit):
        assert isinstance(sample, Examples)
        return partial(stages.fit, model, job, sample, manifest.dev(cell.train)), False
    job = replace(job, labels=manifest.labels) if model.free_answers else job
    renamed = plan.study.task(cell.task).labels
    is_ready = stages.answers_ahead(model, job, sample) is not None
    return partial(stages.predict, model, job, sample, renamed, step.output), is_ready


def score_work(step: Score, plan: Plan, predicted: Record) -> Work:
    cell = step.cell
    fingerprint = digest([predicted.files, step.basis(plan).fingerprint()])
    metrics = plan.study.task(cell.task).scoring()
    return partial(score, cell, metrics, Predict(cell).output, fingerprint, step.output)
