"""The real workflow reruns exactly what changed."""

import ast
import os
import shutil

import pytest

from support import BAYES, SCORES, SVM, TASK, Study, copy_checkout, drifting_rows, write_csv

CELL = "results/cells/t/svm/pretrain=none/train=2015/seed=0/eval=2016"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    study = Study(tmp_path_factory.mktemp("original"))
    study.config["models"]["bayes"] = dict(BAYES)
    assert study.run(SCORES).work() == (6, 18, 18)
    return study


@pytest.fixture
def done(original, tmp_path):
    return original.copy(tmp_path / "a copy")


def assert_as_from_scratch(study):
    cached = (study / SCORES).read_text()
    shutil.rmtree(study / "results")
    study.run(SCORES)
    assert cached == (study / SCORES).read_text()


def relabelled(year):
    flip = {"left": "right", "right": "left"}
    return [
        r | {"label": flip[r["label"]]} if r["date"].startswith(year) else r
        for r in drifting_rows()
    ]


def test_a_second_run_does_nothing_even_copied_or_moved(done):
    done.run()
    assert not done.run().jobs
    copy = done.copy(done.folder.with_name("again"))
    assert not copy.run().jobs
    copy.folder = copy.folder.rename(copy.folder.with_name("moved on"))
    assert "Nothing to be done" in copy.run().output


def test_a_new_model_runs_only_its_cells(done):
    done.config["models"]["strong"] = SVM | {"params": {"C": 10}}
    run = done.run(SCORES)
    assert (run.work(), run.models(), run.jobs["partition"]) == ((3, 9, 9), {"strong"}, 0)


def test_a_new_task_and_a_control_run_only_their_cells(done):
    done.config["tasks"]["u"] = TASK | {"periods": [2015], "shuffled_control": True}
    assert done.run(SCORES).work() == (4, 4, 4)
    assert set(done.table("scores").task) == {"t", "u", "u-shuffled"}


def test_an_appended_year_runs_one_fit_and_seven_cells_a_model(done):
    write_csv(done / "data.csv", drifting_rows(range(2015, 2019)))
    assert done.run(SCORES).work() == (2, 14, 14)
    assert_as_from_scratch(done)


def test_a_new_seed_runs_only_its_fits(done):
    done.config["seeds"] = [0, 1]
    run = done.run(SCORES)
    assert run.work() == (6, 18, 18) and all("seed=1" in path.parts for path in run.made)


def test_changed_and_swapped_settings_rerun_only_that_model(done):
    for params in ({"C": 0.5, "tol": 0.01}, {"C": 0.01, "tol": 0.5}):
        done.config["models"]["svm"]["params"] = params
        run = done.run(SCORES)
        assert (run.work(), run.models()) == ((3, 9, 9), {"svm"})


def test_changed_resources_rerun_nothing(done):
    done.config["models"]["svm"]["resources"] = {"threads": 2, "mem_mb": 500, "runtime": 5}
    assert not done.run(SCORES).jobs


