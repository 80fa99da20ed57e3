# Takes gathered scores. Gives the analysis tables, the figures and report.html.


rule analyse:
    """TD, its interval and the other summaries, for one model on one task."""
    input:
        ancient(MANIFEST),
        scores=f"{ANALYSIS}/scores.json",
    output:
        analysis=f"{ANALYSIS}/analysis.json",
    log:
        "results/logs/{task}/{model}/analyse.log",
    localrule: True
    params:
        fingerprint=made_by("analysis.jobs"),
    run:
        in_worker(
            log,
            "analysis.jobs:analyse_model",
            wildcards.task,
            STUDY.task(wildcards.task).kind,
            input.scores,
            output.analysis,
        )


rule compare:
    input:
        ancient(MANIFEST),
        scores=gathered_of_task,
    output:
        rows="results/analysis/comparisons-{task}.json",
    log:
        "results/logs/{task}/compare.log",
    localrule: True
    params:
        fingerprint=made_by("analysis.jobs"),
    run:
        in_worker(
            log, "analysis.jobs:compare_models", wildcards.task, list(input.scores), output.rows
        )


rule analyse_score_table:
    input:
        scores=f"{TABLE_ANALYSIS}/scores.json",
    output:
        analysis=f"{TABLE_ANALYSIS}/analysis.json",
    log:
        "results/logs/score_tables/{table}.analyse.log",
    localrule: True
    params:
        fingerprint=table_fingerprint,
    run:
        in_worker(
            log, "analysis.jobs:analyse_score_table", wildcards.table, input.scores, output[0]
        )


rule draw:
    input:
        ancient(MANIFEST),
        scores=f"{ANALYSIS}/scores.json",
        analysis=f"{ANALYSIS}/analysis.json",
    output:
        figures=FIGURE_FILES,
    log:
        "results/logs/{task}/{model}/draw.log",
    localrule: True
    params:
        fingerprint=made_by("report.drawing"),
    run:
        folder = FIGURES.format(**wildcards)
        in_worker(log, "report.drawing:draw_model", input.scores, input.analysis, folder)


rule draw_score_table:
    input:
        scores=f"{TABLE_ANALYSIS}/scores.json",
        analysis=f"{TABLE_ANALYSIS}/analysis.json",
    output:
        figures=directory(TABLE_FIGURES),
    log:
        "results/logs/score_tables/{table}.draw.log",
    localrule: True
    params:
        fingerprint=table_drawing_fingerprint,
    run:
        draw_score_table(wildcards.table, input, output.figures, log)


rule degradation:
    input:
        ancient(MANIFESTS),
        study="results/study.json",
        parts=ANALYSES,
    output:
        table=report("results/degradation.csv", category="Tables"),
        latex="results/degradation.tex",
    log:
        "results/logs/degradation.log",
    localrule: True
    params:
        fingerprint=made_by("report.tables"),
    run:
        settings = (STUDY.controls, ORIGIN_MARKS)
        in_worker(log, "report.tables:write_degradation", list(input.parts), *settings, *output)


rule summary_table:
    input:
        ancient(MANIFESTS),
        study="results/study.json",
        parts=parts_of_summary,
    output:
        table=report("results/{summary}.csv", category="Tables"),
    log:
        "results/logs/{summary}.log",
    wildcard_constraints:
        summary="staleness|comparisons|audit|truncation",
    localrule: True
    params:
        fingerprint=made_by("report.tables"),
    run:
        in_worker(
            log, "report.tables:write_table", wildcards.summary, list(input.parts), output.table
        )


rule write_report:
    input:
        ancient(MANIFESTS),
        FIGURE_TARGETS,
        study="results/study.json",
        parts=GATHERED + ANALYSES + COMPARISONS + AUDITS,
    output:
        page=report("results/report.html", category="Report"),
    log:
        "results/logs/report.log",
    localrule: True
    params:
        fingerprint=made_by("report.page"),
    run:
        in_worker(log, "report.page:write_report", input.study, list(input.parts), output.page)
