# Takes gathered scores. Gives the analysis tables, the figures and report.html.


rule analyse:
    """From one model's scores on one task: TD, its interval and the other summaries."""
    input:
        INPUTS.of(summaries.Analyse),
    output:
        f"{ANALYSIS}/analysis.json",
    log:
        "results/logs/{task}/{model}/analyse.log",
    localrule: True
    run:
        RUN.make(summaries.Analyse, locals())


rule compare:
    """From the scores of all models on one task."""
    input:
        INPUTS.of(summaries.Compare),
    output:
        COMPARISONS,
    log:
        "results/logs/{task}/compare.log",
    localrule: True
    run:
        RUN.make(summaries.Compare, locals())


rule analyse_score_table:
    """From a score table's rows: TD and the other summaries."""
    input:
        INPUTS.of(summaries.AnalyseScoreTable),
    output:
        f"{TABLE_ANALYSIS}/analysis.json",
    log:
        "results/logs/score_tables/{table}.analyse.log",
    localrule: True
    run:
        RUN.make(summaries.AnalyseScoreTable, locals())


rule draw:
    """From one model's scores on one task, and their analysis."""
    input:
        INPUTS.of(summaries.Draw),
    output:
        FIGURE_FILES,
    log:
        "results/logs/{task}/{model}/draw.log",
    localrule: True
    run:
        RUN.make(summaries.Draw, locals())


rule draw_score_table:
    """From a score table's rows, and their analysis."""
    input:
        INPUTS.of(summaries.DrawScoreTable),
    output:
        directory(TABLE_FIGURES),
    log:
        "results/logs/score_tables/{table}.draw.log",
    localrule: True
    run:
        RUN.make(summaries.DrawScoreTable, locals())


rule degradation:
    """From every analysis."""
    input:
        INPUTS.of(summaries.Degradation),
        INPUTS.partitions,
    output:
        report("results/degradation.csv", category="Tables"),
        "results/degradation.tex",
    log:
        "results/logs/degradation.log",
    localrule: True
    run:
        RUN.make(summaries.Degradation, locals())


rule summary_table:
    """From the scores, analyses, comparisons or audits that hold its rows."""
    input:
        INPUTS.of(summaries.Table),
        INPUTS.partitions,
    output:
        report("results/{summary}.csv", category="Tables"),
    log:
        "results/logs/{summary}.log",
    wildcard_constraints:
        summary=any_of(summaries.TABLES),
    localrule: True
    run:
        RUN.make(summaries.Table, locals())


rule write_report:
    """From all of the above."""
    input:
        INPUTS.of(summaries.Report),
        INPUTS.partitions,
    output:
        report("results/report.html", category="Report"),
    log:
        "results/logs/report.log",
    localrule: True
    run:
        RUN.make(summaries.Report, locals())
