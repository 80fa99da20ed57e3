# Takes predictions and score tables. Gives each cell's score.json, and each model's scores.


rule score:
    """From one cell's predictions."""
    input:
        INPUTS.of(recipes.Score),
    output:
        f"{CELL}/score.json",
    log:
        f"{CELL_LOG},eval={{eval}}.score.log",
    priority: 2
    group:
        "fit"
    resources:
        **BOOKING.resources("score"),
    run:
        RUN.make(recipes.Score, locals())


rule gather:
    """From one model's cells on one task, so that a failing model blocks no other."""
    input:
        INPUTS.of(summaries.Gather),
    output:
        f"{ANALYSIS}/scores.json",
    log:
        "results/logs/{task}/{model}/gather.log",
    localrule: True
    run:
        RUN.make(summaries.Gather, locals())


rule read_score_table:
    """From a grid that was computed elsewhere."""
    input:
        INPUTS.of(summaries.ReadScoreTable),
    output:
        f"{TABLE_ANALYSIS}/scores.json",
    log:
        "results/logs/score_tables/{table}.read.log",
    localrule: True
    run:
        RUN.make(summaries.ReadScoreTable, locals())


rule resolve_study:
    """From the config: the settings and versions behind the results."""
    input:
        INPUTS.of(summaries.DescribeStudy),
    output:
        STUDY_JSON,
    log:
        "results/logs/study.log",
    localrule: True
    run:
        RUN.make(summaries.DescribeStudy, locals())
