"""Jobs in a process of their own, on the GPUs that they were given."""

import os
import shlex
import subprocess
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from temporal_degradation.execution.calls import (
    WORKER,
    Outcome,
    Work,
    death,
    outcome_of,
    request,
    thread_limits,
)
from temporal_degradation.execution.gpus import VISIBLE
from temporal_degradation.models.progress import TERMINAL

# Snakemake's `shell`, which activates the job's conda environment.
Shell = Callable[[str], object]


def run_isolated(
    work: Work, log: str, shell: Shell, python: str, threads: int, gpus: list[str]
) -> Outcome:
    variables = thread_limits(threads) | {VISIBLE: ",".join(gpus)}
    with TemporaryDirectory(prefix="tdeval-") as folder:
        channel = Path(folder, "job")
        channel.write_bytes(asked := request(work, log))
        words = [python, "-u", WORKER, "isolated", str(os.getpid()), str(channel)]
        settings = [f"{name}={value}" for name, value in variables.items()]
        streams = f"</dev/null {TERMINAL}>&2 >{shlex.quote(log)} 2>&1"
        try:
            shell(f"exec env {shlex.join([*settings, *words])} {streams}")
        except subprocess.CalledProcessError as error:
            raise death(error.returncode) from None
        if (reply := channel.read_bytes()) == asked:  # the user's code ended the process
            raise death(0)
        return outcome_of(reply)
