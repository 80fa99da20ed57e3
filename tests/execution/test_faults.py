"""Real processes are killed, and the same command then finishes the job."""

import os
import shutil
import signal
import subprocess

import psutil
import pytest

from support import ALWAYS_LEFT, SCORES, SVM, Study, full_suite, wait_until

# Stalls on one training period for as long as the file `stall` exists.
STALLING = """
import os, time
from sklearn.svm import LinearSVC

class Stalling(LinearSVC):
    def fit(self, X, y):
        fits = [name for name in os.listdir() if name.startswith("fit-")]
        open(f"fit-{time.time_ns()}", "w").close()
        if len(fits) == 2 and os.path.exists("stall"):
            with open("pid", "w") as file:
                file.write(f"{os.getpid()}\\n")
            time.sleep(100)
        return super().fit(X, y)
"""
STALLING_COMMAND = """
if [ -e stall ] && [ {eval_period} = 2016 ]; then
  echo '{"id":' > {predictions}
  (echo $BASHPID > pid; sleep 100) & wait
fi
"""
MODELS = {
    "warm": {"backend": "sklearn", "estimator": "stalling.Stalling"},
    "isolated": {"backend": "command", "predict": STALLING_COMMAND + ALWAYS_LEFT},
}


def is_gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def with_model(study, kind):
    (study / "stalling.py").write_text(STALLING)
    study.config["models"] = {"m": MODELS[kind]}
    return study


@pytest.fixture(scope="module", params=MODELS)
def undisturbed(request, tmp_path_factory):
    study = with_model(Study(tmp_path_factory.mktemp("undisturbed")), request.param)
    study.run(SCORES)
    return request.param, (study / SCORES).read_text()


@pytest.mark.parametrize("fault", ["ctrl-c", "kill the run", "kill the worker"])
def test_a_killed_run_is_finished_by_the_same_command(study, undisturbed, fault):
    kind, expected = undisturbed
    with_model(study, kind)
    (study / "stall").touch()
    with open(study / "output", "w") as output:
        run = psutil.Popen(
            study.command(SCORES),
            stderr=output,
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
    try:
        wait_until(lambda: (study / "pid").exists() and (study / "pid").read_text().endswith("\n"))
        scored = {"warm": 6, "isolated": 2}[kind]
        log = next(study.folder.glob(".snakemake/log/*"))
        wait_until(lambda: log.read_text().count("(Rule: score)") == scored)
        family, stalled = (
            run.children(recursive=True),
            psutil.Process(int((study / "pid").read_text())),
        )
        worker = next(p for p in [stalled, *stalled.parents()] if p.ppid() == run.pid)
        finished = study.stamps()
        if fault == "ctrl-c":
            os.killpg(run.pid, signal.SIGINT)
        else:
            (run if fault == "kill the run" else worker).kill()
        assert run.wait(30) != 0
        wait_until(lambda: all(map(is_gone, family)), seconds=10)
    finally:
        if run.poll() is None:
            run.kill()
    assert not (study / SCORES).exists()
    if fault == "kill the worker":
        assert "killed, perhaps for lack of memory" in (study / "output").read_text()
    if fault == "kill the run":
        assert "--unlock" in study.run(SCORES, fails=True).output
        study.run("--unlock")
    (study / "stall").unlink()
    assert not study.run(SCORES).made & finished.keys()
    assert (study / SCORES).read_text() == expected


def test_a_model_that_raises_shows_its_cause_and_stops_no_other(study):
    (study / "bad.py").write_text("class Bad:\n    def fit(self, texts, targets):\n        1 / 0\n")
    study.config["models"]["bad"] = {"backend": "python", "class": "bad.py:Bad"}
    study.config["tasks"]["broken"] = study.config["tasks"]["t"] | {"train_size": 9999}
    run = study.run("--keep-going", fails=True)
    assert (run.work(), run.models()) == ((3, 9, 9), {"svm"})
    for part in (
        "ZeroDivisionError",
        'bad.py", line 3',
        "Log: results/logs/t/bad/",
        "too few train rows",
    ):
        assert part in run.output
    assert (study / "results/figures/computed/t/svm/gap.png").exists() and not (
        study / SCORES
    ).exists()


@full_suite
@pytest.mark.parametrize("kilobytes", [40, 200, 420])
def test_a_full_disk_leaves_nothing_half_written(study, tmp_path, kilobytes):
    """results/ is a small tmpfs, in a mount namespace of its own, that is then enlarged."""
    study.config["models"]["other"] = SVM | {"params": {"C": 0.1}}
    script = f"""
        mount -t tmpfs -o size={kilobytes}k none "$0" || exit 1
        "$@" > "$0.full" 2>&1 && exit 1
        mount -o remount,size=50m "$0"
        "$@" && cp "$0/scores.csv" "$0.csv"
    """
    (study / "results").mkdir()
    study.run(SCORES, prefix=["unshare", "--mount", "bash", "-c", script, study / "results"])
    assert "No space left on device" in (study / "results.full").read_text()
    shutil.rmtree(study / "results")
    subprocess.run(study.command(SCORES), check=True, capture_output=True)
    assert (study / "results.csv").read_text() == (study / SCORES).read_text()
