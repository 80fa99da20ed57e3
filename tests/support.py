"""Studies for the tests: generated data, and the real workflow run on it."""

import csv
import json
import os
import random
import re
import shutil
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import ThreadingHTTPServer
from pathlib import Path

import pandas as pd
import pytest
import yaml

ROOT = Path(__file__).resolve().parents[1]
SVM = {"backend": "sklearn", "estimator": "sklearn.svm.LinearSVC"}
BAYES = {"backend": "sklearn", "estimator": "sklearn.naive_bayes.MultinomialNB"}
TASK = {"type": "classification", "source": "data.csv", "train_size": 60, "test_size": 20}
SCORES = "results/scores.csv"
ALWAYS_LEFT = """sed 's/"text".*/"prediction": "left"}/' {test} > {predictions}"""
NOTE_GPUS = 'echo "${CUDA_VISIBLE_DEVICES-all}" >> seen; ' + ALWAYS_LEFT

# Tests that install packages or start daemons.
full_suite = pytest.mark.skipif(
    not os.environ.get("TDEVAL_FULL_TESTS"), reason="set TDEVAL_FULL_TESTS=1, as .ci/run does"
)


def drifting_rows(years=(2015, 2016, 2017), count=200, drift=3):
    """Each label has 10 cue words, of which `drift` are replaced every year."""
    rows = []
    for year in years:
        draw = random.Random(year)
        for number in range(count):
            label = ("left", "right")[number % 2]
            cues = [f"{label[0]}cue{drift * (year - 2000) + draw.randrange(10)}" for _ in range(2)]
            filler = [f"word{draw.randrange(50)}" for _ in range(6)]
            date = f"{year}-{draw.randint(1, 12):02}-{draw.randint(1, 28):02}"
            text = f"Item {year}x{number} {' '.join(cues)}. Then {' '.join(filler)}."
            rows.append({"text": text, "label": label, "date": date, "summary": " ".join(cues)})
    return rows


def write_csv(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(path, "w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def write_jsonl(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


def copy_checkout(target):
    """A checkout whose code a test may edit."""
    for name in ("scripts", "rules", "profiles", "envs", "resources"):
        shutil.copytree(ROOT / name, target / name)
    for name in ("Snakefile", "config.yaml", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, target)
    return target


@dataclass
class Run:
    output: str
    jobs: Counter  # finished, by rule
    made: set  # the fits, predictions and scores that were written

    def work(self):
        return tuple(self.jobs[rule] for rule in ("fit", "predict", "score"))

    def models(self):
        return {path.parts[3] for path in self.made}


class Study:
    def __init__(self, folder, checkout=ROOT):
        self.folder, self.checkout = folder, checkout
        self.config = {"tasks": {"t": dict(TASK)}, "models": {"svm": dict(SVM)}}
        write_csv(folder / "data.csv", drifting_rows())

    def __truediv__(self, name):
        return self.folder / name

    def copy(self, folder):
        """As `cp -r` would: every file gets a new timestamp, in no useful order."""
        twin = Study(folder, self.checkout)
        twin.config = json.loads(json.dumps(self.config))
        shutil.copytree(
            self.folder, folder, symlinks=True, copy_function=shutil.copy, dirs_exist_ok=True
        )
        return twin

    def command(self, *options, cores=2):
        (self / "config.yaml").write_text(yaml.safe_dump(self.config))
        place = ["--snakefile", self.checkout / "Snakefile", "--directory", self.folder]
        sizing = ["--cores", str(cores)] if cores else []
        return [sys.executable, "-m", "snakemake", *sizing, *place, *options]

    def stamps(self):
        names = ("record.json", "predictions.parquet", "score.json")
        files = (path for name in names for path in self.folder.glob(f"results/**/{name}"))
        return {path.relative_to(self.folder): path.stat().st_mtime_ns for path in files}

    def run(self, *options, cores=2, fails=False, env=None, prefix=()):
        before, old_logs = self.stamps(), set(self.folder.glob(".snakemake/log/*"))
        done = subprocess.run(
            [*prefix, *self.command(*options, cores=cores)],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            env=os.environ | (env or {}),
            timeout=900,
        )
        assert bool(done.returncode) == fails, done.stdout
        logs = "".join(p.read_text() for p in set(self.folder.glob(".snakemake/log/*")) - old_logs)
        jobs = Counter(re.findall(r"Finished jobid: \d+ \(Rule: (\w+)\)", logs))
        made = {path for path, stamp in self.stamps().items() if before.get(path) != stamp}
        return Run(done.stdout, jobs, made)

    def status(self, env=None):
        self.command()
        code = "from temporal_degradation.cli import main; main()"
        env = os.environ | (env or {})
        env["PYTHONPATH"] = f"{self.checkout / 'scripts'}:{env.get('PYTHONPATH', '')}"
        command = [sys.executable, "-c", code, "status", self.folder]
        return subprocess.check_output(command, text=True, env=env)

    def edit_code(self, name, old="\n\n\n", new="\nEDITED = 1\n"):
        """In the study's own checkout. By default, the edit changes no result."""
        path = self.checkout / "scripts/temporal_degradation" / name
        assert self.checkout != ROOT and old in path.read_text()
        path.write_text(path.read_text().replace(old, new, 1))

    def table(self, name):
        periods = dict.fromkeys(("pretrain_period", "train_period", "eval_period", "period"), str)
        return pd.read_csv(self / f"results/{name}.csv", dtype=periods)

    def accuracy(self, model):
        rows = self.table("scores").query(f"model == '{model}' and metric == 'accuracy'")
        return rows.fillna("").set_index(["train_period", "eval_period"]).score

    def predictions(self, model, train="2015", evaluation="2015", task="t", pretrain="none"):
        cell = f"{task}/{model}/pretrain={pretrain}/train={train}/seed=0/eval={evaluation}"
        return pd.read_parquet(self / f"results/cells/{cell}/predictions.parquet")


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def install_library(folder, package, version, distribution=None):
    """As pip would, but for the version alone. Returns the environment in which Python finds it."""
    distribution = distribution or package
    shutil.rmtree(folder, ignore_errors=True)
    about = folder / f"{distribution.replace('-', '_')}-{version}.dist-info"
    about.mkdir(parents=True)
    (about / "METADATA").write_text(f"Name: {distribution}\nVersion: {version}\n")
    (about / "RECORD").write_text(f"{package}.py,,\n")
    (folder / f"{package}.py").write_text(f"VERSION = {version!r}")
    return {"PYTHONPATH": str(folder)}


def put_on_path(folder, name, script):
    """Returns the environment in which `name` is this shell script."""
    path = folder / "bin" / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/bash\n{script}\n")
    path.chmod(0o755)
    return {"PATH": f"{path.parent}:{os.environ['PATH']}"}


def pretend_gpus(folder, listing="GPU 0: NVIDIA A100 (UUID: GPU-a)"):
    return put_on_path(folder, "nvidia-smi", f"echo '{listing}'")


@contextmanager
def serving(handler):
    """An HTTP server on loopback, whose `url` a study can be given."""
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
