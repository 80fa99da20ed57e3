"""No option of Snakemake's, deleted file or failed run lets an old number pass."""

import os
import shutil
import subprocess
import time

import pytest

from support import ALWAYS_LEFT, SCORES, SVM, Study, drifting_rows, wait_until, write_csv

FIT = "results/models/t/svm/pretrain=none/train=2015/seed=0"
CELL = "results/cells/t/svm/pretrain=none/train=2015/seed=0/eval=2016"
WEAK = {"class_weight": {"left": 1e-6}}  # always says "right", for an accuracy near a half
TABLE = "task,model,train_period,eval_period,metric,score\nx,y,2015,2015,m,0.8\n"
BACK_ENDS = [("--persistence-backend", name) for name in ("file", "db")]


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    study = Study(tmp_path_factory.mktemp("original"))
    study.config["tasks"]["t"]["periods"] = [2015, 2016]
    study.run(SCORES, "--drop-metadata")
    return study


@pytest.fixture
def done(original, tmp_path):
    return original.copy(tmp_path / "a copy")


def is_weak(study):
    return (
        set(study.predictions("svm").prediction) == {"right"} and study.accuracy("svm").max() < 0.8
    )


@pytest.mark.parametrize(
    "options",
    [
        ("--rerun-triggers", "mtime", "--drop-metadata", "--no-hooks", "--nolock"),
        ("--rerun-triggers", "params", "input", "code", *BACK_ENDS[1]),
    ],
)
def test_a_changed_setting_is_redone_once_under_any_options(done, options):
    shutil.rmtree(done / ".snakemake")
    done.config["models"]["svm"]["params"] = WEAK
    assert done.run(SCORES, *options).work() == (2, 4, 4) and is_weak(done)
    assert not done.run(SCORES, *options).jobs


def test_a_result_from_a_clock_that_is_ahead_is_redone(done):
    for path in done.folder.glob("results/**/*"):
        os.utime(path, (time.time() + 3600,) * 2)
    done.config["models"]["svm"]["params"] = WEAK
    (done / "results/partitions/t/manifest.json").touch()
    assert done.run(f"{CELL}/score.json").work() == (1, 1, 1)


def test_options_that_skip_a_job_that_is_due_are_refused(done):
    done.config["models"]["svm"]["params"] = WEAK
    skipping = ("--allowed-rules", "gather", "summary_table", "resolve_study")
    assert "is out of date: `params" in done.run(SCORES, *skipping, fails=True).output
    assert not (done / SCORES).exists()


def test_deleted_and_altered_files_are_made_again(done):
    scores = (done / SCORES).read_text()
    lost = [done / "results/partitions/t/2015/dev.parquet", done / FIT / "weights/model.pickle.zst"]
    for path in lost:
        path.unlink()
    other = CELL.replace("2015", "2016")
    shutil.copy(done / CELL / "score.json", done / other / "score.json")
    run = done.run(SCORES)
    assert (run.work(), run.jobs["partition"]) == ((1, 2, 3), 1)
    assert all(path.exists() for path in lost) and (done / SCORES).read_text() == scores
    (done / SCORES).write_text("as a spreadsheet saved it")
    assert done.run(SCORES).work() == (0, 0, 0) and (done / SCORES).read_text() == scores


def test_in_a_copy_all_cells_follow_a_fit_that_one_of_them_needs_again(done):
    shutil.rmtree(done / FIT / "weights")
    shutil.rmtree(done / CELL)
    (done / FIT / "record.json").touch()
    assert done.run(SCORES).work() == (1, 2, 2)


def test_a_forced_rule_takes_what_rests_on_it_along(study):
    study.config["tasks"]["t"]["periods"] = [2015]
    study.run(SCORES)
    run = study.run(SCORES, "--forcerun", "fit")
    assert run.work() == (1, 1, 1) and run.jobs["summary_table"] == 1


@pytest.mark.parametrize(
    ("meddling", "message"),
    [
        ("echo x,y,2013,2015,m,0.1 >> table.csv", "table.csv was changed during the run"),
        ("cp data/a.csv data/b.csv", "data/b.csv was added during the run"),
    ],
)
def test_an_input_that_changes_after_its_job_fails_the_run(study, meddling, message):
    write_csv(study / "data/a.csv", drifting_rows([2015]))
    (study / "table.csv").write_text(TABLE)
    study.config["tasks"]["t"]["source"] = "data"
    study.config["score_tables"] = {"theirs": {"source": "table.csv"}}
    study.config["models"] = {"m": {"backend": "command", "predict": f"{meddling}; {ALWAYS_LEFT}"}}
    assert message in study.run(SCORES, fails=True).output and not (study / SCORES).exists()


def test_after_a_failed_run_no_old_table_or_figure_is_in_place(done):
    done.run()
    of_no_model = ("study.json", "audit.csv")  # which the failing run may make again
    paths = (path for path in done.folder.glob("results/*.*") if path.name not in of_no_model)
    published = {path: path.read_bytes() for path in paths}
    done.config["models"]["svm"]["params"] = {"class_weight": {"nobody": 2}}
    assert "moved to results/outdated" in done.run(fails=True).output
    assert not list(done.folder.glob("results/figures/**/*.png"))
    for path, content in published.items():
        assert not path.exists() and (done / "results/outdated" / path.name).read_bytes() == content


def test_a_config_that_cannot_be_read_sets_the_tables_aside_unless_it_made_them(done):
    (done / "data.csv").rename(done / "away.csv")
    assert "no file matches" in done.run(fails=True).output and (done / SCORES).exists()
    done.config["models"]["svm"] = SVM | {"parms": WEAK}
    assert "moved to results/outdated" in done.run(fails=True).output
    assert not (done / SCORES).exists()


@pytest.mark.parametrize("back_end", BACK_ENDS)
def test_the_lock_holds_and_is_given_up_under_each_persistence_back_end(done, back_end):
    done.config["models"]["svm"]["params"] = {"Cee": 1}  # found after Snakemake has locked
    refused = done.run(SCORES, *back_end, fails=True).output
    assert "unknown key" in refused and "Traceback" not in refused
    stalling = f"touch started; while [ -e stall ]; do sleep 0.1; done; {ALWAYS_LEFT}"
    done.config["models"] = {"svm": SVM, "m": {"backend": "command", "predict": stalling}}
    (done / "stall").touch()
    with subprocess.Popen(done.command(SCORES, *back_end), stderr=subprocess.DEVNULL) as first:
        try:
            wait_until((done / "started").exists)
            second = done.run(f"{CELL}/score.json", *back_end, "--nolock", fails=True)
            assert "another run is at work" in second.output
        finally:
            first.kill()
    (done / "stall").unlink()
    assert "--unlock" in done.run(SCORES, *back_end, fails=True).output
    done.run("--unlock", *back_end)
    assert done.run(SCORES, *back_end).models() == {"m"} and len(done.accuracy("m")) == 2