def test_edited_rows_rerun_their_row_and_column_despite_an_old_mtime(done):
    before = (done / "data.csv").stat()
    write_csv(done / "data.csv", relabelled("2016"))
    os.utime(done / "data.csv", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (done / "data.csv").stat().st_size == before.st_size
    run = done.run(SCORES)
    assert run.work() == (2, 10, 10)
    assert all({"train=2016", "eval=2016"} & set(path.parts) for path in run.made)
    assert_as_from_scratch(done)


def test_touching_or_reordering_the_source_refits_nothing(done):
    (done / "data.csv").touch()
    assert not done.run(SCORES).jobs
    write_csv(done / "data.csv", drifting_rows()[::-1])
    run = done.run(SCORES)
    assert (run.work(), run.jobs["partition"]) == ((0, 0, 0), 1)


def test_edited_code_reruns_what_it_makes(study, tmp_path):
    study.checkout = copy_checkout(tmp_path / "checkout")
    study.config["tasks"]["s"] = TASK | {"type": "summarization"}
    study.config["models"] |= {
        name: {"backend": name} for name in ("lead", "nearest", "extractive")
    }
    assert study.run(SCORES).work() == (9, 30, 30)

    def edit(*change):
        study.edit_code(*change)
        run = study.run(SCORES)
        return run.work(), run.models()

    assert edit("models/classical/classifier.py") == ((3, 9, 9), {"svm"})
    assert edit("models/classical/similarity.py") == ((3, 9, 9), {"nearest"})
    assert edit("tasks/metrics/rouge.py") == ((0, 0, 21), {"lead", "nearest", "extractive"})
    assert edit(
        "tasks/metrics/accuracy.py", "predictions), float)", "predictions), float) * 0 + 0.25"
    ) == (
        (0, 0, 9),
        {"svm"},
    )
    assert set(study.accuracy("svm")) == {0.25}
    assert edit("tasks/metrics/registry.py", "(),", "(), Accuracy(),")[0] == (0, 0, 30)
    assert edit("partition/splits.py") == ((0, 0, 0), set())


def test_comments_and_moved_files_rerun_nothing_and_old_weights_still_load(done, tmp_path):
    done.run(SCORES)
    done.checkout = copy_checkout(tmp_path / "checkout")
    package = done.checkout / "scripts/temporal_degradation"
    (package / "models/classical/tfidf.py").rename(package / "core/weighting.py")
    for path in package.rglob("*.py"):
        source = path.read_text().replace("models.classical.tfidf", "core.weighting")
        path.write_text(f'# A comment.\n{ast.unparse(ast.parse(source))}\n"""Some words."""')
    assert not done.run(SCORES).jobs
    shutil.rmtree(done / CELL)
    assert done.run(SCORES).work() == (0, 1, 1)


def test_a_removed_model_leaves_the_tables_and_comes_back_for_free(done):
    done.run()
    removed = done.config["models"].pop("bayes")
    assert done.run().work() == (0, 0, 0)
    for name in (
        "scores.csv",
        "degradation.csv",
        "staleness.csv",
        "comparisons.csv",
        "report.html",
    ):
        assert "bayes" not in (done / "results" / name).read_text().partition("<img")[0]
    assert not (done / "results/figures/computed/t/bayes").exists()
    done.config["models"]["bayes"] = removed
    assert done.run().work() == (0, 0, 0)
    assert set(done.table("degradation").model) == {"svm", "bayes"}


def test_a_single_cell_can_be_asked_for(study):
    assert study.run(f"{CELL}/score.json").work() == (1, 1, 1)
    assert not study.run(f"{CELL}/score.json").jobs
    write_csv(study / "data.csv", relabelled("2017"))
    assert study.run(f"{CELL}/score.json").work()[:2] == (0, 0)
    write_csv(study / "data.csv", relabelled("2016"))
    assert study.run(f"{CELL}/score.json").work() == (0, 1, 1)
    assert not study.run(f"{CELL}/score.json").jobs
    wrong = study.run(f"{CELL.replace('2016', '1999')}/score.json", fails=True)
    assert "has no eval=1999. It has 2015, 2016, 2017" in wrong.output


@pytest.mark.parametrize(
    "lost", [".snakemake", "results/partitions", "results/models", "results/analysis"]
)
def test_a_deleted_folder_hides_no_change(done, lost):
    shutil.rmtree(done / lost)
    done.config["models"]["svm"]["params"] = {"C": 0.001}
    run = done.run(SCORES)
    assert (run.work(), run.models()) == ((3, 9, 9), {"svm"})


@pytest.mark.parametrize("target", [f"{CELL}/score.json", "results/figures/computed/t/svm/gap.png"])
def test_deleted_partitions_hide_no_change_from_a_single_target(done, target):
    done.run(target)
    for size in (10, 15):
        before = (done / target).read_bytes()
        shutil.rmtree(done / "results/partitions")
        done.config["tasks"]["t"]["test_size"] = size
        done.run(target)
        assert (done / target).read_bytes() != before
    assert not done.run(target).jobs


def test_a_deleted_cell_is_made_again(done):
    shutil.rmtree(done / CELL)
    assert done.run(SCORES).work() == (0, 1, 1)
    assert not done.run(SCORES).jobs


def test_a_forced_refit_reruns_its_cells(done):
    record = "results/models/t/svm/pretrain=none/train=2015/seed=0/record.json"
    assert done.run("--force", record).work() == (1, 0, 0)
    assert done.run(SCORES).work()[:2] == (0, 3)


def test_touch_is_refused(done):
    done.config["models"]["svm"]["params"] = {"C": 0.001}
    assert "--touch would pass stale results" in done.run("--touch", SCORES, fails=True).output
    assert done.run(SCORES).work() == (3, 9, 9)


def test_cells_carry_their_own_records(done):
    shutil.rmtree(done / "results/provenance")
    done.config["models"]["svm"]["params"] = {"C": 0.001}
    run = done.run(SCORES)
    assert (run.work(), run.models()) == ((3, 9, 9), {"svm"})


def test_cells_copied_from_another_model_are_not_trusted(done):
    for folder in ("cells", "models"):
        shutil.copytree(done / f"results/{folder}/t/svm", done / f"results/{folder}/t/weak")
    done.config["models"]["weak"] = SVM | {"params": {"C": 0.001}}
    assert done.run(SCORES).work() == (3, 9, 9)
    assert_as_from_scratch(done)


def test_a_broken_source_sets_the_tables_aside_and_leaves_the_cache(done):
    good, scores = (done / "data.csv").read_text(), (done / SCORES).read_text()
    (done / "data.csv").write_text(good + '"cut off')
    run = done.run(SCORES, fails=True)
    assert "data.csv, row 602" in run.output and "Traceback" not in run.output
    assert (done / "results/outdated/scores.csv").read_text() == scores
    assert not (done / SCORES).exists() and (done / "results/partitions/t/2015").is_dir()
    (done / "data.csv").write_text(good)
    assert done.run(SCORES).work() == (0, 0, 0)
    assert not (done / "results/outdated").exists()


def test_an_added_cutoff_runs_only_its_own_jobs(done):
    lsa = done.config["models"]["lsa"] = {"backend": "lsa", "pretrain": {"cutoffs": [2015, 2016]}}
    assert done.run(SCORES).jobs["pretrain"] == 2
    lsa["pretrain"]["cutoffs"].append(2017)
    run = done.run(SCORES)
    assert (run.jobs["pretrain"], run.work()) == (1, (3, 9, 9))
    assert all("pretrain=2017" in path.parts for path in run.made)
    lsa["params"] = {"C": 3}
    run = done.run(SCORES)
    assert (run.jobs["pretrain"], run.work()) == (0, (9, 27, 27))


def test_discarded_weights_are_not_missed(study):
    study.config["models"]["svm"]["discard_weights"] = True
    study.run(SCORES)
    assert not list(study.folder.glob("results/models/**/weights"))
    assert not study.run(SCORES).jobs
    write_csv(study / "data.csv", drifting_rows(range(2015, 2019)))
    assert study.run(SCORES).jobs["fit_and_discard"] == 4
    assert_as_from_scratch(study)
