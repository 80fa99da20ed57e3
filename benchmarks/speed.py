"""The workflow beside its baselines, on the same work. See docs/speed.md."""

import argparse
import json
import os
import random
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path
from statistics import fmean, median
from subprocess import run
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from harness import (
    BASELINES,
    clear,
    largest_difference,
    measure,
    megabytes_on_disk,
    print_hardware,
    snakemake,
    write_study,
)
from reference import FEATURES, MODELS, given_tasks, reference_config, sentences, sotu_tasks
from temporal_degradation.store.paths import MANIFEST

SCORES = "results/scores.csv"
AGREEMENT = 1e-9
Config = dict[str, Any]


def cold_run(study: Path) -> float:
    clear(study)
    return measure(snakemake(SCORES), study).seconds


def require_agreement(study: Path, theirs: str) -> None:
    difference = largest_difference(study / SCORES, study / theirs)
    print(f"  largest difference in a score: {difference:.1e}")
    if difference > AGREEMENT:
        sys.exit("The scores do not agree.")


def compare(name: str, ours: list[float], theirs: list[float], baseline: str) -> None:
    spread = f" ({min(ours):.2f} to {max(ours):.2f})" if len(ours) > 1 else ""
    ratio = median(theirs) / median(ours)
    verdict = f"{ratio:.2f} times as fast" if ratio >= 1 else f"{1 / ratio:.2f} times its time"
    print(f"{name}: {median(ours):.2f} s{spread}; {baseline}: {median(theirs):.2f} s; {verdict}")


def cold(folder: Path, config: Config, repeats: int) -> None:
    study = write_study(folder / "reference", config)
    ours, plain, report, idle, empty, split = ([] for _ in range(6))
    (folder / "empty.smk").touch()
    for _ in range(repeats):
        clear(study)
        measure(snakemake(*(MANIFEST.format(task=task) for task in config["tasks"])), study)
        split.append(measure(snakemake(SCORES), study).seconds)
        ours.append(cold_run(study))
        plain.append(measure([sys.executable, BASELINES / "plain.py"], study).seconds)
        report.append(measure(snakemake(), study).seconds)
        idle.append(measure(snakemake(), study).seconds)
        empty.append(measure(snakemake(snakefile=folder / "empty.smk"), folder).seconds)
    cells = len(list(study.glob("results/cells/**/score.json")))
    compare(f"Cold run of {cells} cells", ours, plain, "script under joblib")
    compare("  from ready partitions, like the script", split, plain, "script under joblib")
    require_agreement(study, "plain.csv")
    compare("Analysis and report", report, ours, "the cold run")
    compare("Nothing to do", idle, empty, "an empty Snakefile")
    sizes = {name: megabytes_on_disk(study / "results" / name) for name in ("models", "")}
    print(f"On disk: {sizes['models']:.0f} MB of models, {sizes['']:.0f} MB in all")


def scripted(folder: Path, config: Config, repeats: int) -> None:
    study = write_study(folder / "reference", config)
    ours = [cold_run(study) for _ in range(repeats)]
    command = snakemake(snakefile=BASELINES / "scripted.smk", cores=os.cpu_count() or 1)
    compare("Cold run", ours, [measure(command, study).seconds], "a script job for each step")
    require_agreement(study, "scripted.csv")


def add_model(folder: Path, config: Config, repeats: int) -> None:
    variants = {
        f"svm{i}": MODELS["svm"] | {"params": {"C": c}} for i, c in enumerate((0.1, 0.3, 3, 10))
    }
    seven = config | {"models": MODELS | variants}
    six = config | {"models": dict(list(seven["models"].items())[:6])}
    study, added, whole = folder / "adding", [], []
    for _ in range(repeats):
        cold_run(write_study(study, six))
        added.append(measure(snakemake(SCORES), write_study(study, seven)).seconds)
        whole.append(cold_run(study))
    scores = pd.read_csv(study / SCORES).query("metric != 'macro_f1'")
    share = (scores.model == "svm3").mean()
    print(
        f"Adding a seventh model: {median(added):.2f} s; its share ({share:.0%} of the cells) "
        f"of the cold run's {median(whole):.2f} s, plus 3 s: {share * median(whole) + 3:.2f} s"
    )


