"""Whole studies through the real workflow."""

import json
import os
import pty
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
import yaml
from rouge_score.rouge_scorer import RougeScorer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from partitioning import rows_of
from support import BAYES, ROOT, SCORES, SVM, TASK, Study, drifting_rows, write_csv
from temporal_degradation import analyse
from temporal_degradation.store.manifest import Manifest

TABLES = ("scores", "degradation", "staleness", "comparisons", "audit", "truncation")


@pytest.fixture(scope="module")
def full(tmp_path_factory):
    study = Study(tmp_path_factory.mktemp("full"))
    write_csv(study / "data.csv", drifting_rows(range(2015, 2019), count=500))
    sizes = {"train_size": 150, "test_size": 70}
    study.config = {
        "seeds": [0, 1],
        "tasks": {
            "t": TASK | sizes | {"shuffled_control": True},
            "s": TASK | sizes | {"type": "summarization"},
        },
        "models": {
            "svm": SVM,
            "bayes": BAYES,
            **{n: {"backend": n} for n in ("lead", "nearest", "extractive")},
        },
    }
    study.output = study.run(cores=8).output
    return study


def test_cells_equal_an_independent_pipeline(full, monkeypatch):
    monkeypatch.chdir(full.folder)
    manifest, scores = (
        Manifest("t"),
        full.table("scores")
        .set_index(["task", "model", "train_period", "eval_period", "seed", "metric"])
        .sort_index()
        .score,
    )
    train, test = rows_of(manifest.train("2016", "1")), rows_of(manifest.test("2018"))
    pipeline = make_pipeline(TfidfVectorizer(), LinearSVC(random_state=1)).fit(
        train.text, train.target
    )
    assert scores["t", "svm", "2016", "2018", 1, "accuracy"] == pytest.approx(
        pipeline.score(test.text, test.target)
    )
    f1 = f1_score(test.target, pipeline.predict(test.text), average="macro")
    assert scores["t", "svm", "2016", "2018", 1, "macro_f1"] == pytest.approx(f1)

    cell, scorer = full.predictions("nearest", task="s"), RougeScorer(["rougeL"], use_stemmer=True)
    assert list(cell) == ["id", "target", "prediction"]
    rouge = np.mean(
        [
            scorer.score(t, p)["rougeL"].fmeasure
            for t, p in zip(cell.target, cell.prediction, strict=True)
        ]
    )
    assert scores["s", "nearest", "2015", "2015", 0, "rougeL"] == pytest.approx(rouge, abs=1e-12)


def test_drift_is_found_and_the_shuffled_control_has_none(full):
    rows = (
        full.table("degradation").query("model == 'svm' and metric == 'accuracy'").set_index("task")
    )
    assert rows.verdict.to_dict() == {"t": "degrades", "t-shuffled": "no evidence"}
    assert rows.td_shuffled["t"] == rows.td["t-shuffled"]
    assert (
        "Temporal Degradation, in points a year" in full.output
        and len(full.output.splitlines()) < 25
    )


def test_extractive_learns_which_sentence_is_the_summary(full):
    assert full.predictions("extractive", task="s").prediction.str.contains("cue").all()


def test_an_untrained_model_predicts_once_a_period(full):
    assert len(full.table("scores").query("model == 'lead'")) == 4
    path = full / "results/cells/s/lead/pretrain=none/train=none/seed=0/eval=2015/score.json"
    assert json.loads(path.read_text())["settings"]["rougeL"]["tokenizer"] == "unicode"


def test_any_number_of_cores_gives_the_same_tables(full, study):
    study.config = full.config
    shutil.copy(full / "data.csv", study / "data.csv")
    study.run(*(f"results/{name}.csv" for name in TABLES), cores=1)
    for name in TABLES:
        assert (study / f"results/{name}.csv").read_text() == (
            full / f"results/{name}.csv"
        ).read_text()


def test_the_python_api_agrees_with_the_workflow(full):
    names = ["origin", "task", "model", "metric", "axis", "convention"]
    both = analyse(pd.read_csv(full / SCORES)).degradation.merge(
        full.table("degradation"), on=names
    )
    assert len(both) == 10
    np.testing.assert_allclose(both.td_x, both.td_y, atol=1e-9)


def test_figures_come_as_png_and_pdf(full):
    for name in ("heatmap", "gap", "staleness"):
        stem = full / f"results/figures/computed/t/svm/{name}"
        assert stem.with_suffix(".png").read_bytes().startswith(b"\x89PNG")
        assert stem.with_suffix(".pdf").read_bytes().startswith(b"%PDF")


