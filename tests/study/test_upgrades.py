"""`on_upgrade`: what becomes of costly cells when only our code or a library has changed."""

import shutil

import pytest

from support import SCORES, Study, copy_checkout, drifting_rows, install_library, write_csv

MODEL = """
import cues

class Model:
    def fit(self, texts, targets):
        pass

    def predict(self, texts):
        return ["left" if cues.VERSION == "1.0" else "right"] * len(texts)
"""
OTHER_ROWS = ("partition/splits.py", 'size, "test") for', 'size, "another draw") for')


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    study = Study(tmp_path_factory.mktemp("original"))
    study.config["tasks"]["t"]["periods"] = [2015, 2016]
    study.config["models"]["costly"] = {"backend": "python", "class": "mine.py:Model"}
    (study / "mine.py").write_text(MODEL)
    study.run(SCORES, env=install_library(tmp_path_factory.mktemp("site"), "cues", "1.0"))
    return study


@pytest.fixture
def done(original, tmp_path, monkeypatch):
    study = original.copy(tmp_path / "a copy")
    study.checkout = copy_checkout(tmp_path / "checkout")
    monkeypatch.setenv(
        "PYTHONPATH", install_library(tmp_path / "site", "cues", "1.0")["PYTHONPATH"]
    )
    return study


def results(study):
    return {p: p.read_bytes() for p in study.folder.glob("results/**/*") if p.is_file()}


def asks(study, *options):
    before = results(study)
    output = study.run(*options, fails=True).output
    assert results(study) == before and "Traceback" not in output
    return output


def test_new_code_asks_then_keeps_then_redoes(done):
    done.edit_code("models/stages.py")
    output = asks(done, "--no-hooks", "--forceall")
    assert "costly on t: 4 cells, 2 fits, because tdeval's code changed" in output
    assert (
        "svm" not in output
        and "stop until `on_upgrade` says what to do with costly" in done.status()
    )

    done.config["on_upgrade"] = "keep"
    done.config["seeds"] = [0, 1]
    run = done.run("results/report.html", "results/versions.csv")
    assert {
        path.parts[6] for path in run.made if path.parts[3] == "costly" and "score" not in path.name
    } == {"seed=1"}
    assert (
        "4 of its 8 cells were kept through an upgrade"
        in (done / "results/report.html").read_text()
    )
    versions = done.table("versions").fillna("").query("model == 'costly'")
    assert list(versions.kept) == ["cells", ""] and len(set(versions.made_by)) == 2

    run = done.run("results/versions.csv", "--config", "on_upgrade=redo")
    assert (run.work(), run.models()) == ((2, 4, 4), {"costly"})
    assert done.table("versions").kept.isna().all()


def test_a_library_that_the_users_class_imports_is_an_upgrade(done, tmp_path):
    install_library(tmp_path / "site", "cues", "2.0")
    assert "because cues changed from 1.0 to 2.0" in asks(done, "--dry-run")
    done.config["on_upgrade"] = "keep"
    shutil.rmtree(done / "results/cells/t/costly/pretrain=none/train=2015/seed=0/eval=2015")
    assert done.run("results/versions.csv").work()[:2] == (0, 1)
    assert "cues 1.0" in done.table("versions").set_index("kept").made_by["cells"]


def test_the_users_own_change_is_never_kept_or_asked_about(done):
    done.edit_code("models/stages.py")
    done.config["on_upgrade"] = "keep"
    (done / "mine.py").write_text(MODEL.replace('"left"', '"right"'))
    done.run(SCORES)
    assert set(done.predictions("costly").prediction) == {"right"}


def test_new_partitioning_that_chooses_the_same_rows_needs_no_choice(done):
    done.edit_code("partition/splits.py")
    run = done.run(SCORES)
    assert (run.work(), run.jobs["partition"]) == ((0, 0, 0), 1)


def test_new_partitioning_that_chooses_other_rows(done):
    scores = (done / SCORES).read_text()
    done.edit_code(*OTHER_ROWS)
    assert "4 cells, because the new partitioning chooses other rows" in asks(done)

    done.config["on_upgrade"] = "keep"
    run = done.run(SCORES, "results/versions.csv")
    assert not run.made and not run.jobs["partition"] and (done / SCORES).read_text() == scores
    assert set(done.table("versions").kept) == {"partition"}

    write_csv(done / "data.csv", drifting_rows(range(2015, 2019)))
    output = done.run(SCORES, fails=True).output
    assert "cannot be kept" in output and "the file data.csv changed" in output
    assert not (done / SCORES).exists()

    done.config["on_upgrade"] = "redo"
    assert done.run(SCORES).work() == (0, 8, 8) and (done / SCORES).read_text() != scores


def test_a_partition_that_new_code_refuses_can_be_kept(done):
    scores = (done / SCORES).read_text()
    done.edit_code("partition/splits.py", "distinct < 2", "distinct < 3")
    assert "refuses what the earlier one took (tasks.t: the 60 training rows" in asks(done)
    assert not done.run(SCORES, "--config", "on_upgrade=keep").made
    assert (done / SCORES).read_text() == scores


def test_a_model_that_was_out_of_the_study_during_new_partitioning_is_asked_about(done):
    done.edit_code(*OTHER_ROWS)
    costly = done.config["models"].pop("costly")
    done.run("results/partitions/t/manifest.json")
    done.config["models"]["costly"] = costly
    assert "4 cells, because the new partitioning chooses other rows" in asks(done)


def test_new_data_under_a_partition_that_has_lost_its_record_is_no_upgrade(done):
    shutil.rmtree(done / "results/provenance")
    write_csv(done / "data.csv", drifting_rows(drift=2))
    assert done.run(SCORES).work() == (4, 8, 8)
