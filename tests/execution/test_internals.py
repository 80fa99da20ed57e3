"""What we use of Snakemake beyond its documented interface still does what we need.

If this fails after an upgrade of Snakemake, mend execution/internals.py or execution/markers.py.
"""

import json
import subprocess
import sys

import pytest

SNAKEFILE = """
import json, os
from temporal_degradation.execution.internals import Invocation, shell_of
from temporal_degradation.execution.markers import Markers

called, markers, seen = Invocation(workflow), Markers(), {}
called.limit_resources({"ours": 1})

def ask(wildcards):
    names = ("is_main", "is_on_a_node", "is_dry_run", "uses_conda", "config_changes", "cores")
    later = ("may_use_cluster", "has_executor", "runs_locally", "only_touches", "skips_jobs")
    seen.update({name: getattr(called, name) for name in (*names, *later)})
    seen["config_files"] = list(map(os.path.basename, called.config_files))
    json.dump(seen, open("seen.json", "w"))
    if called.has_executor:
        called.run_jobs_in_threads()
    is_due = wildcards.n in os.environ.get("DUE", "")
    return (markers.due if is_due else markers.not_due)([f"{wildcards.n}.out"], [])

def defaults(wildcards, **job):
    seen["defaults"] = called.default_resources(["mem_mb", "disk_mb"], wildcards, **job)
    return 1

rule all:
    input: "1.out", "2.out"

rule job:
    input: ask
    output: "{n}.out"
    resources: ours=defaults
    run:
        shell_of(locals())(f"mkdir alone; sleep 0.2; rmdir alone; echo {wildcards.n} >> ran")
        json.dump(seen | {"pid": os.getpid()}, open(output[0], "w"))

onstart:
    called.select_jobs_quickly()
    workflow.scheduler._job_selector = None  # to fail, should Snakemake's own still be asked
    open("pid", "w").write(str(os.getpid()))
"""


@pytest.fixture
def snakemake(here):
    (here / "Snakefile").write_text(SNAKEFILE)
    (here / "other.yaml").write_text("a: 1")

    def run(*options):
        done = subprocess.run(
            [sys.executable, "-m", "snakemake", "-c2", *options], capture_output=True, text=True
        )
        assert not done.returncode, f"Snakemake's internals have changed:\n{done.stderr}"
        return json.loads((here / "seen.json").read_text())

    return run


def test_jobs_run_as_we_arrange_and_only_when_marked(snakemake, here, monkeypatch):
    snakemake("--default-resources", "mem_mb=7", "--configfile", "other.yaml", "--config", "key=2")
    assert json.loads((here / "1.out").read_text()) == {
        "is_main": True,
        "is_on_a_node": False,
        "is_dry_run": False,
        "uses_conda": False,
        "config_files": ["other.yaml"],
        "config_changes": {"key": 2},
        "cores": 2,
        "may_use_cluster": False,
        "has_executor": True,
        "runs_locally": True,
        "only_touches": False,
        "skips_jobs": False,
        "defaults": {"mem_mb": 7},
        "pid": int((here / "pid").read_text()),
    }
    monkeypatch.setenv("DUE", "2")
    snakemake("--rerun-triggers", "params")
    assert sorted((here / "ran").read_text().split()) == ["1", "2", "2"]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--dry-run", "--jobs", "3"], {"is_dry_run": True, "may_use_cluster": True}),
        (["--dag", "--until", "job"], {"has_executor": False, "skips_jobs": True}),
        (["--touch", "--no-hooks"], {"only_touches": True}),
    ],
)
def test_the_kind_of_call_can_be_told(snakemake, options, expected):
    assert snakemake(*options).items() >= expected.items()
