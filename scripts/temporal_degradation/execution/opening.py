"""What happens once in a run: reading the config, and the checks before the first job."""

import fcntl
import os
import pickle
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from temporal_degradation.core.digests import digest
from temporal_degradation.core.errors import StudyError
from temporal_degradation.core.files import read_json, replacing, write_json
from temporal_degradation.execution.calls import JobError, Work
from temporal_degradation.execution.outdated import NOTICE, outdated, set_aside
from temporal_degradation.execution.pool import Pool
from temporal_degradation.execution.summaries import PUBLISHED, DescribeStudy
from temporal_degradation.execution.work import partition_work
from temporal_degradation.models.base import Backend
from temporal_degradation.store.manifest import Manifest
from temporal_degradation.store.paths import LAST_RUN, PROVENANCE
from temporal_degradation.store.watching import file_digest
from temporal_degradation.study import upgrades
from temporal_degradation.study.config import Study
from temporal_degradation.study.ledger import Ledger, State

_FROZEN = Path(".snakemake", "study.pickle")
_LOCK = Path(".snakemake", "tdeval.lock")


def frozen_study() -> Study:
    """A cluster job gets the study as the run found it, even if the config was edited since."""
    study: Study = pickle.loads(_FROZEN.read_bytes())
    return study


def preloads(study: Study) -> list[str]:
    """What a warm worker imports while Snakemake is still planning."""
    modules = ["numpy", "pyarrow.parquet", partition_work.__module__]
    uses_scikit_learn = any("scikit-learn" in model.libraries for model in study.models.values())
    return modules + ["sklearn.svm", "sklearn.feature_extraction.text"] * uses_scikit_learn


def take_study() -> bool:
    """Snakemake locks only the files that it knows of at the start, which excludes new cells.

    The system frees this lock however the run ends.
    """
    _LOCK.parent.mkdir(exist_ok=True)
    try:
        fcntl.flock(os.open(_LOCK, os.O_CREAT | os.O_WRONLY), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:  # some file systems have no locks
        return not isinstance(error, BlockingIOError)
    return True


def config_digest(files: list[str], changes: object) -> str:
    return digest([list(map(file_digest, files)), str(changes)])


def explain_bad_config(error: StudyError, config: str) -> StudyError:
    """A config that cannot be read is not the one behind the tables, unless its text is theirs."""
    is_another = os.path.exists(LAST_RUN) and read_json(LAST_RUN)["config"] != config
    if is_another and take_study() and set_aside(PUBLISHED):
        return StudyError(f"{error}\n{NOTICE}")
    return error


def _run_without_a_job(pool: Pool, work: Work) -> None:
    try:
        pool.run(work, os.devnull)
    except JobError as error:
        raise StudyError(str(error)) from None


def _trial(study: Study, pool: Pool, task: str) -> Manifest:
    print(f"Checking which rows this version chooses for the task {task}.", file=sys.stderr)
    with TemporaryDirectory(prefix=".trial-", dir="results") as folder:
        path = f"{folder}/partition/manifest.json"
        _run_without_a_job(pool, partition_work(study, task, path))
        return Manifest(task, path)


def open_run(ledger: Ledger, pool: Pool, config: str) -> list[Path]:
    """Before Snakemake looks at any file. Returns those that were set aside."""
    plan = ledger.plan
    if not take_study():
        raise StudyError("This study is locked: another run is at work on it. Wait for that one.")
    try:
        upgrades.decide(ledger, plan.study.models_by_task, partial(_trial, plan.study, pool))
    except StudyError as error:
        described = ledger.judge(DescribeStudy())
        if described.record and described.state is State.STALE and set_aside(PUBLISHED):
            raise StudyError(f"{error}\n{NOTICE}") from None
        raise
    Path(PROVENANCE).mkdir(parents=True, exist_ok=True)
    ledger.format1.save()
    moved = set_aside(outdated(ledger))
    last_run = {"config": config, "conda": plan.fingerprints.conda}
    if not os.path.exists(LAST_RUN) or read_json(LAST_RUN) != last_run:
        write_json(LAST_RUN, last_run)
    with replacing(_FROZEN) as partial_file:
        partial_file.write_bytes(pickle.dumps(plan.study))
    return moved


def _check_models(models: dict[str, Backend]) -> None:
    for name, model in models.items():
        try:
            model.check_thoroughly()
        except StudyError as error:
            raise StudyError(f"Error in the config:\n  models.{name}.{error}") from None


def check_models(study: Study, pool: Pool) -> None:
    _run_without_a_job(pool, partial(_check_models, study.models))
