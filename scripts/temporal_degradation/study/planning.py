"""Which cells a study has, and what each of them is made from."""

from collections.abc import Callable
from itertools import product

from temporal_degradation.core import limits
from temporal_degradation.core.errors import StudyError, listing
from temporal_degradation.partition.settings import Pretraining
from temporal_degradation.store.manifest import Manifest
from temporal_degradation.store.paths import DOWNLOAD, FIT, NONE, PRETRAINED, Cell
from temporal_degradation.study.config import Study


class Plan:
    def __init__(self, study: Study, await_partition: Callable[[str], object]) -> None:
        """`await_partition` raises until a task's manifest is current."""
        self.study = study
        self._await_partition = await_partition
        self._manifests: dict[str, Manifest] = {}

    def manifest(self, task: str) -> Manifest:
        if task not in self._manifests:
            self._await_partition(task)
            manifest = Manifest(task)
            self._refuse_too_many_cells(self._manifests | {task: manifest})
            self._manifests[task] = manifest
        return self._manifests[task]

    def _refuse_too_many_cells(self, manifests: dict[str, Manifest]) -> None:
        cells = sum(
            len(pretrain) * len(train) * len(seeds) * len(evaluation)
            for task, manifest in manifests.items()
            for model in self.study.models_by_task[task]
            for pretrain, train, seeds, evaluation in [self._axes(model, manifest)]
        )
        if cells > limits.CELLS:
            raise StudyError(
                f"The study has at least {cells:,} cells; the limit is {limits.CELLS:,}. "
                "Use longer or fewer periods, fewer seeds, or several studies."
            )

    def _axes(self, model_name: str, manifest: Manifest) -> list[list[str]]:
        model = self.study.models[model_name]
        return [
            model.cutoffs() or [NONE],
            manifest.train_periods if model.trains else [NONE],
            list(map(str, sorted(model.seeds(self.study.seeds)))),
            manifest.eval_periods,
        ]

    def cells(self, task: str, model: str) -> list[Cell]:
        return [
            Cell(task, model, *rest) for rest in product(*self._axes(model, self.manifest(task)))
        ]

    def require_planned(self, cell: Cell, axes: int) -> None:
        """A file can be asked for by its path, and a path can be mistyped."""
        if cell.model not in self.study.models_by_task[cell.task]:
            raise StudyError(f"The model {cell.model} does not run on the task {cell.task}.")
        planned = self._axes(cell.model, self.manifest(cell.task))[:axes]
        for name, value, values in zip(Cell._fields[2:], cell[2:], planned, strict=False):
            if value not in values:
                raise StudyError(
                    f"{cell.task}/{cell.model} has no {name}={value}. "
                    f"It has {listing(values, most=30)}."
                )

    def corpora(self, task: str) -> dict[str, Pretraining]:
        models = self.study.models_by_task[task]
        return {name: c for name in models if (c := self.study.models[name].corpus_settings())}

    def download(self, cell: Cell) -> list[str]:
        """The record of the checkpoint's download, if it needs one."""
        model = self.study.models[cell.model]
        cutoff = NONE if model.corpus_settings() else cell.pretrain
        return [cell._replace(pretrain=cutoff).path(DOWNLOAD)] if model.hub_model(cutoff) else []

    def pretrained(self, cell: Cell) -> list[str]:
        """The folder of the cell's pretraining, if the workflow pretrains it."""
        return [cell.path(PRETRAINED)] if self.study.models[cell.model].corpus_settings() else []

    def fitted(self, cell: Cell) -> list[str]:
        return [cell.path(FIT)] if self.study.models[cell.model].fits else []
