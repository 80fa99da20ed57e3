"""The profiles, on a real one-node SLURM."""

import pytest

from support import BAYES, NOTE_GPUS, ROOT, SCORES, full_suite, pretend_gpus, put_on_path

pytestmark = full_suite
QUICK = ("--seconds-between-status-checks", "1", "--latency-wait", "5")
SLURM = (
    "--profile",
    ROOT / "profiles/slurm",
    "--slurm-init-seconds-before-status-checks",
    "1",
    *QUICK,
)
GENERIC = ("--profile", ROOT / "profiles/cluster", *QUICK)
FAILS_ONCE = """
import os

class Flaky:
    def fit(self, texts, targets):
        with open("fits", "a") as file:
            print(os.environ["SLURM_JOB_ID"], os.environ["OMP_NUM_THREADS"], file=file)
        os.rename("fail", "failed") if os.path.exists("fail") else setattr(self, "answer", "left")
        self.answer

    def predict(self, texts):
        return [self.answer] * len(texts)
"""


def on_slurm(study, *options):
    """Returns the run, and each allocation's state, processors, memory, time and partition."""
    script = '"$@"; status=$?; squeue -h -t all -o "%T %C %m %l %P" > "$0"; exit $status'
    prefix = [ROOT / ".ci/with-slurm.sh", "bash", "-c", script, study / "queue"]
    run = study.run(*options, cores=None, prefix=prefix)
    return run, sorted((study / "queue").read_text().splitlines())


def test_a_study_on_slurm(study, tmp_path):
    local = study.copy(tmp_path / "local")
    local.run()
    run, queue = on_slurm(study, *SLURM)
    assert run.work() == (3, 9, 9)
    assert queue == ["COMPLETED 1 4000M 30:00 main"] * 3 + ["COMPLETED 1 4000M 4:00:00 main"]
    for table in ("scores", "degradation"):
        assert study.table(table).equals(local.table(table))

    (study / "flaky.py").write_text(FAILS_ONCE)
    (study / "fail").touch()
    study.config["models"]["svm"]["resources"] = {"mem_mb": 900}
    resources = {"threads": 2, "mem_mb": 1000, "runtime": 20, "partition": "main"}
    study.config["models"]["flaky"] = {
        "backend": "python",
        "class": "flaky.py:Flaky",
        "resources": resources,
        "discard_weights": True,
    }
    run, queue = on_slurm(study, SCORES, *SLURM)
    assert run.models() == {"flaky"} and len(study.accuracy("flaky")) == 9
    assert queue == ["COMPLETED 2 1000M 20:00 main"] * 2 + [
        "COMPLETED 2 2000M 20:00 main",
        "FAILED 2 1000M 20:00 main",
    ]
    assert {line.split()[1] for line in (study / "fits").read_text().splitlines()} == {"2"}
    assert not study.run(SCORES).jobs


def test_default_resources_count_where_a_model_sets_none(study):
    study.config["tasks"]["t"]["periods"] = [2015]
    study.config["models"]["bayes"] = BAYES | {"resources": {"partition": "main", "runtime": 90}}
    defaults = ("--default-resources", "slurm_partition=short", "runtime=50", "mem_mb=1500")
    _, queue = on_slurm(study, SCORES, *SLURM, *defaults)
    assert queue == ["COMPLETED 1 1500M 1:30:00 main"] + ["COMPLETED 1 1500M 50:00 short"] * 2


@pytest.fixture
def fake_qsub(tmp_path):
    """Notes its arguments, and runs the job script in the background."""
    note = f'echo "${{@:1:$#-1}}" >> {tmp_path}/submitted'
    return put_on_path(tmp_path, "qsub", note + '; bash "${@: -1}" &>/dev/null & echo $!')


def test_the_generic_profile(study, tmp_path, fake_qsub):
    study.config["tasks"]["t"]["periods"] = [2015, 2016]
    study.config["models"] = {"bayes": BAYES | {"resources": {"gpus": 1}}}
    run = study.run(SCORES, *GENERIC, cores=None, env=fake_qsub)
    submitted = (tmp_path / "submitted").read_text().splitlines()
    assert run.work() == (2, 4, 4) and len(submitted) == 3
    assert submitted[0].endswith("ncpus=1:mem=4000mb:ngpus=0 -l walltime=14400")
    assert submitted[1].endswith("ncpus=1:mem=4000mb:ngpus=1 -l walltime=1800")


@pytest.mark.parametrize("options", [(), ("--default-resources", "account=mine")])
def test_the_generic_profile_runs_a_model_without_resources(study, tmp_path, fake_qsub, options):
    study.config["tasks"]["t"]["periods"] = [2015]
    run = study.run(SCORES, *GENERIC, *options, cores=None, env=fake_qsub)
    submitted = (tmp_path / "submitted").read_text().splitlines()
    assert run.work() == (1, 1, 1)
    assert submitted[1].endswith("ncpus=1:mem=4000mb:ngpus=0 -l walltime=1800")


@pytest.mark.parametrize(
    ("granted", "options", "seen"),
    [
        pytest.param({}, (), "", id="none"),
        pytest.param({"CUDA_VISIBLE_DEVICES": "3"}, (), "3", id="named by the scheduler"),
        pytest.param({}, ("--default-resources", "gpu=1"), "0", id="asked for by default"),
    ],
)
def test_a_job_sees_only_the_gpus_that_the_cluster_gave_it(
    study, tmp_path, fake_qsub, monkeypatch, granted, options, seen
):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    study.config["tasks"]["t"]["periods"] = [2015]
    study.config["models"] = {"m": {"backend": "command", "predict": NOTE_GPUS}}
    env = fake_qsub | pretend_gpus(tmp_path) | granted
    study.run(SCORES, *GENERIC, *options, cores=None, env=env)
    assert (study / "seen").read_text() == f"{seen}\n"


def test_a_transformer_that_asked_for_a_gpu_and_got_none_stops(study, fake_qsub):
    pytest.importorskip("peft")
    (study / "model").mkdir()
    (study / "model/config.json").write_text("{}")
    study.config["tasks"]["t"]["periods"] = [2015]
    model = {"backend": "transformers", "checkpoint": "model", "resources": {"gpus": 1}}
    study.config["models"] = {"m": model}
    env = fake_qsub | {"CUDA_VISIBLE_DEVICES": ""}
    run = study.run(SCORES, *GENERIC, "--retries", "0", cores=None, env=env, fails=True)
    assert "the cluster gave it none" in run.output
