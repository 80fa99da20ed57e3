# Takes a task's source. Gives its splits and corpora, their manifest, and its audit.


rule download_release:
    """Fetch a preset's data. Local, because compute nodes are often offline."""
    output:
        record="results/downloads/{preset}.json",
    log:
        "results/logs/download/{preset}.log",
    localrule: True
    run:
        download_release(wildcards.preset, output.record)


checkpoint partition:
    """Split a task by period. Only the manifest is declared, so a failure keeps the old files."""
    input:
        release_of,
    output:
        manifest=MANIFEST,
    log:
        "results/logs/{task}/partition.log",
    priority: 3
    resources:
        **resources_of("partition"),
    params:
        fingerprint=partition_fingerprint,
    run:
        JOBS.partition(wildcards.task, log[0])


rule audit_task:
    input:
        manifest=MANIFEST,
    output:
        rows="results/analysis/audit-{task}.json",
    log:
        "results/logs/{task}/audit.log",
    localrule: True
    params:
        fingerprint=made_by("partition.audit"),
    run:
        in_worker(log, "partition.audit:audit", wildcards.task, output.rows)
