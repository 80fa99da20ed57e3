"""What isolated jobs are given, on one machine and on a cluster."""

import pytest

from support import ALWAYS_LEFT, NOTE_GPUS, SCORES, pretend_gpus
from temporal_degradation.execution.allocation import on_a_cluster
from temporal_degradation.models.registry import build_backend

# Fails if another job holds the same GPU.
HOLD_GPU = """
mkdir gpu-$CUDA_VISIBLE_DEVICES
echo $CUDA_VISIBLE_DEVICES $OMP_NUM_THREADS {threads} >> seen
sleep 0.5
rmdir gpu-$CUDA_VISIBLE_DEVICES
"""
DIVIDED = """GPU 0: NVIDIA A100-SXM4-40GB (UUID: GPU-5d5b)
  MIG 3g.20gb     Device  0: (UUID: MIG-c6d4)
  MIG 3g.20gb     Device  1: (UUID: MIG-cba6)
GPU 1: NVIDIA A100-SXM4-40GB (UUID: GPU-77f1)"""
NOTING_ESTIMATOR = """
import os
from sklearn.svm import LinearSVC

class Noting(LinearSVC):
    def fit(self, X, y):
        with open("seen", "a") as file:
            print(os.environ.get("CUDA_VISIBLE_DEVICES", "all"), file=file)
        return super().fit(X, y)
"""


@pytest.fixture(autouse=True)
def no_real_gpu(monkeypatch):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)


@pytest.mark.parametrize("gpus", ["5", "2,7"])
def test_no_two_jobs_share_a_gpu(study, gpus):
    model = {"backend": "command", "predict": HOLD_GPU + ALWAYS_LEFT, "resources": {"gpus": 1}}
    study.config["models"] = {"a": model, "b": model}
    study.run(SCORES, cores=8, env={"CUDA_VISIBLE_DEVICES": gpus})
    assert set((study / "seen").read_text().splitlines()) == {
        f"{gpu} 1 1" for gpu in gpus.split(",")
    }


def test_each_slice_of_a_divided_gpu_counts(study, tmp_path):
    study.config["models"] = {
        "m": {"backend": "command", "predict": NOTE_GPUS, "resources": {"gpus": 1}}
    }
    study.run(SCORES, env=pretend_gpus(tmp_path, DIVIDED))
    assert set((study / "seen").read_text().split()) == {"MIG-c6d4", "MIG-cba6", "GPU-77f1"}


@pytest.mark.parametrize(
    ("model", "seen"),
    [
        ({"backend": "command", "predict": NOTE_GPUS}, ""),
        ({"backend": "sklearn", "estimator": "noting.Noting"}, ""),
        ({"backend": "sklearn", "estimator": "noting.Noting", "resources": {"gpus": 1}}, "0"),
    ],
)
def test_a_job_sees_no_gpu_but_those_leased_to_it(study, tmp_path, model, seen):
    (study / "noting.py").write_text(NOTING_ESTIMATOR)
    study.config["models"] = {"m": model}
    run = study.run(SCORES, env=pretend_gpus(tmp_path))
    assert (study / "seen").read_text().splitlines() == [seen] * 3
    assert ("The model m sees no GPU" in run.output) == (model["backend"] == "command")


@pytest.mark.parametrize("none", ["", "-1", "NoDevFiles"])
def test_a_gpu_that_is_asked_for_and_missing_is_mentioned(study, none):
    study.config["models"] = {
        "m": {"backend": "command", "predict": NOTE_GPUS, "resources": {"gpus": 1}}
    }
    run = study.run(SCORES, env={"CUDA_VISIBLE_DEVICES": none})
    assert "asks for a GPU, but runs on the CPU" in run.output
    assert not (study / "seen").read_text().strip()


def test_an_allocation_adds_up_to_the_runtime_and_memory_grows():
    model = build_backend(
        {"backend": "sklearn", "resources": {"runtime": 120, "mem_mb": 1000, "gpus": 2}}
    )
    fit, predict, score = (
        on_a_cluster(model, stage, 3, cells=7, defaults={}) for stage in ("fit", "predict", "score")
    )
    assert fit["runtime"] + 7 * (predict["runtime"] + score["runtime"]) == 120
    assert (fit["mem_mb"], fit["gpu"], score["gpu"]) == (3000, 2, None)
