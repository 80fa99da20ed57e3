# Takes the config. Gives the study, its plan, its workers, and what starts and ends a run.
#
# Every cluster job parses this again, so it imports nothing heavy and reads no data.

import atexit
import gc
import os
import sys
from functools import partial, wraps
from pathlib import Path

# A checkout runs its own code, even where another copy is installed.
if (Path(workflow.basedir) / "scripts").is_dir():
    sys.path.insert(0, str(Path(workflow.basedir) / "scripts"))

# The job graph is many small objects that all stay alive, so collecting often finds nothing.
gc.freeze()
gc.set_threshold(100_000)
atexit.register(gc.freeze)

from snakemake.settings.types import DeploymentMethod
from snakemake.utils import available_cpu_count

from temporal_degradation.core.errors import StudyError
from temporal_degradation.execution import allocation, startup
from temporal_degradation.execution.calls import Call
from temporal_degradation.execution.dispatch import Dispatcher, Slot
from temporal_degradation.execution.pool import Pool
from temporal_degradation.execution.selection import select_by_priority
from temporal_degradation.study.fingerprints import Fingerprints
from temporal_degradation.study.planning import Plan
from temporal_degradation.report.formatting import origin_mark
from temporal_degradation.report.terminal import model_warnings, td_table


def stopping_cleanly(function):
    """Show the user's mistake without Snakemake's traceback around it."""

    @wraps(function)
    def guarded(*args, **kwargs):
        try:
            return function(*args, **kwargs)
        except StudyError as error:
            if getattr(workflow.persistence, "_lockfile", None):  # never another run's lock
                workflow.persistence.unlock()
            startup.stop(error)

    return guarded


def await_partition(task):
    if IS_MAIN:  # a cluster job starts only once its partition is done
        checkpoints.partition.get(task=task)


IS_MAIN = workflow.is_main_process
CONDA = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
CPUS = available_cpu_count()

STUDY = stopping_cleanly(startup.open_study)(
    workflow.overwrite_configfiles, workflow.config_settings.config, CONDA, IS_MAIN
)
ORIGIN_MARKS = {name: origin_mark(table.citation) for name, table in STUDY.score_tables.items()}
PLAN = Plan(STUDY, await_partition)
FINGERPRINTS = Fingerprints(PLAN, CONDA, ask_hub=IS_MAIN)
POOL = Pool(min(workflow.resource_settings.cores or CPUS, CPUS), startup.preloads(STUDY))
JOBS = Dispatcher(PLAN, FINGERPRINTS, POOL, CONDA, on_a_node=workflow.remote_exec)
if IS_MAIN:
    stopping_cleanly(startup.prepare)(FINGERPRINTS, POOL)


def in_worker(log, function, *arguments):
    # Snakemake would record the parameters as they were while inputs were still missing.
    workflow.persistence._params.cache_clear()
    POOL.run(Call(function, arguments), log[0])


@stopping_cleanly
def before_first_job():
    if workflow.touch:
        raise StudyError("--touch would pass stale results off as current, so it is refused.")
    if workflow.local_exec:
        workflow.scheduler.job_rate_limiter = None
        workflow.scheduler.job_selector = partial(select_by_priority, workflow.scheduler)
        for note in allocation.gpu_notes(STUDY.models, JOBS.gpus.count):
            logger.warning(note)
    for note in STUDY.unused():
        logger.warning(note)
    startup.check_and_freeze(STUDY, POOL)


def show_td_table():
    if any(job.rule.name == "degradation" for job in workflow.dag.jobs):
        logger.info(
            td_table(
                "results/degradation.csv",
                ORIGIN_MARKS,
                {t: STUDY.task(t).primary_metric for t in STUDY.models_by_task},
            )
        )
        for note in model_warnings(filter(os.path.exists, for_models(f"{ANALYSIS}/scores.json"))):
            logger.warning(note)
