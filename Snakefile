# Temporal Degradation: partition dated text, fit on each period, score every period, report.
#
# Each rule makes one kind of step. The step names its inputs, and its record says whether it is due.

from snakemake.utils import min_version

min_version("9.20")


include: "rules/setup.smk"


rule all:
    """The report, the tables and the figures."""
    input:
        INPUTS.everything,


include: "rules/partition.smk"
include: "rules/predict.smk"
include: "rules/score.smk"
include: "rules/report.smk"


onstart:
    RUN.start()


onsuccess:
    RUN.finish()


onerror:
    RUN.mention_outdated()
