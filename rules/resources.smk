# Takes each model's `resources`. Gives the threads, resources and environment of its jobs.

from snakemake.exceptions import IncompleteCheckpointException

for name, amount in {
    allocation.TURN: 1,
    allocation.SERVER: 1,
    allocation.LOCAL_CPUS: CPUS,
    allocation.LOCAL_GPUS: max(JOBS.gpus.count, 1),
}.items():
    workflow.register_resource(name, amount)
workflow.resource_scopes[allocation.TURN] = "local"

# Calling a function for each resource of each job takes longer than a light cell does, so it
# is left out where all would give nothing. A cluster run always has --jobs.
NEEDS_RESOURCES = workflow.resource_settings.nodes is not None or not IS_MAIN
NEEDS_RESOURCES |= any(map(allocation.has_needs, STUDY.models.values()))


def threads_of(wildcards):
    return STUDY.models[wildcards.model].resources.threads


def defaults_of(wildcards, job):
    """What the user set with --default-resources. Snakemake's own defaults have no `raw` text."""
    given = workflow.resource_settings.default_resources or {}
    values = {
        name: default.evaluate(wildcards, **job | {"attempt": 1}).value
        for name, default in given.items()
        if name in allocation.WITH_DEFAULTS and default.raw is not None
    }
    # A submit command can use {resources.gpu} only if every job has it.
    return {"gpu": 0} | {name: value for name, value in values.items() if value}


def allocation_of(stage, wildcards, job):
    defaults = defaults_of(wildcards, job)
    if stage == "partition":
        return allocation.for_partitioning(job["attempt"], defaults)
    model = STUDY.models[wildcards.model]
    if workflow.local_exec and IS_MAIN:
        return allocation.on_this_machine(model, stage, JOBS.gpus.count, defaults)
    try:
        cells = len(PLAN.manifest(wildcards.task).eval_periods)
    except IncompleteCheckpointException:
        cells = 1
    return allocation.on_a_cluster(model, stage, job["attempt"], cells, defaults)


def resources_of(stage):
    def resource(name):
        return lambda wildcards, **job: allocation_of(stage, wildcards, job).get(name)

    is_needed = NEEDS_RESOURCES or stage == "partition"
    return {name: resource(name) for name in allocation.NAMES if is_needed}


def environment_of(wildcards):
    return STUDY.models[wildcards.model].environment() if CONDA else None


def slot_of(job):
    """`job` has a rule body's variables, among which `shell` finds the conda environment."""
    context = {k: v for k, v in job.items() if k.startswith(("conda_", "is_", "jobid"))}
    in_environment = lambda command: shell("{command}", command=command, **context)
    return Slot(job["threads"], job["resources"].get("gpu", 0), in_environment)


THREADS = threads_of if NEEDS_RESOURCES else 1
