"""A Python class, shell commands and prediction files."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest

from partitioning import rows_of, split
from support import ALWAYS_LEFT, ROOT, SCORES, SVM, drifting_rows, write_csv
from temporal_degradation.core.errors import StudyError
from temporal_degradation.models.own.matching import read_predictions
from temporal_degradation.models.registry import build_backend
from temporal_degradation.store.samples import read_parquet
from temporal_degradation.study.loading import read_yaml

EXAMPLE = ROOT / "examples/own-models"
PATH = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
CONSTANT = """
from helper import ANSWER

class Constant:
    def fit(self, texts, targets):
        pass

    def predict(self, texts):
        return [ANSWER + open("suffix.txt").read()] * len(texts)
"""
FITTING = """
import sys

class Fitting:
    answer = "left"

    def fit(self, texts, targets):
        pass

    def predict(self, texts):
        return [self.answer] * len(texts)
"""
NESTED = """
from sklearn.dummy import DummyClassifier
from sklearn.pipeline import make_pipeline

def make():
    return make_pipeline(DummyClassifier(strategy="uniform"))
"""
PRETRAINED = """
class Years:
    def __init__(self, seed):
        self.seed = seed

    def pretrain(self, texts):
        self.newest = max(text[5:9] for text in texts)

    def fit(self, texts, targets):
        self.trained = texts[0][5:9]

    def predict(self, texts):
        return [f"{self.newest} {self.trained} {self.seed}"] * len(texts)
