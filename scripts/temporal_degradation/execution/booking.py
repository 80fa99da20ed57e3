"""The threads, resources and conda environment that the rules ask for."""

from collections.abc import Callable
from typing import Any

from temporal_degradation.execution import allocation
from temporal_degradation.execution.inputs import Wildcards
from temporal_degradation.execution.run import Run


class Booking:
    def __init__(self, run: Run) -> None:
        self._run, self._called, self._models = run, run.invocation, run.study.models
        self._called.limit_resources(
            {
                allocation.TURN: 1,
                allocation.SERVER: 1,
                allocation.LOCAL_CPUS: run.cpus,
                allocation.LOCAL_GPUS: max(run.jobs.gpus.count, 1),
            }
        )
        # Calling a function for each resource of each job takes longer than a light cell does,
        # so it is left out where all would give nothing.
        self._is_needed = (
            self._called.may_use_cluster
            or not self._called.is_main
            or any(map(allocation.has_needs, self._models.values()))
        )
        self.threads = self._threads if self._is_needed else 1

    def _threads(self, wildcards: Wildcards) -> int:
        return self._models[wildcards.model].resources.threads

    def _allocation(self, stage: str, wildcards: Wildcards, job: Any) -> allocation.Allocation:
        given = self._called.default_resources(allocation.WITH_DEFAULTS, wildcards, **job)
        # A submit command can use {resources.gpu} only if every job has it.
        defaults = {"gpu": 0} | {name: value for name, value in given.items() if value}
        if stage == "partition":
            return allocation.for_partitioning(job["attempt"], defaults)
        model = self._models[wildcards.model]
        if self._called.runs_locally and self._called.is_main:
            return allocation.on_this_machine(model, stage, self._run.jobs.gpus.count, defaults)
        cells = self._run.inputs.cells_of_a_fit(wildcards.task)
        return allocation.on_a_cluster(model, stage, job["attempt"], cells, defaults)

    def resources(self, stage: str) -> dict[str, Callable[..., object]]:
        def resource(name: str) -> Callable[..., object]:
            return lambda wildcards, **job: self._allocation(stage, wildcards, job).get(name)

        is_needed = self._is_needed or stage == "partition"
        return {name: resource(name) for name in allocation.NAMES if is_needed}

    def environment(self, wildcards: Wildcards) -> str | None:
        return self._models[wildcards.model].environment() if self._called.uses_conda else None
