"""The settings, files, code and libraries behind each task, model and score table."""

import json
import os
from collections.abc import Collection, Iterable, Iterator
from functools import cache, partial
from typing import Any

from pydantic import BaseModel
from pydantic_core import PydanticUndefined, to_jsonable_python

from temporal_degradation.core.digests import digest
from temporal_degradation.core.finding import find_files
from temporal_degradation.core.versions import version
from temporal_degradation.models import stages
from temporal_degradation.models.neural import hub
from temporal_degradation.partition.job import LIBRARIES, partition
from temporal_degradation.presets.registry import find_preset
from temporal_degradation.reading.sources import Columns
from temporal_degradation.store.paths import NONE
from temporal_degradation.store.records import CODE, RELEASE, Basis, Facts, file_facts, opaque
from temporal_degradation.store.watching import Watch
from temporal_degradation.study.code import code_digest
from temporal_degradation.study.config import Study
from temporal_degradation.tasks import scoring
from temporal_degradation.tasks.metrics.registry import METRICS

CONDA_ENVIRONMENT = "conda environment"
_LONGEST_SHOWN = 60
_NOT_FOR_PARTITIONING = {"metrics", "rouge_tokenizer", "shuffled_control"}


def _written(value: Any) -> str:
    return json.dumps(to_jsonable_python(value), sort_keys=True, ensure_ascii=False)


def _flattened(key: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict) and value:
        for name, inner in value.items():
            yield from _flattened(f"{key}.{name}", inner)
    else:
        text = _written(value)
        yield f"`{key}`", text if len(text) <= _LONGEST_SHOWN else opaque(text)


def chosen(settings: BaseModel, leaving_out: Collection[str] = (), prefix: str = "") -> Facts:
    """The settings that are not at their default.

    A default is part of our code, so a new key or a changed default is no change of the user's.
    """
    facts: Facts = {}
    for name, field in type(settings).model_fields.items():
        key, value = prefix + (field.alias or name), getattr(settings, name)
        if name in leaving_out:
            continue
        if isinstance(value, Columns):  # where null is not the same as left out
            facts |= _flattened(key, value.given()) if value.given() else {}
        elif isinstance(value, BaseModel):
            facts |= chosen(value, prefix=f"{key}.")
            facts |= {f"`{key}`": "on"} if field.default is None else {}
        # As text, because 1 and 1.0 are different values of `max_df`.
        elif field.default is PydanticUndefined or _written(value) != _written(field.default):
            facts |= _flattened(key, value)
    return facts


def tools(code: Iterable[Any], libraries: Iterable[str] = ()) -> Facts:
    ours = {RELEASE: version("temporal-degradation-eval"), CODE: f"#{code_digest(*code)}"}
    return ours | {library: version(library) for library in libraries}


