# Takes partitions. Gives pretrained and fitted models, and each cell's predictions.


rule download:
    """Fetch a checkpoint. Local, because compute nodes are often offline."""
    input:
        INPUTS.checkpoint_mark,
    output:
        DOWNLOAD,
    log:
        "results/logs/download/{model},pretrain={pretrain}.log",
    localrule: True
    run:
        RUN.download_checkpoint(wildcards, output[0], log[0])


rule pretrain:
    """From the corpus of one cutoff, and the checkpoint."""
    input:
        INPUTS.of(recipes.Pretrain),
    output:
        f"{PRETRAINED}/record.json",
        directory(f"{PRETRAINED}/weights"),
    log:
        "results/logs/{task}/{model}/pretrain={pretrain}.log",
    conda:
        BOOKING.environment
    threads: BOOKING.threads
    resources:
        **BOOKING.resources("pretrain"),
    run:
        RUN.make(recipes.Pretrain, locals())


rule fit:
    """From one period's training sample, and the pretraining or the checkpoint."""
    input:
        INPUTS.of(recipes.Fit),
    output:
        f"{FIT}/record.json",
        directory(f"{FIT}/weights"),
    log:
        f"{CELL_LOG}.log",
    wildcard_constraints:
        model=any_of(RUN.study.fitting(discard_weights=False)),
    group:
        "fit"
    conda:
        BOOKING.environment
    threads: BOOKING.threads
    resources:
        **BOOKING.resources("fit"),
    run:
        RUN.make(recipes.Fit, locals())


use rule fit as fit_and_discard with:
    output:
        f"{FIT}/record.json",
        temp(directory(f"{FIT}/weights")),
    wildcard_constraints:
        model=any_of(RUN.study.fitting(discard_weights=True)),


rule predict:
    """From one period's test set, and one fit."""
    input:
        INPUTS.of(recipes.Predict),
    output:
        f"{CELL}/predictions.parquet",
    log:
        f"{CELL_LOG},eval={{eval}}.predict.log",
    priority: 1
    group:
        "fit"
    conda:
        BOOKING.environment
    threads: BOOKING.threads
    resources:
        **BOOKING.resources("predict"),
    run:
        RUN.make(recipes.Predict, locals())
