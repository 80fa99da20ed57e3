"""The settings of a whole study."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, SerializeAsAny, model_validator

from temporal_degradation.core.errors import StudyError, suggest
from temporal_degradation.core.settings import AnyCase, Name, Natural, OneOrMore, Settings
from temporal_degradation.models.base import Backend
from temporal_degradation.models.registry import build_backend
from temporal_degradation.partition.pretraining import Pretraining
from temporal_degradation.presets.task import Task
from temporal_degradation.store.paths import COMPUTED
from temporal_degradation.study.score_tables import ScoreTable

CONTROL_SUFFIX = "-shuffled"


def _empty_if_blank(section: Any) -> Any:
    return {} if section is None else section


Section = BeforeValidator(_empty_if_blank)
Model = Annotated[SerializeAsAny[Backend], BeforeValidator(build_backend)]


class Study(Settings):
    seeds: Annotated[list[Natural], Field(min_length=1), OneOrMore] = [0]
    on_upgrade: Annotated[Literal["ask", "redo", "keep"], AnyCase] = "ask"
    tasks: Annotated[dict[Name, Task], Section] = {}
    models: Annotated[dict[Name, Model], Section] = {}
    score_tables: Annotated[dict[Name, ScoreTable], Section] = {}

    @cached_property
    def controls(self) -> dict[str, str]:
        """Each shuffled control's name, with the name of the task it checks."""
        return {name + CONTROL_SUFFIX: name for name, t in self.tasks.items() if t.shuffled_control}

    def task(self, name: str) -> Task:
        return self.tasks[self.controls.get(name, name)]

    @cached_property
    def models_by_task(self) -> dict[str, list[str]]:
        """Every task, controls included, with the models that run on it."""
        return {
            task: sorted(
                name
                for name, model in self.models.items()
                if self.task(task).type in model.suited_types()
                and (model.tasks is None or self.controls.get(task, task) in model.tasks)
                and (model.follows_partitions or task not in self.controls)
            )
            for task in sorted([*self.tasks, *self.controls])
        }

    def fitting(self, discard_weights: bool) -> list[str]:
        return [
            n for n, m in self.models.items() if m.fits and m.discard_weights == discard_weights
        ]

    def corpora(self, task: str) -> dict[str, Pretraining]:
        models = self.models_by_task[task]
        return {name: c for name in models if (c := self.models[name].corpus_settings())}

    def described(self) -> dict[str, Any]:
        """The settings as the results repeat them: without those that only say how to run."""
        settings = self.model_dump(
            mode="json", by_alias=True, exclude_none=True, exclude={"on_upgrade"}
        )
        for model in settings["models"].values():
            del model["resources"]
        return settings

    @model_validator(mode="after")
    def _names_are_distinct(self) -> "Study":
        sections: dict[str, Iterable[object]] = {
            "seeds": self.seeds,
            "tasks": [*self.tasks, *self.controls],
            "models": self.models,
            "score_tables": self.score_tables,
        }
        for section, names in sections.items():
            # Some file systems ignore letter case.
            for name, count in Counter(str(name).lower() for name in names).items():
                if count > 1:
                    raise StudyError(f"{section}: {name} stands twice. Rename or remove one.")
        if COMPUTED in map(str.lower, self.score_tables):
            raise StudyError(f"score_tables.{COMPUTED}: this name marks our own scores. Rename it.")
        return self

    @model_validator(mode="after")
    def _models_suit_their_tasks(self) -> "Study":
        if not self.tasks and not self.score_tables:
            raise StudyError("there is nothing to do. Add `tasks` and `models`, or `score_tables`.")
        for name, model in self.models.items():
            suits = f"this model is for {' and '.join(model.suited_types())}"
            for task in model.tasks or []:
                if task not in self.tasks:
                    hint = suggest(task, self.tasks)
                    raise StudyError(f"models.{name}.tasks: there is no task {task!r}. {hint}")
                if name not in self.models_by_task[task]:
                    raise StudyError(f"models.{name}.tasks: {suits}. Take {task} off the list.")
        return self

    def unused(self) -> list[str]:
        """Notes on tasks and models that will have no scores."""
        running = {name for models in self.models_by_task.values() for name in models}
        idle = [f"The model {name} suits no task." for name in self.models if name not in running]
        return idle + [
            f"No model runs on the task {t}." for t in self.tasks if not self.models_by_task[t]
        ]
