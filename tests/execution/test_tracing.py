"""What a user's code opens and imports is found in one way, for every back end."""

import os
import sys
import time
from functools import partial

import pandas as pd
import pytest

from support import SCORES, install_library
from temporal_degradation.execution.calls import JobError
from temporal_degradation.execution.pool import Pool
from temporal_degradation.execution.tracing import trace

MODELS = """
import json, sys
sys.path.append("src")
from sklearn.base import BaseEstimator
hidden = __import__("hid" + "den")

def answer():
    with open("calls.log", "a") as log:
        log.write("called")
    return hidden.START + open("../ending.txt").read()

class Model(BaseEstimator):
    def fit(self, X, y):
        return self

    def predict(self, X):
        return [answer()] * (len(X) if isinstance(X, list) else X.shape[0])

if __name__ == "__main__":
    for row in map(json.loads, open(sys.argv[1])):
        print(json.dumps({"id": row["id"], "prediction": answer()}))
"""


def test_a_file_or_import_that_only_running_shows_reruns_every_back_end(study):
    study.config["tasks"]["t"]["periods"] = [2015]
    study.config["models"] |= {
        "estimator": {"backend": "sklearn", "estimator": "mine.Model"},
        "twin": {"backend": "sklearn", "estimator": "mine.Model"},
        "class": {"backend": "python", "class": "mine.py:Model"},
        "command": {
            "backend": "command",
            "predict": f"{sys.executable} mine.py {{test}} > {{predictions}}",
        },
    }
    own = study.config["models"].keys() - {"svm"}
    (study / "src").mkdir()
    (study / "mine.py").write_text(MODELS)
    for start, ending, answer in [
        ("", "left", "left"),
        ("", "right", "right"),
        ("x", "right", None),
    ]:
        (study / "src/hidden.py").write_text(f"START = {start!r}")
        (study / "../ending.txt").write_text(ending)
        if answer:
            assert study.run(SCORES, cores=1).models() - {"svm"} == own
            cells = study.folder.glob("results/cells/t/[!s]*/**/predictions.parquet")
            assert [set(pd.read_parquet(cell).prediction) for cell in cells] == [{answer}] * 4
    status = study.status()
    assert status.count("the file src/hidden.py changed") == 4 and "calls.log" not in status


@pytest.fixture
def traced(here):
    """Runs Python code as a job in a warm worker."""
    pool = Pool(1)

    def run(code):
        return pool.run(partial(trace, partial(exec, code, {})), os.devnull).value

    for name in ("a.txt", "b.txt", "folder/c.txt", ".env", "results/x"):
        (here / name).parent.mkdir(exist_ok=True)
        (here / name).write_text(name)
    time.sleep(0.02)  # timestamps have a grain of some milliseconds
    return run


@pytest.mark.parametrize(
    ("code", "opened"),
    [
        ("open('a.txt'); open('b.txt', 'r+')", {"a.txt", "b.txt"}),
        ("import glob; glob.glob('folder/*'); glob.glob('*')", {"folder"}),
        ("import sqlite3; sqlite3.connect('file:a.txt?mode=ro', uri=True)", {"a.txt"}),
        ("open('.env'); open('results/x'); open('/proc/cpuinfo'); import decimal", set()),
        ("open('a.txt').read(); open('a.txt', 'w').write('mine')", set()),
        ("import os; os.system('echo > made'); open('made')", set()),
        ("import os; open('made', 'w+'); os.remove('made')", set()),
        ("try: open('optional')\nexcept OSError: pass", {"optional"}),
        (
            f"import os; os.system('cd folder; {sys.executable} -c \"open(\\'c.txt\\')\"')",
            {"folder/c.txt"},
        ),
    ],
)
def test_inputs_count_and_what_the_job_writes_does_not(traced, code, opened):
    assert traced(code).opened.keys() == opened


def test_a_file_that_another_program_edits_after_it_was_read_fails_the_job(traced):
    with pytest.raises(JobError, match=r"a\.txt was changed during the run"):
        traced("import os; open('a.txt'); os.system('echo >> a.txt')")


def test_a_library_counts_by_its_version_and_not_by_its_files(traced, here):
    install_library(here / "site", "cues", "1.0", distribution="Cue-Words")
    (here / "mine.py").write_text("import json, cues, yaml")
    time.sleep(0.02)
    found = traced("import sys; sys.path.append('site'); import mine")
    assert found.opened.keys() == {"mine.py"} and found.imported.keys() == {"Cue-Words", "PyYAML"}
    assert found.imported["Cue-Words"] == ["1.0", str(here / "site")]


def test_a_commands_own_sitecustomize_still_runs(here, monkeypatch):
    (here / "site").mkdir()
    (here / "site/sitecustomize.py").write_text("open('ran', 'w')")
    monkeypatch.setenv("PYTHONPATH", str(here / "site"))
    pool = Pool(1)
    pool.run(int, os.devnull)
    (here / "ran").unlink()
    pool.run(partial(trace, partial(os.system, f"{sys.executable} -c pass")), os.devnull)
    assert (here / "ran").exists()
