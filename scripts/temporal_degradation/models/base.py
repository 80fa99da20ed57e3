"""What a back end is: its settings, and how it pretrains, fits and predicts.

The Snakefile imports back ends to check the config, so their heavy imports are in functions.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, ClassVar

from pydantic import Field, model_validator

from temporal_degradation.core.errors import StudyError
from temporal_degradation.core.finding import find_files
from temporal_degradation.core.locations import WORKFLOW
from temporal_degradation.core.periods import parse_period
from temporal_degradation.core.settings import PeriodName, Settings, Strings
from temporal_degradation.models.resources import Resources
from temporal_degradation.partition.pretraining import Pretraining
from temporal_degradation.store.notes import Noted
from temporal_degradation.store.paths import NONE, Cell
from temporal_degradation.store.samples import Examples, Texts
from temporal_degradation.tasks.base import TaskType

STAGES = ("pretrain", "fit", "predict")


def up_to(stage: str) -> tuple[str, ...]:
    return STAGES[: STAGES.index(stage) + 1]


@dataclass(frozen=True)
class Job:
    """What a back end is told about the pretraining, fit or cell at hand."""

    cell: Cell
    task_type: TaskType
    start: str | None = None  # the checkpoint, as a name or a folder
    start_fingerprint: str = ""
    pretrained: str | None = None  # the folder that `pretrain` wrote
    weights: str = ""  # the folder that `fit` wrote
    labels: tuple[str, ...] = ()  # of the whole task; given to `predict` if `free_answers`
    head_labels: tuple[str, ...] = ()  # in the order of the checkpoint's head, if that is kept
    test_sets: tuple[Texts, ...] = ()  # of all periods
    threads: int = 1

    @property
    def seed(self) -> int:
        return int(self.cell.seed)


class Backend(Settings):
    backend: str
    tasks: Strings | None = None
    resources: Resources = Resources()
    discard_weights: bool = False

    task_types: ClassVar[tuple[str, ...]] = ("classification", "summarization")
    libraries: ClassVar[tuple[str, ...]] = ()  # whose versions are part of a result's identity
    isolated: ClassVar[bool] = (
        False  # each job has its own process, and its results count as costly
    )
    needs_own_python: ClassVar[bool] = True  # in a conda environment, that one's
    looks_ahead: ClassVar[bool] = False  # starting is slow, so a fit also predicts its cells
    free_answers: ClassVar[bool] = False  # predictions may be spelled unlike the labels
    follows_partitions: ClassVar[bool] = True  # false if the predictions were made elsewhere
    uses_gpu: ClassVar[bool] = False
    calls_server: ClassVar[bool] = False
    first_used_in: ClassVar[dict[str, str]] = {}  # for settings that the earlier stages do not use
    # Settings that do not change any result, or that enter the fingerprint another way.
    incidental: ClassVar[frozenset[str]] = frozenset(
        {"tasks", "resources", "discard_weights", "conda", "pretraining", "checkpoints"}
    )

    @property
    def trains(self) -> bool:
        """Whether there is a fine-tuning axis."""
        return True

    @property
    def fits(self) -> bool:
        return self.trains

    @property
    def uses_dev(self) -> bool:
        return False

    @property
    def runs_users_code(self) -> bool:
        """If so, its jobs are traced for the files that they read."""
        return False

    def suited_types(self) -> tuple[str, ...]:
        return self.task_types

    def seeds(self, of_study: list[int]) -> list[int]:
        return of_study if self.trains else [0]

    def corpus_settings(self) -> Pretraining | None:
        return None

    def cutoffs(self) -> list[str]:
        corpus = self.corpus_settings()
        return corpus.cutoffs if corpus else []

    def checkpoint_for(self, cutoff: str) -> str | None:
        return None

    def hub_model(self, cutoff: str) -> str | None:
        """The checkpoint, if it is to be downloaded."""
        return None

    def head_labels(self, cutoff: str, revision: str) -> list[str]:
        """The labels of a checkpoint that is a classifier already."""
        return []

    def environment(self) -> str | None:
        """The conda environment that `--sdm conda` gives the jobs."""
        return None

    def own_files(self, stage: str = "predict") -> list[str]:
        """The user's files that a stage, or one before it, depends on."""
        return []

    def cell_files(self, cell: Cell) -> list[str]:
        """The user's files that one cell depends on."""
        return []

    def distributions(self) -> Sequence[str]:
        return self.libraries

    def unused_up_to(self, stage: str) -> set[str]:
        """The settings that do not bear on a stage, nor on those before it."""
        later = {key for key, first in self.first_used_in.items() if first not in up_to(stage)}
        return later | self.incidental

    def interpret(self, answer: str, labels: Sequence[str]) -> str:
        """The part of a free answer that is meant as the label."""
        return answer

    def check(self, conda: bool) -> None:
        """Raise a StudyError if something is missing. Runs on every start, so it is quick."""
        self.own_files()
        if corpus := self.corpus_settings():
            corpus.files()

    def check_thoroughly(self) -> None:
        """Checks that need heavy imports. Runs in a worker, before the first job."""

    def pretrain(self, job: Job, corpus: Texts, folder: Path) -> None:
        raise NotImplementedError

    def fit(self, job: Job, train: Examples, dev: Examples, folder: Path) -> None:
        raise NotImplementedError

    def predict(self, job: Job, test: Texts) -> Sequence[str] | Noted:
        raise NotImplementedError


def packaged_environment(name: str) -> str:
    return str(WORKFLOW / "envs" / f"{name}.yaml")


def require_extra(extra: str, *modules: str) -> None:
    if missing := [module for module in modules if find_spec(module) is None]:
        raise StudyError(
            f"this back end needs {', '.join(missing)}. In the project's folder, run "
            f"`uv sync --extra {extra}` or `pip install '.[{extra}]'`."
        )


class Isolated(Backend):
    """A back end with its own process and, perhaps, a checkpoint for each cutoff."""

    checkpoint: str | None = None
    checkpoints: dict[PeriodName, str] = {}
    conda: str | None = None

    isolated = True

    @model_validator(mode="after")
    def _one_pretraining_axis(self) -> "Isolated":
        if self.checkpoints and (self.checkpoint or self.corpus_settings()):
            raise StudyError(
                "`checkpoints` takes the place of `checkpoint` and `pretrain`. Keep one."
            )
        return self

    def cutoffs(self) -> list[str]:
        return sorted(self.checkpoints, key=parse_period) or super().cutoffs()

    def checkpoint_for(self, cutoff: str) -> str | None:
        return self.checkpoints[cutoff] if self.checkpoints and cutoff != NONE else self.checkpoint

    def environment(self) -> str | None:
        if self.conda and Path(self.conda).expanduser().exists():
            return str(Path(self.conda).expanduser().absolute())
        return self.conda

    def check(self, conda: bool) -> None:
        super().check(conda)
        if self.conda and self.conda.endswith((".yaml", ".yml")):
            find_files([self.conda])


class Pretrainable(Isolated):
    pretraining: Annotated[Pretraining | None, Field(alias="pretrain")] = None

    def corpus_settings(self) -> Pretraining | None:
        return self.pretraining
