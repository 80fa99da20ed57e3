"""Back end `python`: a class in the study's folder, with `fit` and `predict`."""

import inspect
import random
import re
import sys
from collections.abc import Sequence
from importlib import import_module
from operator import ne
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from temporal_degradation.core.errors import StudyError
from temporal_degradation.core.finding import find_files
from temporal_degradation.core.settings import Strings
from temporal_degradation.models.base import Job, Pretrainable, packaged_environment
from temporal_degradation.models.own.own_code import (
    import_root,
    loaded_from_study,
    with_what_they_run,
)
from temporal_degradation.models.storage import load_fresh, save
from temporal_degradation.store.samples import Examples, Texts

PROBE_ROWS = 20


def _seed(seed: int) -> None:
    import numpy as np

    random.seed(seed)
    np.random.seed(seed)
    if "torch" in sys.modules:
        sys.modules["torch"].manual_seed(seed)


class PythonClass(Pretrainable):
    target: Annotated[str, Field(alias="class")]
    params: dict[str, Any] = {}
    files: Strings = []
    train: bool = True

    looks_ahead = True
    free_answers = True

    @property
    def runs_users_code(self) -> bool:
        return True

    @property
    def trains(self) -> bool:
        return self.train

    def environment(self) -> str:
        return super().environment() or packaged_environment("python")

    def _location(self) -> tuple[Path, str]:
        match = re.fullmatch(r"(.+)\.py:(\w+)|([\w.]+)[.:](\w+)", self.target)
        if not match:
            raise StudyError(f"class: write it like my_model.py:MyModel, not {self.target!r}.")
        return Path(f"{match[1] or match[3].replace('.', '/')}.py"), match[2] or match[4]

    def own_files(self, stage: str = "predict") -> list[str]:
        return with_what_they_run(find_files([str(self._location()[0]), *self.files]))

    def check(self, conda: bool) -> None:
        super().check(conda)
        script, name = self._location()
        if not re.search(rf"\b{name}\b", script.read_text("utf-8", "replace")):
            raise StudyError(f"class: {script} does not define {name}.")

    def _instance(self, job: Job, saved: str | None) -> Any:
        """As a new process would make it, so that a cell is the same whichever job predicts it."""
        script, name = self._location()
        root = import_root(script)
        if str(root.absolute()) not in sys.path[:1]:
            sys.path.insert(0, str(root.absolute()))
        for module in loaded_from_study():
            del sys.modules[module]
        kind = getattr(
            import_module(".".join(script.relative_to(root).with_suffix("").parts)), name
        )
        _seed(job.seed)
        if saved:
            model = load_fresh(saved)
            if saved == job.pretrained and hasattr(model, "seed") and "seed" not in self.params:
                model.seed = job.seed  # one pretraining serves every seed
            return model
        offered = {"seed": job.seed} | ({"checkpoint": job.start} if job.start else {})
        accepted = inspect.signature(kind).parameters
        if job.start and "checkpoint" not in accepted:
            raise StudyError(f"{name} must take the argument `checkpoint`.")
        return kind(
            **{key: value for key, value in offered.items() if key in accepted} | self.params
        )

    def _method(self, model: Any, name: str) -> Any:
        if not hasattr(model, name):
            hint = " If it has nothing to train, set `train: false`." * (name == "fit")
            raise StudyError(f"{self._location()[1]} has no method `{name}`.{hint}")
        return getattr(model, name)

    def _predict(self, job: Job, model: Any, texts: list[str]) -> list[str]:
        _seed(job.seed)
        predictions = self._method(model, "predict")(texts)
        if predictions is None or isinstance(predictions, str | dict):
            raise StudyError("`predict` must return a list with one prediction for each text.")
        return list(predictions.tolist() if hasattr(predictions, "tolist") else predictions)

    def pretrain(self, job: Job, corpus: Texts, folder: Path) -> None:
        model = self._instance(job, None)
        self._method(model, "pretrain")(corpus.texts())
        save(model, folder)

    def fit(self, job: Job, train: Examples, dev: Examples, folder: Path) -> None:
        model, probe = self._instance(job, job.pretrained), train.texts()[:PROBE_ROWS]
        self._method(model, "fit")(train.texts(), train.targets())
        save(model, folder)
        before = self._predict(job, model, probe)
        del model
        after = self._predict(job, self._instance(job, str(folder)), probe)
        if sum(map(ne, before, after)) > len(probe) / 4:  # a GPU may flip the odd one
            raise StudyError(
                "The model predicts differently once it is saved and loaded. Keep what `fit` "
                "learns on `self`, set in `__init__` or `fit`, and not on the class or module."
            )

    def predict(self, job: Job, test: Texts) -> Sequence[str]:
        return self._predict(job, self._instance(job, job.weights or job.pretrained), test.texts())