class Fingerprints:
    def __init__(self, study: Study, conda: bool, ask_hub: bool) -> None:
        self._study, self.conda, self._ask_hub = study, conda, ask_hub
        self.watch = Watch()
        # Once for each run, so that all its jobs agree.
        once = "partition data partitioner versions checkpoint _own_files model own_code metrics"
        for name in [*once.split(), "score_table", "study"]:
            setattr(self, name, cache(getattr(self, name)))

    def partition(self, name: str) -> Basis:
        task, owner = self._study.task(name), ("task", name)
        inputs = chosen(task, _NOT_FOR_PARTITIONING) | file_facts(
            self.watch.files(owner, task.files)
        )
        inputs |= {"`seeds`": _written(self._study.seeds)}
        inputs |= {"`shuffled_control`": "on"} if name in self._study.controls else {}
        for model, corpus in self._study.corpora(name).items():
            inputs |= chosen(corpus, prefix=f"models.{model}.pretrain.")
            inputs |= file_facts(self.watch.files(owner, corpus.files))
        code = [partition, type(task), type(task.kind)]
        preset = task.preset and find_preset(task.preset)
        if not preset:
            return Basis(inputs, tools=tools(code, LIBRARIES))
        return Basis(inputs, tools=tools([*code, preset.read], [*LIBRARIES, *preset.libraries]))

    def data(self, task: str) -> str:
        """Of the user's part in a partition."""
        return digest(self.partition(task).inputs)

    def partitioner(self, task: str) -> str:
        """Of our part in a partition."""
        return Basis(tools=self.partition(task).tools).fingerprint()

    def versions(self, name: str) -> Facts:
        """What decides the libraries that a model runs with."""
        model = self._study.models[name]
        if self.conda and (environment := model.environment()):
            if os.path.isfile(environment):
                return {CONDA_ENVIRONMENT: f"#{self.watch.digest(environment)}"}
            return {CONDA_ENVIRONMENT: model.model_dump()["conda"]}
        return {library: version(library) for library in model.distributions()}

    def checkpoint(self, name: str, cutoff: str) -> str:
        """A hub model's commit, a digest of local files, or else the name itself."""
        model = self._study.models[name]
        checkpoint = model.checkpoint_for(cutoff) or ""
        if model.hub_model(cutoff):
            return hub.resolve_revision(checkpoint, self._ask_hub)
        if os.path.exists(root := os.path.expanduser(checkpoint)) and not model.calls_server:
            files = self.watch.files(("model", name), partial(find_files, [root]))
            return digest({os.path.relpath(file, root): found for file, found in files.items()})
        return checkpoint

    def checkpoints(self, name: str) -> dict[str, str]:
        model = self._study.models[name]
        found = {
            model.checkpoint_for(c): self.checkpoint(name, c) for c in model.cutoffs() or [NONE]
        }
        return {checkpoint: identity for checkpoint, identity in found.items() if checkpoint}

    def model_tools(self, name: str) -> Facts:
        return tools([type(self._study.models[name]), stages.predict]) | self.versions(name)

    def _own_files(self, name: str, stage: str) -> Facts:
        """Watched once for all cutoffs, since every job lists again what is watched."""
        lister = partial(self._study.models[name].own_files, stage)
        return file_facts(self.watch.files(("model", name), lister))

    def model(self, name: str, stage: str, cutoff: str) -> Basis:
        """For a stage, and the stages before it."""
        model = self._study.models[name]
        inputs = chosen(model, model.unused_up_to(stage))
        inputs |= self._own_files(name, stage)
        if checkpoint := self.checkpoint(name, cutoff):
            inputs["the checkpoint"] = opaque(checkpoint)
        return Basis(inputs, tools=self.model_tools(name))

    def own_code(self, name: str) -> str:
        """Of a model's settings and of the files that it is known to run."""
        model = self._study.models[name]
        return digest(self.model(name, "predict", next(iter(model.cutoffs()), NONE)).inputs)

    def metrics(self, task: str) -> Basis:
        options = self._study.task(task).scoring()
        metrics = [METRICS[name] for name in options]
        inputs: Facts = {"`metrics`": ", ".join(options)}
        inputs |= {f"`{key}`": _written(v) for some in options.values() for key, v in some.items()}
        libraries = (library for metric in metrics for library in metric.libraries)
        return Basis(inputs, tools=tools([scoring.score, *map(type, metrics)], libraries))

    def score_table(self, name: str) -> Basis:
        table = self._study.score_tables[name]
        return Basis(chosen(table) | file_facts(self.watch.files(("table", name), table.files)))

    def study(self) -> Basis:
        """Of all that can be known before partitioning."""
        study = self._study
        parts = [
            *map(self.partition, study.models_by_task),
            *map(self.metrics, study.models_by_task),
            *map(self.score_table, study.score_tables),
            *(
                self.model(name, "predict", cutoff)
                for name, model in study.models.items()
                for cutoff in model.cutoffs() or [NONE]
            ),
        ]
        return Basis(
            {"the study": opaque([study.described(), [part.inputs for part in parts]])},
            tools={"a library or our code": opaque([part.tools for part in parts])},
        )
