"""Back end `command`: shell commands that read and write files."""

import csv
import json
import os
import re
import shlex
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

from pydantic import Field, model_validator

from temporal_degradation.core.errors import StudyError
from temporal_degradation.core.finding import find_files
from temporal_degradation.core.settings import Strings
from temporal_degradation.models.base import Job, Pretrainable, up_to
from temporal_degradation.models.own.matching import read_predictions
from temporal_degradation.models.own.own_code import HOOK, named_in_command, with_what_they_run
from temporal_degradation.models.placeholders import PLACEHOLDER, check_template, fill
from temporal_degradation.store.samples import Examples, Texts

_ALWAYS = ("task", "seed", "threads", "checkpoint", "pretrain_period")
_PLACEHOLDERS = {
    "pretrain_command": (*_ALWAYS, "corpus", "pretrained"),
    "fit": (*_ALWAYS, "train", "dev", "model", "pretrained", "train_period"),
    "predict": (
        *_ALWAYS,
        "test",
        "predictions",
        "model",
        "pretrained",
        "train_period",
        "eval_period",
    ),
}
# The command's whole process group is killed when its standard input closes, which happens
# however the job ends, `kill -9` included.
_WATCHED = 'exec 8<&0 </dev/null; (read -r _ <&8; kill -9 0) & exec bash -eo pipefail -c "$1" 8<&-'


def _run(command: str) -> None:
    print(f"$ {command}")
    watched = ["bash", "-c", _WATCHED, "bash", command]
    with subprocess.Popen(watched, stdin=subprocess.PIPE, start_new_session=True) as process:
        if status := process.wait():
            raise StudyError(f"The command failed with exit status {status}: {command}")


class Command(Pretrainable):
    predict_command: Annotated[str, Field(alias="predict")]
    fit_command: Annotated[str | None, Field(alias="fit")] = None
    pretrain_command: str | None = None
    files: Strings = []
    format: Literal["jsonl", "csv"] = "jsonl"

    free_answers = True
    needs_own_python = False
    first_used_in = {"fit_command": "fit", "predict_command": "predict"}

    @property
    def runs_users_code(self) -> bool:
        return True

    @property
    def trains(self) -> bool:
        return self.fit_command is not None

    @property
    def uses_dev(self) -> bool:
        return "{dev}" in (self.fit_command or "")

    def _commands(self) -> dict[str, str]:
        commands = (self.pretrain_command, self.fit_command, self.predict_command)
        return {key: c for key, c in zip(_PLACEHOLDERS, commands, strict=True) if c is not None}

    @model_validator(mode="after")
    def _commands_use_their_files(self) -> "Command":
        if bool(self.pretraining) != bool(self.pretrain_command):
            raise StudyError("`pretrain` and `pretrain_command` go together. Add the other.")
        every = {name for names in _PLACEHOLDERS.values() for name in names}
        lacking = {
            "model": not self.trains,
            "pretrained": not self.pretraining,
            "checkpoint": not (self.checkpoint or self.checkpoints),
        }
        for key, command in self._commands().items():
            allowed = [name for name in _PLACEHOLDERS[key] if not lacking.get(name)]
            check_template(key, command, allowed, ["predictions"] * (key == "predict"), every)
        return self

    def own_files(self, stage: str = "predict") -> list[str]:
        commands = (
            c for key, c in self._commands().items() if key.removesuffix("_command") in up_to(stage)
        )
        scripts = [path for command in commands for path in named_in_command(command)]
        return with_what_they_run([*scripts, *find_files(self.files)])

    def _write(self, sample: Texts, stem: Path) -> Path:
        columns = {"id": sample.ids(), "text": sample.texts()}
        if isinstance(sample, Examples):
            columns["target"] = sample.targets()
        rows, path = zip(*columns.values(), strict=True), stem.with_suffix(f".{self.format}")
        with open(path, "w", encoding="utf-8", newline="") as file:
            if self.format == "csv":
                csv.writer(file).writerows([columns, *rows])
            else:
                file.writelines(
                    json.dumps(dict(zip(columns, row, strict=True))) + "\n" for row in rows
                )
        return path

    def _call(self, key: str, job: Job, samples: dict[str, Texts], **paths: object) -> None:
        cell = job.cell
        values = {
            "task": cell.task,
            "seed": cell.seed,
            "threads": job.threads,
            "checkpoint": job.start,
            "pretrained": job.pretrained,
            "model": job.weights,
            "pretrain_period": cell.pretrain,
            "train_period": cell.train,
            "eval_period": cell.eval,
        } | paths
        for name in ("model", "pretrained"):  # the command may change folder
            values[name] = os.path.abspath(str(values[name]))
        # Values are quoted here, so quotation marks that the user put around one go.
        template = re.sub(
            rf"([\"']){PLACEHOLDER}\1",
            lambda m: f"{{{m[2]}}}" if m[2] in _PLACEHOLDERS[key] else m[0],
            self._commands()[key],
        )
        template = re.sub(r"\bPYTHONPATH=", rf"\g<0>${{{HOOK}}}", template)
        with TemporaryDirectory(prefix="tdeval-") as folder:
            values |= {
                name: self._write(sample, Path(folder, name)) for name, sample in samples.items()
            }
            _run(fill(template, {name: shlex.quote(str(value)) for name, value in values.items()}))

    def pretrain(self, job: Job, corpus: Texts, folder: Path) -> None:
        self._call("pretrain_command", job, {"corpus": corpus}, pretrained=folder)

    def fit(self, job: Job, train: Examples, dev: Examples, folder: Path) -> None:
        self._call(
            "fit", job, {"train": train} | ({"dev": dev} if self.uses_dev else {}), model=folder
        )

    def predict(self, job: Job, test: Texts) -> list[str]:
        with TemporaryDirectory(prefix="tdeval-") as folder:
            path = Path(folder, f"predictions.{self.format}")
            self._call("predict", job, {"test": test}, predictions=path)
            if not path.exists():
                raise StudyError("The `predict` command did not write the file {predictions}.")
            return read_predictions(str(path), "utf-8", test, [test])
