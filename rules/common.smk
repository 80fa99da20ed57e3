# Takes the study. Gives the rules their paths, inputs and fingerprints.

from temporal_degradation.models.neural import hub
from temporal_degradation.presets.registry import find_preset
from temporal_degradation.store.digests import code_digest
from temporal_degradation.core.digests import digest
from temporal_degradation.execution.calls import JobError
from temporal_degradation.core.files import read_json, write_json
from temporal_degradation.store.paths import *
from temporal_degradation.report.description import describe_study


wildcard_constraints:
    task=startup.any_of(STUDY.models_by_task),
    model=startup.any_of(STUDY.models),
    table=startup.any_of(STUDY.score_tables),
    pretrain="[^/]+",
    train="[^/]+",
    seed="[0-9]+",
    eval="[^/]+",


CELL_LOG = "results/logs/{task}/{model}/pretrain={pretrain},train={train},seed={seed}"
PAIRS = [Cell(task, model) for task, models in STUDY.models_by_task.items() for model in models]
MANIFESTS = [MANIFEST.format(task=task) for task in STUDY.models_by_task]
FIGURE_FILES = [f"{FIGURES}/{name}.{kind}" for name in FIGURE_NAMES for kind in ("png", "pdf")]


def for_models(pattern):
    return [pair.path(pattern) for pair in PAIRS]


def for_tables(pattern):
    return [pattern.format(table=table) for table in STUDY.score_tables]


FIGURE_TARGETS = [*map(for_models, FIGURE_FILES), for_tables(TABLE_FIGURES)]
GATHERED = for_models(f"{ANALYSIS}/scores.json") + for_tables(f"{TABLE_ANALYSIS}/scores.json")
ANALYSES = for_models(f"{ANALYSIS}/analysis.json") + for_tables(f"{TABLE_ANALYSIS}/analysis.json")
COMPARISONS = expand("results/analysis/comparisons-{task}.json", task=STUDY.models_by_task)
AUDITS = expand("results/analysis/audit-{task}.json", task=STUDY.models_by_task)


def cell_of(wildcards):
    return Cell(**wildcards)


def of_cell(method):
    """An input or parameter function. It takes wildcards alone, or Snakemake ignores changes."""
    guarded = stopping_cleanly(method)
    return lambda wildcards: guarded(cell_of(wildcards))


def partition_of(wildcards):
    # A cluster job reads no profile, and would start a Snakemake for each cell. This setting
    # does not exist yet while the Snakefile is parsed.
    if not IS_MAIN:
        workflow.execution_settings.use_threads = True
    return ancient(MANIFEST.format(task=wildcards.task))


def upstream_of(name):
    """The records and weights that a fit or a cell starts from."""

    def files(cell):
        folders = PLAN.pretrained(cell) + (PLAN.fitted(cell) if name == "predict" else [])
        weights = [ancient(f"{folder}/weights") for folder in folders]
        downloads = list(map(ancient, PLAN.download(cell)))
        records = [f"{folder}/record.json" for folder in folders]
        return [partition_of(cell), *records, *weights, *downloads]

    return of_cell(files)


def download_of(wildcards):
    return list(map(ancient, PLAN.download(cell_of(wildcards))))


def download_fingerprint(wildcards):
    record = DOWNLOAD.format(**wildcards)
    revision = FINGERPRINTS.checkpoint(wildcards.model, wildcards.pretrain)
    is_partial = os.path.exists(record) and bool(hub.missing_files(read_json(record)["folder"]))
    return digest([revision, is_partial and os.path.getmtime(record)])  # new for each repair


def download_checkpoint(wildcards, record, log):
    name = STUDY.models[wildcards.model].checkpoint_for(wildcards.pretrain)
    revision = FINGERPRINTS.checkpoint(wildcards.model, wildcards.pretrain)
    in_worker(log, "models.neural.hub:download", name, revision, record)


def release_of(wildcards):
    task = STUDY.task(wildcards.task)
    downloads = task.preset and not task.source and find_preset(task.preset).download
    return [ancient(f"results/downloads/{task.preset}.json")] if downloads else []


def download_release(preset, record):
    """In Snakemake's own process, so that the progress bars reach the terminal."""
    try:
        write_json(record, find_preset(preset).download())
    except StudyError as error:
        raise JobError(error) from None


def models_that(discard):
    chosen = (name for name, m in STUDY.models.items() if m.fits and m.discard_weights == discard)
    return startup.any_of(chosen)


def partition_fingerprint(wildcards):
    return FINGERPRINTS.partition(wildcards.task)


def table_fingerprint(wildcards):
    return FINGERPRINTS.score_table(wildcards.table)


def score_fingerprints(pair):
    cells = PLAN.cells(pair.task, pair.model)
    return {f"{cell.path(CELL)}/score.json": FINGERPRINTS.score(cell) for cell in cells}


def score_files(pair):
    return list(score_fingerprints(pair))


def grid_fingerprint(pair):
    # Snakemake remakes a deleted file only for a job that runs, so a deletion counts as a change.
    scores = score_fingerprints(pair)
    missing = sum(not os.path.exists(path) for path in scores)
    return digest([scores, missing, code_digest("analysis.gathering")])


def made_by(*modules):
    """For a summary: the code that makes it, and the partitions that it rests on."""

    def fingerprint(wildcards):
        manifests = [MANIFEST.format(**wildcards)] if "task" in wildcards.keys() else MANIFESTS
        return digest(
            [code_digest(*modules), [p.exists() and p.read_text() for p in map(Path, manifests)]]
        )

    return fingerprint


def gathered_of_task(wildcards):
    return [pair.path(f"{ANALYSIS}/scores.json") for pair in PAIRS if pair.task == wildcards.task]


def parts_of_summary(wildcards):
    tables = for_tables(f"{TABLE_ANALYSIS}/analysis.json")
    parts = {
        "staleness": ANALYSES,
        "comparisons": COMPARISONS + tables,
        "audit": AUDITS,
        "truncation": GATHERED,
    }
    return parts[wildcards.summary]


def table_drawing_fingerprint(wildcards):
    return digest([table_fingerprint(wildcards), code_digest("report.drawing")])


def draw_score_table(table, input, folder, log):
    citation = STUDY.score_tables[table].citation
    in_worker(
        log, "report.drawing:draw_score_table", input.scores, input.analysis, citation, folder
    )


def study_fingerprint(wildcards):
    return digest(describe_study(STUDY, FINGERPRINTS))
