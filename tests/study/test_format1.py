"""A study that the code of format 1 has made opens whole."""

import shutil
import subprocess

import pytest

from support import ALWAYS_LEFT, ROOT, SCORES, SVM, write_csv
from temporal_degradation.report.terminal import model_warnings

FORMAT_1 = "ede0819"
CLASS = """
class Model:
    def pretrain(self, texts):
        self.answer = "left"

    def fit(self, texts, targets):
        pass

    def predict(self, texts):
        return [self.answer] * len(texts)
"""
COSTLY = {"api", "shots", "class", "command"}


@pytest.fixture
def old(study, tmp_path):
    study.checkout = tmp_path / "format 1"
    study.checkout.mkdir()
    archive = subprocess.run(["git", "-C", ROOT, "archive", FORMAT_1], capture_output=True)
    if archive.returncode:
        pytest.skip("needs the repository's history")
    subprocess.run(["tar", "-x", "-C", study.checkout], input=archive.stdout, check=True)
    study.config["tasks"]["t"]["periods"] = [2015, 2016]
    return study


def costly_files(study):
    stamps = study.stamps().items()
    return {p: s for p, s in stamps if p.parts[3] != "svm" and p.name != "score.json"}


def test_its_costly_cells_wait_are_kept_and_are_redone_without_a_new_request(old, mock):
    pytest.importorskip("openai")
    (old / "mine.py").write_text(CLASS)
    old.config["models"] |= {
        "svm": SVM,
        "shots": old.config["models"]["api"] | {"shots": 2},
        "class": {"backend": "python", "class": "mine.py:Model", "pretrain": {"cutoffs": [2016]}},
        "command": {"backend": "command", "predict": ALWAYS_LEFT},
    }
    old.run(SCORES)
    scores, requests, files = (old / SCORES).read_text(), len(mock.requests), costly_files(old)
    old.checkout = ROOT

    output = old.run(SCORES, fails=True).output
    assert "class on t: 4 cells, 2 fits, 1 pretraining, because tdeval's code changed" in output
    assert output.count("because tdeval's code changed") == len(COSTLY)
    assert (old / SCORES).read_text() == scores and "A run will stop" in old.status()

    old.config["on_upgrade"] = "keep"
    old.config["models"]["api"]["system"] = "Another prompt."
    assert "cannot be kept:\n  api on t: 2 cells" in old.run(SCORES, fails=True).output
    del old.config["models"]["api"]["system"]
    old.run(SCORES, "results/versions.csv")
    assert (old / SCORES).read_text() == scores and costly_files(old) == files
    kept = old.table("versions").query("kept == 'cells'")
    notes = model_warnings(map(str, old.folder.glob("results/analysis/computed/t/*/scores.json")))
    assert {n.split(":")[0] for n in notes if "did not note" in n} == {"t/class", "t/command"}
    assert set(kept.model) == COSTLY and kept.made_by.str.contains("0.1.0 .code format 1").all()

    old.config["on_upgrade"] = "redo"
    assert old.run(SCORES).models() == COSTLY
    assert (old / SCORES).read_text() == scores and len(mock.requests) == requests


def test_its_partition_is_kept_where_todays_would_have_other_rows(old):
    rows = (old / "data.csv").read_text().replace("Item", "Ite\u0301m")  # today composes it
    (old / "data.csv").write_text(rows)
    old.config["models"] = {"m": {"backend": "command", "predict": ALWAYS_LEFT}}
    old.run(SCORES)
    test_set = old / "results/partitions/t/2015/test.parquet"
    before, old.checkout = test_set.read_bytes(), ROOT
    assert "the new partitioning chooses other rows" in old.run(SCORES, fails=True).output
    old.config["on_upgrade"] = "keep"
    assert old.run("results/versions.csv").work() == (0, 0, 2) and test_set.read_bytes() == before
    assert list(old.table("versions").kept) == ["both"]
    assert not old.run("results/versions.csv").jobs


def test_a_cheap_study_is_redone_and_may_lose_its_results(old):
    old.run(SCORES)
    shutil.rmtree(old / "results/provenance")  # which .snakemake still links to
    scores, old.checkout = (old / SCORES).read_text(), ROOT
    assert old.run(SCORES).work() == (2, 4, 4) and (old / SCORES).read_text() == scores


def test_its_fine_tuned_weights_predict_a_new_cell(old):
    pytest.importorskip("peft")
    from tiny_models import colour_rows, save_tiny

    save_tiny(old / "bert", "bert")
    write_csv(old / "data.csv", colour_rows())
    old.config["tasks"]["t"]["periods"] = [2015]
    model = {"backend": "transformers", "checkpoint": "bert"}
    old.config["models"] = {"full": model | {"epochs": 1}, "frozen": model | {"frozen": True}}
    old.run(SCORES)
    scores, old.checkout, old.config["on_upgrade"] = (old / SCORES).read_text(), ROOT, "keep"
    shutil.rmtree(old / "results/cells")
    assert old.run(SCORES).work() == (0, 2, 2) and (old / SCORES).read_text() == scores
