# Temporal Degradation: partition dated text, fit on each period, score every period, report.

from snakemake.utils import min_version

min_version("9.27")


include: "rules/setup.smk"
include: "rules/common.smk"
include: "rules/resources.smk"


rule all:
    input:
        "results/report.html",
        "results/scores.csv",
        "results/degradation.csv",
        "results/degradation.tex",
        "results/staleness.csv",
        "results/comparisons.csv",
        "results/audit.csv",
        "results/truncation.csv",
        FIGURE_TARGETS,


include: "rules/partition.smk"
include: "rules/predict.smk"
include: "rules/score.smk"
include: "rules/report.smk"


onstart:
    before_first_job()


onsuccess:
    show_td_table()