def rouge(folder: Path, config: Config, repeats: int) -> None:
    from rouge_score.rouge_scorer import RougeScorer
    from rouge_score_rs.rouge_scorer import RougeScorer as RustScorer

    from temporal_degradation.tasks.metrics import rouge as ours
    from temporal_degradation.tasks.metrics.registry import METRICS

    study = write_study(folder / "rouge", config | {"models": {"nearest": MODELS["nearest"]}})
    cold_run(study)
    tables = map(pd.read_parquet, sorted(study.glob("results/cells/**/predictions.parquet")))
    grid = json.dumps([(list(table.target), list(table.prediction)) for table in tables])
    python, rust = (kind(["rougeL"], use_stemmer=True) for kind in (RougeScorer, RustScorer))
    ways: dict[str, Callable[[list[str], list[str]], list[float]]] = {
        "ours": lambda t, p: (
            METRICS["rougeL"].measure(t, p, rouge_tokenizer="rouge-score").per_example.tolist()
        ),
        "rouge-score-rs": lambda t, p: [s["rougeL"].fmeasure for s in rust.score_batch(t, p)],
        "rouge-score": lambda t, p: [
            python.score(*x)["rougeL"].fmeasure for x in zip(t, p, strict=True)
        ],
    }
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    times, results = {name: [] for name in ways}, {}
    for _, (name, way) in product(range(repeats), ways.items()):
        cells = json.loads(grid)  # new strings, as when read from files
        ours.forget()
        start = time.perf_counter()
        results[name] = [way(*cell) for cell in cells]
        times[name].append(time.perf_counter() - start)
    os.sched_setaffinity(0, cores)
    for name in list(ways)[1:]:
        compare(f"ROUGE-L of {len(cells)} cells", times["ours"], times[name], name)
        if results[name] != results["ours"]:
            sys.exit("The floats are not identical.")


def transformer(folder: Path, config: Config, repeats: int) -> None:
    """The baseline runs a process on each core, as the workflow does."""
    name, task = next(iter(config["tasks"].items()))
    checkpoint = "google/bert_uncased_L-2_H-128_A-2"
    model = {
        "backend": "transformers",
        "checkpoint": checkpoint,
        "epochs": 3,
        "learning_rate": 4e-4,
    }
    task = task | {"train_size": 1000, "dev_size": 200}
    study = write_study(folder / "transformer", {"tasks": {name: task}, "models": {"bert": model}})
    ours = cold_run(study)
    scores = pd.read_csv(study / SCORES, dtype={"eval_period": str}).query("metric == 'accuracy'")
    periods = sorted(set(scores.eval_period))

    def script(arguments: tuple[object, ...]) -> None:
        command = [sys.executable, BASELINES / "trainer.py", *map(str, arguments)]
        run(
            command,
            cwd=study,
            env=os.environ | {"OMP_NUM_THREADS": "1"},
            capture_output=True,
            check=True,
        )

    start = time.perf_counter()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(script, [("fit", checkpoint, name, period, 3, 4e-4) for period in periods]))
        list(pool.map(script, product(["predict"], [name], periods, periods)))
    compare(
        f"A transformer on {len(scores)} cells",
        [ours],
        [time.perf_counter() - start],
        "Trainer scripts",
    )
    theirs = {
        tuple(p.with_suffix("").parts[-2:]): float(p.read_text())
        for p in study.glob("trainer/*/*.accuracy")
    }
    aligned = scores.score[scores.train_period.astype(str) == scores.eval_period].mean()
    print(f"  mean accuracy {scores.score.mean():.3f}, theirs {fmean(theirs.values()):.3f}")
    print(f"  on aligned cells {aligned:.3f}, theirs {fmean(theirs[p, p] for p in periods):.3f}")
    if scores.score.mean() < fmean(theirs.values()) - 0.02:
        sys.exit("The accuracy is not equal.")


def monthly(folder: Path, config: Config, repeats: int) -> None:
    table, draw = sentences(), random.Random(0)
    months = [f"{2000 + month // 12}-{month % 12 + 1:02}" for month in range(72)]
    rows = pd.DataFrame({"text": table.sentence, "label": table.party})
    rows.assign(date=draw.choices(months, k=len(rows))).to_csv(folder / "monthly.csv", index=False)
    task = {
        "type": "classification",
        "source": str(folder / "monthly.csv"),
        "train_size": 200,
        "test_size": 50,
    }
    for count in (23, 72):
        models = {"svm": {"backend": "sklearn", "features": FEATURES}}
        study = write_study(
            folder / f"months{count}",
            {"tasks": {"party": task | {"periods": months[:count]}}, "models": models},
        )
        usage = measure(snakemake(), study, watch_memory=True)
        print(
            f"{count} months, to the report: {usage.seconds:.1f} s, "
            f"{1000 * usage.seconds / count**2:.1f} ms a cell, {usage.megabytes:.0f} MB"
        )
        status = measure([Path(sys.executable).with_name("tdeval"), "status", study], study)
        print(f"  tdeval status on its {count**2:,} cells: {status.seconds:.1f} s")


PARTS = {part.__name__: part for part in (cold, add_model, rouge, monthly, transformer, scripted)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"some of {', '.join(PARTS)} (default: all)")
    for task_type in ("classification", "summarization"):
        parser.add_argument(
            f"--{task_type}", action="append", default=[], metavar="FILE[:PERIOD,...]"
        )
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--keep", type=Path, help="work in this folder, and leave it")
    given = parser.parse_args()
    print_hardware()
    with TemporaryDirectory() as temporary:
        folder = (given.keep or Path(temporary)).resolve()
        tasks = given_tasks("classification", given.classification)
        tasks |= given_tasks("summarization", given.summarization)
        config = reference_config(tasks or sotu_tasks(folder), given.seeds)
        for name in given.parts or PARTS:
            PARTS[name](folder, config, given.repeats)


if __name__ == "__main__":
    main()
