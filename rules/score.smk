# Takes predictions and score tables. Gives each cell's score.json, and scores.csv.


rule score:
    """Score one cell."""
    input:
        ancient(MANIFEST),
        predictions=f"{CELL}/predictions.parquet",
    output:
        score=f"{CELL}/score.json",
    log:
        f"{CELL_LOG},eval={{eval}}.score.log",
    priority: 2
    group:
        "fit"
    resources:
        **resources_of("score"),
    params:
        fingerprint=of_cell(FINGERPRINTS.score),
    run:
        JOBS.score(cell_of(wildcards), output.score, log[0])


rule gather:
    """Collect one model's cells on one task, so that a failing model blocks no other."""
    input:
        ancient(MANIFEST),
        of_cell(score_files),
    output:
        scores=f"{ANALYSIS}/scores.json",
    log:
        "results/logs/{task}/{model}/gather.log",
    localrule: True
    params:
        fingerprint=of_cell(grid_fingerprint),
    run:
        in_worker(
            log,
            "analysis.gathering:gather",
            score_fingerprints(cell_of(wildcards)),
            STUDY.task(wildcards.task).primary_metric,
            output.scores,
        )


rule read_score_table:
    output:
        scores=f"{TABLE_ANALYSIS}/scores.json",
    log:
        "results/logs/score_tables/{table}.read.log",
    localrule: True
    params:
        fingerprint=table_fingerprint,
    run:
        table = STUDY.score_tables[wildcards.table]
        in_worker(log, "analysis.jobs:read_score_table", wildcards.table, table, output.scores)


rule resolve_study:
    """Save the settings and versions behind the results."""
    output:
        study="results/study.json",
    log:
        "results/logs/study.log",
    localrule: True
    params:
        fingerprint=study_fingerprint,
    run:
        write_json(output.study, describe_study(STUDY, FINGERPRINTS))


rule scores:
    input:
        ancient(MANIFESTS),
        study="results/study.json",
        parts=GATHERED,
    output:
        table=report("results/scores.csv", category="Tables"),
    log:
        "results/logs/scores.log",
    localrule: True
    params:
        fingerprint=made_by("report.tables"),
    run:
        in_worker(log, "report.tables:write_table", "scores", list(input.parts), output.table)
