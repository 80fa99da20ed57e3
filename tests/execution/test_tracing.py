"""What a user's code opens and imports is found in one way, for every back end."""

import os
import sys
import time
from functools import partial

import pandas as pd
import pytest

from support import SCORES, install_library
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
        time.sleep(0.02)  # timestamps have a grain of some milliseconds
        return pool.run(partial(trace, partial(exec, code, {})), os.devnull).value

    for name in ("a.txt", "b.txt", "folder/c.txt", ".env", "results/x"):
        (here / name).parent.mkdir(exist_ok=True)
        (here / name).write_text(name)
    return run


@pytest.mark.parametrize(
    ("code", "opened"),
    [
        ("open('a.txt'); open('b.txt', 'r+')", {"a.txt", "b.txt"}),
        ("import glob; glob.glob('folder/*'); glob.glob('a*')", {"folder", "folder/*", "a*"}),
        ("import pathlib; list(pathlib.Path().glob('b*'))", {"b*"}),
        ("import glob; open('log1', 'w'); glob.glob('log*')", set()),
        ("import os, shutil; os.makedirs('results/y/folder'); shutil.rmtree('results/y')", set()),
        ("import os; os.mkdir('__pycache__'); open('__pycache__/f.nbi', 'w')", set()),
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


def test_a_file_that_another_program_edits_after_it_was_read_is_told_apart(traced):
    assert traced("import os; open('a.txt'); os.system('echo >> a.txt')").edited == ["a.txt"]


def test_a_script_that_sets_pythonpath_anew_is_still_traced(traced, here):
    (here / "run.sh").write_text("""export PYTHONPATH=.; python3 -c 'open("a.txt")'""")
    assert "a.txt" in traced("import subprocess; subprocess.run(['bash', 'run.sh'])").opened


def test_a_path_that_the_code_spells_out_stays_when_the_study_moves(traced, here):
    (here / "mine.py").write_text(f"open({str(here / 'a.txt')!r})")
    assert traced("import mine").opened.keys() == {"mine.py", str(here / "a.txt")}


def test_an_editable_install_counts_by_its_files(traced, here):
    (here / "src/cues.egg-info").mkdir(parents=True)
    (here / "src/cues.egg-info/PKG-INFO").write_text("Name: cues\nVersion: 1\n")
    (here / "src/cues.py").touch()
    (here / "mine.py").write_text("import cues")
    assert "src/cues.py" in traced("import sys; sys.path.append('src'); import mine").opened


def test_joblibs_workers_report_to_each_job(traced):
    code = (
        "import joblib as j, pathlib as p; j.Parallel(2)([j.delayed(p.Path('a.txt').read_text)()])"
    )
    assert [list(traced(code).opened) for _ in range(2)] == [["a.txt"]] * 2


CACHING = """
import json, os, sys
if not os.path.exists("cache.txt") or os.path.getmtime("cache.txt") < os.path.getmtime("cue.txt"):
    open("cache.txt", "w").write(open("cue.txt").read())
calls = int(open("calls.txt").read())
if len(sys.argv) > 1:
    open("calls.txt", "w").write(str(calls + 1))
    for row in map(json.loads, open(sys.argv[1])):
        print(json.dumps({"id": row["id"], "prediction": open("cache.txt").read()}))
"""


def test_a_cache_or_counter_is_no_input_but_what_fills_the_cache_is(study):
    for name, text in {"mine.py": CACHING, "calls.txt": "0"}.items():
        (study / name).write_text(text)
    script = f"PYTHONPATH=. {sys.executable} mine.py"
    model = {"backend": "command", "fit": script, "predict": script + " {test} > {predictions}"}
    study.config["tasks"]["t"]["periods"], study.config["models"] = [2015, 2016], {"m": model}
    for answer in ("left", "right"):
        (study / "cue.txt").write_text(answer)
        study.run(SCORES, cores=1)
        cells = study.folder.glob("results/cells/**/predictions.parquet")
        assert [set(pd.read_parquet(cell).prediction) for cell in cells] == [{answer}] * 4
    assert not study.run(SCORES).jobs


def test_a_library_counts_by_its_version_and_not_by_its_files(traced, here):
    install_library(here / "site", "cues", "1.0", distribution="Cue-Words")
    (here / "mine.py").write_text("import json, cues, yaml")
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