"""


@pytest.fixture
def small(study):
    study.config["tasks"]["t"]["periods"] = [2015, 2016]
    return study


def test_the_example_gives_the_same_scores_both_ways(small):
    shutil.copy(EXAMPLE / "word_votes.py", small.folder)
    small.config["models"] |= read_yaml(EXAMPLE / "config.yaml")["models"]
    small.run(SCORES, env=PATH)
    assert small.accuracy("as_class").equals(small.accuracy("as_commands"))
    assert small.accuracy("as_class")["2015", "2015"] > 0.8
    with open(small / "word_votes.py", "a") as script:
        script.write("# edited\n")
    assert small.run(SCORES, env=PATH).models() == {"as_class", "as_commands"}


def test_editing_an_import_or_a_declared_file_reruns_that_model_alone(small):
    small.config["models"]["mine"] = {
        "backend": "python",
        "class": "mine.py:Constant",
        "files": "suffix.txt",
    }
    (small / "mine.py").write_text(CONSTANT)
    for answer, suffix, expected in [
        ("LEFT", "", "left"),
        ("righ", "t", "right"),
        ("lef", "t", "left"),
    ]:
        (small / "helper.py").write_text(f"ANSWER = {answer!r}")
        (small / "suffix.txt").write_text(suffix)
        assert small.run(SCORES).models() - {"svm"} == {"mine"}
        assert set(small.predictions("mine").prediction) == {expected}
    (small / "suffix.txt").write_text("ty")
    run = small.run(SCORES, fails=True)
    assert "No prediction is one of the task's labels" in run.output and run.models() == {"mine"}


@pytest.mark.parametrize(
    ("fit", "message"),
    [
        ("open(__file__, 'a').write('# edited')", "mine.py was changed during the run"),
        ("type(self).answer = 'right'", "predicts differently once it is saved and loaded"),
    ],
)
def test_what_would_make_a_cell_stale_fails_it(small, fit, message):
    (small / "mine.py").write_text(FITTING.replace("pass", fit))
    small.config["models"] = {"m": {"backend": "python", "class": "mine.py:Fitting"}}
    run = small.run(SCORES, fails=True)
    assert message in run.output and not run.made


def test_a_class_in_a_package(small):
    (small / "pkg").mkdir()
    for name, code in {
        "__init__": "",
        "base": FITTING,
        "model": "from .base import Fitting",
    }.items():
        (small / f"pkg/{name}.py").write_text(code)
    small.config["models"] = {"m": {"backend": "python", "class": "pkg.model:Fitting"}}
    assert small.run(SCORES).work() == (2, 4, 4)


@pytest.mark.parametrize(
    ("command", "watched"),
    [
        ("python -m pkg", ["pkg/__init__.py", "pkg/__main__.py", "pkg/util.py"]),
        ("cd sub && python 'a b.py' >> calls.log", ["sub/a b.py"]),
        ("bin/predict data.csv", ["bin/predict", "inner.py", "run.sh"]),
    ],
)
def test_the_scripts_behind_a_command_are_watched(here, command, watched):
    files = {"pkg/__main__.py": "from . import util", "bin/predict": "#!/bin/sh\nbash run.sh"}
    files |= {"run.sh": "python inner.py"}
    for name in (*files, "pkg/__init__.py", "pkg/util.py", "sub/a b.py", "inner.py", "calls.log"):
        (here / name).parent.mkdir(exist_ok=True)
        (here / name).write_text(files.get(name, ""))
        (here / name).chmod(0o755)
    model = build_backend({"backend": "command", "predict": command + " {predictions}"})
    assert model.own_files() == watched


def test_a_changed_predict_command_refits_nothing(small):
    model = {"backend": "command", "fit": "cd / && touch {model}/weights", "predict": ALWAYS_LEFT}
    small.config["models"] = {"m": model}
    assert small.run(SCORES).work() == (2, 4, 4)
    model["predict"] += " # changed"
    assert small.run(SCORES).work() == (0, 4, 4)


def test_an_estimator_sees_the_labels_and_the_seed(small):
    (small / "nested.py").write_text(NESTED)
    small.config["models"] = {
        name: {"backend": "sklearn", "estimator": "nested.make"} for name in "ab"
    }
    small.config["models"]["weighted"] = SVM | {"params": {"class_weight": {"left": 1e-6}}}
    small.run(SCORES)
    assert small.predictions("a").equals(small.predictions("b"))
    assert set(small.predictions("weighted").prediction) == {"right"}
    small.config["models"]["weighted"]["params"] = {"class_weight": {"Left": 2}}
    assert "not in class_weight" in small.run(SCORES, fails=True).output


def test_a_class_is_pretrained_once_for_each_cutoff(small):
    (small / "years.py").write_text(PRETRAINED)
    small.config["seeds"] = [0, 5]
    small.config["tasks"]["t"]["type"] = "summarization"
    small.config["models"] = {
        "m": {"backend": "python", "class": "years.Years", "pretrain": {"cutoffs": [2015, 2017]}}
    }
    assert small.run(SCORES).jobs["pretrain"] == 2
    cell = small / "results/cells/t/m/pretrain=2017/train=2016/seed=5/eval=2015/predictions.parquet"
    assert set(read_parquet(cell)["prediction"].to_pylist()) == {"2017 2016 5"}


def test_commands_get_quoted_checkpoints_and_no_test_targets(small):
    odd = "it's $(touch ran) {test}"
    predict = 'cp "{test}" seen.jsonl; printf %s {checkpoint} > got-{pretrain_period}; '
    predict += ALWAYS_LEFT
    small.config["models"] = {
        "m": {"backend": "command", "predict": predict, "checkpoints": {2013: odd, 2016: "b"}}
    }
    assert small.run(SCORES, cores=1).work() == (0, 4, 4)
    assert (small / "got-2013").read_text() == odd and not (small / "ran").exists()
    assert list(json.loads((small / "seen.jsonl").read_text().splitlines()[0])) == ["id", "text"]


def test_prediction_files_are_matched_by_id(small):
    small.config["models"] = {}
    small.run("results/partitions/t/manifest.json")

    def write(train, evaluation, right):
        test = read_parquet(small / f"results/partitions/t/{evaluation}/test.parquet").to_pylist()
        rows = [
            {"ID": row["id"], "prediction": row["target"] if i < right else "?"}
            for i, row in enumerate(test)
        ]
        write_csv(small / f"made/{train}_{evaluation}.csv", rows[::-1])

    for cell in [(2015, 2015, 20), (2015, 2016, 10), (2016, 2015, 5)]:
        write(*cell)
    small.config["models"] = {"m": {"backend": "predictions", "files": "made/{train}_{eval}.csv"}}
    assert "There is no file made/2016_2016.csv" in small.run(SCORES, "-k", fails=True).output
    write(2016, 2016, 15)
    assert small.run(SCORES).work() == (0, 1, 1)
    assert list(small.accuracy("m")) == [1, 0.5, 0.25, 0.75]
    write(2015, 2015, 2)
    assert small.run(SCORES).work() == (0, 1, 1) and small.accuracy("m").iloc[0] == 0.1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: rows[1:], "predictions are missing for the ids"),
        (lambda rows: [*rows, {"id": "x", "prediction": "a"}], "row 22: the id 'x' is extra"),
        (lambda rows: [*rows, rows[0]], "row 22: the id .* is repeated"),
    ],
)
def test_missing_extra_and_repeated_ids_are_errors(here, change, message):
    write_csv(here / "data.csv", drifting_rows())
    test = split(test_size=20).test("2015")
    write_csv(here / "p.csv", change([{"id": i, "prediction": "a"} for i in rows_of(test).id]))
    with pytest.raises(StudyError, match=message):
        read_predictions("p.csv", "utf-8", test, [test])
