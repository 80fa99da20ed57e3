# Takes a task's source. Gives its splits and corpora, their manifest, and its audit.


rule download_release:
    """Fetch a preset's data. Local, because compute nodes are often offline."""
    output:
        RELEASE_DOWNLOAD,
    log:
        "results/logs/download/{preset}.log",
    localrule: True
    run:
        RUN.download_release(wildcards.preset, output[0], log[0])


checkpoint partition:
    """Split a task by period. Only the manifest is declared, so a failure keeps the old files."""
    input:
        INPUTS.of(steps.Partition),
    output:
        MANIFEST,
    log:
        "results/logs/{task}/partition.log",
    priority: 3
    resources:
        **BOOKING.resources("partition"),
    run:
        RUN.make(steps.Partition, locals())


rule audit_task:
    """From the partition: what became of the rows, and how the periods differ."""
    input:
        INPUTS.of(summaries.Audit),
    output:
        AUDIT,
    log:
        "results/logs/{task}/audit.log",
    localrule: True
    run:
        RUN.make(summaries.Audit, locals())