def test_label_shift_alone(study):
    majority = {"2015": "left", "2016": "left", "2017": "right"}
    rows = [
        row
        | {
            "split": "test" if i % 200 < 40 else "train",
            "label": majority[row["date"][:4]] if i % 4 else "other",
        }
        for i, row in enumerate(drifting_rows())
    ]
    write_csv(study / "data.csv", rows)
    study.config["tasks"]["t"]["test_size"] = 40
    study.run("results/degradation.csv")
    # The majority class scores 75 or 0, so the columns' slopes are 37.5, 37.5 and 37.5.
    assert study.table("degradation").query("metric == 'accuracy'").td_label_shift.item() == 37.5


def test_label_shift_follows_the_training_rows_of_a_model_that_is_not_refitted(study):
    def rows(minority_in_2017):
        for i, row in enumerate(drifting_rows()):
            tested, late = i % 200 < 40, row["date"] > "2017"
            rare = minority_in_2017 if late and not tested else "right"
            label = rare if i % 4 == 0 else {"left": "right", "right": "left"}[rare]
            yield row | {"id": i, "split": "test" if tested else "train", "label": label}

    for year in (2015, 2016, 2017):
        tests = [row for row in rows("left") if row["split"] == "test"]
        write_csv(study / f"{year}.csv", [{"id": r["id"], "prediction": "left"} for r in tests])
    study.config["tasks"]["t"]["test_size"] = 40
    study.config["models"] = {"m": {"backend": "predictions", "files": "{train}.csv"}}
    for minority, td in {"right": 0, "left": 25 / 3}.items():
        write_csv(study / "data.csv", list(rows(minority)))
        study.run("results/degradation.csv")
        assert study.table("degradation").td_label_shift[0] == pytest.approx(td)


def test_the_default_study(study):
    study.config = yaml.safe_load((ROOT / "config.yaml").read_text())
    shutil.copytree(ROOT / "resources", study / "resources")
    assert "longpre2023: published scores, not ours" in study.run(cores=8).output
    accuracy = study.accuracy("svm")
    aligned = [train == evaluation for train, evaluation in accuracy.index]
    assert accuracy[aligned].mean() > 0.68 and accuracy[np.logical_not(aligned)].mean() < 0.56
    rows = study.table("degradation")
    assert set(rows.query("model == 'lsa'").axis) == {"finetuning", "pretraining"}
    assert len(rows.query("origin == 'longpre2023' and convention == 'longpre2023'")) == 20
    for name in ("pretraining", "relative", "finetuning"):
        assert (study / f"results/figures/longpre2023/LM-XL.{name}.pdf").exists()


def test_a_study_may_have_only_score_tables_or_no_models(study):
    study.config["models"] = {}
    assert "No model runs on the task t" in study.run().output
    assert study.table("scores").empty and len(study.table("audit")) == 3
    (study / "theirs.csv").write_text(
        "task,model,train_period,eval_period,metric,score\n"
        "x,y,2015,2015,F1,80\nx,y,2013,2015,F1,70\n"
    )
    study.config = {"score_tables": {"theirs": {"source": "theirs.csv"}}}
    assert "theirs.csv, row 2: F1 lies between 0 and 1" in study.run(fails=True).output
    study.config["score_tables"]["theirs"]["percent"] = True
    study.run()
    assert list(study.table("degradation").td) == [5] and study.table("audit").empty


def test_a_configfile_replaces_config_yaml(study):
    (study / "other.yaml").write_text(yaml.safe_dump(study.config | {"models": {"bayes": BAYES}}))
    study.run(SCORES, "--configfile", study / "other.yaml")
    assert set(study.table("scores").model) == {"bayes"}


def test_too_many_cells_are_refused(study):
    study.config["seeds"] = list(range(900))
    write_csv(study / "data.csv", drifting_rows(range(2000, 2011)))
    run = study.run(fails=True)
    assert "108,900 cells; the limit is 100,000" in run.output and run.work() == (0, 0, 0)


def test_snakemakes_own_views_work(full, tmp_path):
    assert "Nothing to be done" in full.run("--dry-run").output
    assert "digraph" in full.run("--dag").output
    assert "good condition" in full.run("--lint").output
    full.run("--report", tmp_path / "snakemake.html")
    assert "degradation.csv" in (tmp_path / "snakemake.html").read_text()


def test_a_dry_run_lists_jobs_and_runs_none(study):
    run = study.run("--dry-run")
    assert "checkpoint partition" in run.output and not (study / "results/partitions").exists()
    graph = subprocess.run(study.command("--dag"), capture_output=True, text=True, check=True)
    assert graph.stdout.startswith("digraph") and graph.stdout.rstrip().endswith("}")


def test_a_terminal_gets_a_progress_bar(study):
    screen, terminal = pty.openpty()
    os.set_blocking(screen, False)
    subprocess.run(
        study.command(SCORES),
        stderr=terminal,
        check=True,
        env=os.environ | {"TQDM_NCOLS": "60", "TQDM_NROWS": "9"},
    )
    assert "100%|" in os.read(screen, 100_000).decode()
