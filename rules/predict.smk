# Takes partitions. Gives pretrained and fitted models, and each cell's predictions.
#
# Partitions and weights are `ancient`: fingerprints decide what reruns, not timestamps.


rule download:
    """Fetch a checkpoint. Local, because compute nodes are often offline."""
    output:
        record=DOWNLOAD,
    log:
        "results/logs/download/{model},pretrain={pretrain}.log",
    localrule: True
    params:
        fingerprint=download_fingerprint,
    run:
        download_checkpoint(wildcards, output.record, log)


rule pretrain:
    """Pretrain on the corpus of one cutoff."""
    input:
        ancient(MANIFEST),
        download_of,
    output:
        record=f"{PRETRAINED}/record.json",
        weights=directory(f"{PRETRAINED}/weights"),
    log:
        "results/logs/{task}/{model}/pretrain={pretrain}.log",
    conda:
        environment_of
    threads: THREADS
    resources:
        **resources_of("pretrain"),
    params:
        fingerprint=of_cell(FINGERPRINTS.pretrain),
    run:
        JOBS.pretrain(cell_of(wildcards), output.record, log[0], slot_of(locals()))


rule fit:
    """Fine-tune on one period's training sample."""
    input:
        upstream_of("fit"),
    output:
        record=f"{FIT}/record.json",
        weights=directory(f"{FIT}/weights"),
    log:
        f"{CELL_LOG}.log",
    wildcard_constraints:
        model=models_that(discard=False),
    group:
        "fit"
    conda:
        environment_of
    threads: THREADS
    resources:
        **resources_of("fit"),
    params:
        fingerprint=of_cell(FINGERPRINTS.fit),
    run:
        JOBS.fit(cell_of(wildcards), output.record, log[0], slot_of(locals()))


use rule fit as fit_and_discard with:
    output:
        record=f"{FIT}/record.json",
        weights=temp(directory(f"{FIT}/weights")),
    wildcard_constraints:
        model=models_that(discard=True),


rule predict:
    """Predict one period's test set with one fit."""
    input:
        upstream_of("predict"),
    output:
        predictions=f"{CELL}/predictions.parquet",
    log:
        f"{CELL_LOG},eval={{eval}}.predict.log",
    priority: 1
    group:
        "fit"
    conda:
        environment_of
    threads: THREADS
    resources:
        **resources_of("predict"),
    params:
        fingerprint=of_cell(FINGERPRINTS.predict),
    run:
        JOBS.predict(cell_of(wildcards), output[0], log[0], slot_of(locals()))
