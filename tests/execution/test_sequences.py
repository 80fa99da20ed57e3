"""Random histories of a study end as a fresh run would, or in a clear refusal.

TDEVAL_SEQUENCES=40 tries more of them.
"""

import os
import random
import shutil
import signal
import subprocess
import time

import pytest

from support import BAYES, SVM, Study, drifting_rows, write_csv

SEQUENCES, ROUNDS = int(os.environ.get("TDEVAL_SEQUENCES", 2)), 3
TABLES = [f"results/{name}.csv" for name in ("scores", "degradation", "audit", "versions")]
CELL = "results/cells/t/class/pretrain=none/train=2015/seed=0/eval=2016/score.json"
OWN_CODE = """
import sys
sys.path.append("lib")
import helper

class Estimator:
    def fit(self, X, y):
        self.skip = int(open("number.txt").read())

    def predict(self, X):
        return helper.answers(X.shape[0], self.skip)

class Model:
    def fit(self, texts, targets):
        self.skip = int(open("number.txt").read()) + targets.count("left")

    def predict(self, texts):
        return helper.answers(len(texts), self.skip)
"""
HELPER = "def answers(n, skip): return [('left', 'right')[(i + skip) % {} > 0] for i in range(n)]"
TABLE = "task,model,train_period,eval_period,metric,score\nx,y,2015,2015,m,1\nx,y,2013,2015,m,{}\n"
OPTIONS = [
    ["--drop-metadata"],
    ["--rerun-triggers", "mtime"],
    ["--rerun-triggers", "params", "code", "input"],
    ["--persistence-backend", "db"],
    ["--ignore-incomplete"],
    ["--keep-incomplete"],
    ["--no-hooks"],
    ["--nolock"],
    ["--notemp"],
    ["--keep-going"],
    ["--forcerun", "fit"],
    ["--omit-from", "analyse"],
    ["--until", "predict"],
    ["--allowed-rules", "gather", "summary_table", "resolve_study"],
    ["--touch"],
    ["--dry-run"],
]
REFUSALS = ("--touch would pass", "without options that skip jobs", "forcing nothing")


def begin(study):
    study.config["tasks"]["t"] |= {"source": "data", "train_size": 30, "test_size": 10}
    study.config["score_tables"] = {"theirs": {"source": "table.csv"}}
    study.config["models"] |= {
        "estimator": {"backend": "sklearn", "estimator": "own.Estimator"},
        "class": {"backend": "python", "class": "own.py:Model"},
    }
    write_csv(study / "data/first.csv", drifting_rows([2015, 2016]))
    (study / "lib").mkdir()
    files = {"own.py": OWN_CODE, "lib/helper.py": HELPER.format(2), "number.txt": "0"}
    for name, text in (files | {"table.csv": TABLE.format(0.5)}).items():
        (study / name).write_text(text)


def edit_config(study, draw):
    models, task = study.config["models"], study.config["tasks"]["t"]
    section, key, values = draw.choice(
        [
            (models, "svm", [SVM | {"params": {"C": c}} for c in (0.0001, 10)] + [BAYES]),
            (models, "lsa", [{"backend": "lsa", "pretrain": {"cutoffs": c}} for c in (2015, 2016)]),
            (models["class"], "discard_weights", [True, False]),
            (study.config["tasks"], "u", [task | {"test_size": n} for n in (5, 8)]),
            (task, "shuffled_control", [True, False]),
            (task, "test_size", [10, 15]),
            (task, "train_size", [30, 41]),
            (study.config, "seeds", [[0], [0, 1]]),
        ]
    )
    section[key] = draw.choice([value for value in values if value != section.get(key)])
    return key, section[key]


def edit_file(study, draw):
    """The timestamp stays, as after `cp -p`."""
    name = draw.choice(
        ["data/first.csv", "data/more.csv", "lib/helper.py", "number.txt", "table.csv"]
    )
    path, number = study / name, draw.randrange(2, 7)
    before = path.exists() and path.stat()
    if name == "data/more.csv" and before:
        path.unlink()
    elif name.startswith("data"):
        write_csv(path, drifting_rows([2015, 2016] if before else [2017], drift=number))
    else:
        text = {"lib/helper.py": HELPER, "table.csv": TABLE}.get(name, "{}")
        path.write_text(text.format(number))
    if before and path.exists():
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    return name, number


def delete(study, draw):
    """Depth first, or it would nearly always be a cell's file."""
    path = study / draw.choice(["results"] * 5 + [".snakemake"])
    while path.is_dir() and (inside := sorted(path.iterdir())):
        path = draw.choice([p for p in inside if p.name != "logs"] or inside)
        if draw.random() < 0.2:
            break
    shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
    return path.relative_to(study.folder)


def copy(study, draw):
    study.folder = study.copy(study.folder.with_name(f"copy {draw.random()}")).folder


def kill(study, draw):
    edit_file(study, draw)
    how, jobs = draw.choice([signal.SIGKILL, signal.SIGINT]), draw.randrange(1, 12)
    logs = set(study.folder.glob(".snakemake/log/*"))

    def finished():
        new = set(study.folder.glob(".snakemake/log/*")) - logs
        return sum(log.read_text().count("Finished jobid") for log in new)

    with subprocess.Popen(
        study.command(*TABLES),
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as run:
        while run.poll() is None and finished() < jobs:
            time.sleep(0.01)
        if run.poll() is None:
            os.killpg(run.pid, how)
    if how == signal.SIGKILL:
        study.run("--unlock")
    return how, jobs


def results(study, patterns):
    paths = (path for pattern in patterns for path in study.folder.glob(pattern))
    return {str(path.relative_to(study.folder)): path.read_bytes() for path in paths}


def fresh(study, folder):
    twin = Study(folder)
    twin.config = study.config
    leaving_out = shutil.ignore_patterns("results", ".snakemake", "__pycache__")
    shutil.copytree(study.folder, folder, ignore=leaving_out, dirs_exist_ok=True)
    twin.run(*TABLES)
    return results(twin, [*TABLES, "results/cells/**/score.json", "results/cells/**/*.parquet"])


@pytest.mark.parametrize("seed", range(SEQUENCES))
def test_a_random_history_ends_like_a_fresh_run(study, tmp_path, seed):
    draw = random.Random(seed)
    begin(study)
    study.run(*TABLES)
    for number in range(ROUNDS):
        for event in draw.choices(
            [edit_config, edit_file, delete, copy, kill], [3, 3, 4, 1, 1], k=3
        ):
            print(event.__name__, event(study, draw))
        is_last, expected = number == ROUNDS - 1, fresh(study, tmp_path / f"fresh {number}")
        targets = TABLES if is_last else draw.choice([TABLES, TABLES[:1], [CELL]])
        options = [] if is_last else [word for o in draw.sample(OPTIONS, 2) for word in o]
        print(*targets, *options)
        run = subprocess.run(study.command(*targets, *options), capture_output=True, text=True)
        assert not run.returncode or any(map(run.stderr.__contains__, REFUSALS)), run.stderr
        if not {"--touch", "--dry-run"} & set(options):
            # Whatever the run did, a table that is in place is right.
            assert results(study, TABLES).items() <= expected.items()
        if not run.returncode and not {
            "--dry-run",
            "--omit-from",
            "--until",
            "--allowed-rules",
        } & set(options):
            assert results(study, targets) == {target: expected[target] for target in targets}
    assert not run.returncode and results(study, expected) == expected
    assert not study.run(*TABLES).jobs
