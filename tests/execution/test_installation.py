"""The wheel, a git URL and conda."""

import os
import re
import shutil
import subprocess
import sys
import tomllib

import pandas as pd
import pytest
import yaml

from support import ROOT, SCORES, copy_checkout, full_suite

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
PYPI_NAMES = {"pytorch": "torch", "python-xxhash": "xxhash"}
CLEAN = {
    name: value
    for name, value in os.environ.items()
    if not name.startswith(("UV_PROJECT", "VIRTUAL_ENV", "PYTHON"))
}


def call(*command, cwd):
    done = subprocess.run(command, cwd=cwd, env=CLEAN, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("name", ["command", "openai", "python", "transformers"])
def test_environments_are_in_step_with_pyproject(name):
    extra = PROJECT["optional-dependencies"].get(name, [])
    listed = yaml.safe_load((ROOT / f"envs/{name}.yaml").read_text())
    python, *packages = (
        re.sub(r"^[\w-]+", lambda m: PYPI_NAMES.get(m[0], m[0]), spec)
        for spec in listed["dependencies"]
    )
    assert (
        listed["channels"] == ["conda-forge"]
        and python.replace("=", ">=") == f"python{PROJECT['requires-python']}"
    )
    assert set(extra) <= set(packages) <= {*PROJECT["dependencies"], *extra}


def test_the_workflow_environment_installs_the_checkout():
    listed = yaml.safe_load((ROOT / "envs/workflow.yaml").read_text())["dependencies"]
    assert listed[0].replace("=", ">=") == f"python{PROJECT['requires-python']}"
    assert listed[-1] == {"pip": ["--editable .."]}


@full_suite
@pytest.mark.parametrize("way", ["wheel", "git"])
def test_an_installed_package_runs_the_default_study(tmp_path, way):
    checkout = copy_checkout(tmp_path / "checkout")
    if way == "wheel":
        call("uv", "build", "--out-dir", tmp_path, cwd=checkout)
        requirement = next(tmp_path.glob("*.whl"))
    else:
        shutil.copy(ROOT / ".gitignore", checkout)
        identity = ("-c", "user.name=test", "-c", "user.email=test@example.org")
        for step in (["init"], ["add", "."], [*identity, "commit", "-m", "All"]):
            call("git", *step, cwd=checkout)
        requirement = f"git+{checkout.as_uri()}"
    call("uv", "venv", "--python", sys.executable, "env", cwd=tmp_path)
    call("uv", "pip", "install", "--compile-bytecode", "--python", "env", requirement, cwd=tmp_path)
    shutil.rmtree(checkout)
    call("env/bin/tdeval", "init", "my study", cwd=tmp_path)
    call("env/bin/tdeval", "run", "my study", cwd=tmp_path)
    rows = pd.read_csv(tmp_path / "my study/results/degradation.csv")
    assert (
        set(rows.origin) == {"computed", "longpre2023"}
        and (tmp_path / "my study/results/report.html").exists()
    )


WHERE = """
import sys

class Where:
    def fit(self, texts, targets):
        pass

    def predict(self, texts):
        return [sys.prefix] * len(texts)
"""


@full_suite
def test_isolated_jobs_run_in_their_conda_environments(study, tmp_path):
    (study / "where.py").write_text(WHERE)
    (study / "jq.yaml").write_text("channels: [conda-forge]\ndependencies: [jq]\n")
    study.config["tasks"]["t"] |= {"type": "summarization", "periods": [2015]}
    predict = """jq -c --arg jq "$(command -v jq)" '{id, prediction: $jq}' {test} > {predictions}"""
    study.config["models"] = {
        "nearest": {"backend": "nearest"},
        "mine": {"backend": "python", "class": "where.py:Where"},
        "jq": {"backend": "command", "predict": predict, "conda": "jq.yaml"},
    }
    options = (SCORES, "--sdm", "conda", "--conda-prefix", tmp_path / "envs")
    study.run(*options)
    assert study.predictions("mine").prediction[0].startswith(str(tmp_path / "envs"))
    assert study.predictions("jq", train="none").prediction[0].startswith(str(tmp_path / "envs"))
    assert not study.run(*options).jobs
    with open(study / "jq.yaml", "a") as file:
        file.write("# edited\n")
    assert "jq on t: 1 cell, because conda environment" in study.run(*options, fails=True).output
    study.config["on_upgrade"] = "redo"
    assert study.run(*options).models() == {"jq"}
