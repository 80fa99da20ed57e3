"""All that the workflow uses of Snakemake beyond its documented interface.

docs/development.md says why each use is here, and tests/execution/test_internals.py fails when
Snakemake changes one.
"""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from operator import attrgetter
from typing import Any

from snakemake.exceptions import IncompleteCheckpointException
from snakemake.settings.types import DeploymentMethod
from snakemake.shell import shell

NotPartitionedYet = IncompleteCheckpointException


def _select_by_priority(scheduler: Any, ready: Iterable[Any]) -> list[Any]:
    chosen, free = [], scheduler.resources
    for job in sorted(ready, key=attrgetter("priority"), reverse=True):
        if free["_cores"] <= 0:
            break
        scheduler.validate_job(job)
        if all(job.scheduler_resources.get(name, 0) <= amount for name, amount in free.items()):
            scheduler.update_available_resources([job])
            chosen.append(job)
    return chosen


class Invocation:
    """How Snakemake was called. It has no documented way to ask."""

    def __init__(self, workflow: Any) -> None:
        self._workflow = workflow
        self.is_main: bool = workflow.is_main_process
        self.is_on_a_node: bool = workflow.remote_exec
        self.is_dry_run: bool = workflow.output_settings.dryrun
        self.uses_conda = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
        self.config_files: list[str] = workflow.overwrite_configfiles or ["config.yaml"]
        self.config_changes: Mapping[str, Any] = workflow.config_settings.config
        self.cores: int | None = workflow.resource_settings.cores
        self.may_use_cluster = workflow.resource_settings.nodes is not None  # it needs --jobs

    # The next four are known only once the Snakefile is parsed.
    @property
    def has_executor(self) -> bool:
        """False for --dag, --summary, --report and the like."""
        return self._workflow.executor_plugin is not None

    @property
    def runs_locally(self) -> bool:
        return bool(self._workflow.local_exec)

    @property
    def only_touches(self) -> bool:
        return bool(self._workflow.touch)

    @property
    def skips_jobs(self) -> bool:
        given = self._workflow.dag_settings
        return bool(given.until or given.omit_from or given.allowed_rules or given.batch)

    def default_resources(self, names: Iterable[str], wildcards: Any, **job: Any) -> dict[str, Any]:
        """What the user set with --default-resources. Snakemake's own have no `raw` text."""
        given = self._workflow.resource_settings.default_resources or {}
        return {
            name: default.evaluate(wildcards, **job | {"attempt": 1}).value
            for name, default in given.items()
            if name in names and default.raw is not None
        }

    def limit_resources(self, amounts: Mapping[str, int]) -> None:
        """A profile cannot count this machine's GPUs, and --resources would replace its limits."""
        for name, amount in amounts.items():
            self._workflow.register_resource(name, amount)

    def run_jobs_in_threads(self) -> None:
        """A cluster job reads no profile, and would start a Snakemake for each cell."""
        self._workflow.execution_settings.use_threads = True

    def select_jobs_quickly(self) -> None:
        """Before it asks a scheduler plugin, Snakemake lists every remaining job, measures every
        input and starts a timer. That takes longer than a light cell, and grows with their number.
        """
        scheduler = self._workflow.scheduler
        scheduler.job_rate_limiter = None
        scheduler.job_selector = partial(_select_by_priority, scheduler)


def shell_of(job: Mapping[str, Any]) -> Callable[[str], object]:
    """`job` has a rule body's variables, among which `shell` finds the conda environment."""
    context = {k: v for k, v in job.items() if k.startswith(("conda_", "is_", "jobid"))}
    return lambda command: shell("{command}", command=command, **context)
