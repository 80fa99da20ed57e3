"""The resources that Snakemake is told a job needs."""

from collections.abc import Iterator, Mapping
from typing import Any

from temporal_degradation.models.base import Backend

TURN = "turn"  # see rules/setup.smk
# On one machine, isolated jobs share its processors and GPUs, whatever --cores says.
LOCAL_CPUS, LOCAL_GPUS = "local_cpus", "local_gpus"
# One cell at a time calls a server, so that a model's `concurrency` bounds the whole run.
SERVER = "server"

WARM_MEMORY_MB, ISOLATED_MEMORY_MB = 4000, 16_000
WARM_MINUTES, ISOLATED_MINUTES = 30, 240
# A rule that names a resource hides --default-resources, even where it gives None. So these are
# passed in as `defaults`, and stand between a model's own resources and our constants.
WITH_DEFAULTS = ("mem_mb", "runtime", "gpu", "slurm_partition")
NAMES = (TURN, LOCAL_CPUS, LOCAL_GPUS, SERVER, *WITH_DEFAULTS)

Allocation = dict[str, int | str | None]
Defaults = Mapping[str, Any]


def local_gpus(model: Backend) -> int:
    return int(model.uses_gpu) if model.resources.gpus is None else model.resources.gpus


def has_own_process(model: Backend) -> bool:
    """Warm workers are shared between models, so they see no GPU."""
    return model.isolated or bool(model.resources.gpus)


def gpu_notes(models: Mapping[str, Backend], gpus: int) -> Iterator[str]:
    """For a run on one machine: the models that will use the CPU, perhaps against expectation."""
    for name, model in models.items():
        is_users_code = model.isolated and not (model.uses_gpu or model.calls_server)
        if model.resources.gpus and not gpus:
            yield (
                f"The model {name} asks for a GPU, but runs on the CPU: none was found. "
                "If there is one, name it in CUDA_VISIBLE_DEVICES."
            )
        elif model.resources.gpus is None and is_users_code and gpus:
            yield (
                f"The model {name} sees no GPU. Give it one with `resources: {{gpus: 1}}`, "
                "or confirm this with `gpus: 0`."
            )


def has_needs(model: Backend) -> bool:
    return model.isolated or bool(model.resources.model_fields_set)


def for_partitioning(attempt: int, defaults: Defaults) -> Allocation:
    ours = {"runtime": ISOLATED_MINUTES}
    return {**ours, **defaults, "mem_mb": defaults.get("mem_mb", WARM_MEMORY_MB) * attempt}


def on_this_machine(model: Backend, stage: str, gpus: int, defaults: Defaults) -> Allocation:
    """Snakemake lowers each amount to what the machine has."""
    if stage == "score":
        return {"mem_mb": 0}
    return {
        **defaults,
        LOCAL_CPUS: model.resources.threads if has_own_process(model) else None,
        LOCAL_GPUS: min(local_gpus(model), gpus) or None,
        SERVER: 1 if model.calls_server else None,
        "mem_mb": model.resources.mem_mb or defaults.get("mem_mb", 0),
    }


def on_a_cluster(
    model: Backend, stage: str, attempt: int, cells: int, defaults: Defaults
) -> Allocation:
    """Snakemake adds up the runtimes in an allocation, so each of a fit's `cells` has a share."""
    wanted = model.resources
    usual_memory, usual_minutes = (
        (ISOLATED_MEMORY_MB, ISOLATED_MINUTES) if model.isolated else (WARM_MEMORY_MB, WARM_MINUTES)
    )
    minutes = wanted.runtime or defaults.get("runtime", usual_minutes)
    share = minutes // (2 * cells) if model.fits else minutes
    by_stage = {"fit": minutes - (share + 1) * cells, "predict": share, "score": 1}
    gpus = None if wanted.gpus and stage == "score" else wanted.gpus
    return {
        TURN: 1,
        SERVER: 1 if model.calls_server else None,
        "mem_mb": (wanted.mem_mb or defaults.get("mem_mb", usual_memory)) * attempt,
        "runtime": max(by_stage.get(stage, minutes), 1),
        "gpu": defaults.get("gpu") if gpus is None else gpus,
        "slurm_partition": wanted.partition or defaults.get("slurm_partition"),
    }
