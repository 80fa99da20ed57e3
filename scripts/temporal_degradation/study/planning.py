"""Which cells a study has."""

from collections.abc import Iterable
from itertools import product

from temporal_degradation.core import limits
from temporal_degradation.core.errors import StudyError, listing
from temporal_degradation.core.labels import loose_spelling
from temporal_degradation.store.manifest import Manifest
from temporal_degradation.store.paths import NONE, Cell
from temporal_degradation.study.config import Study
from temporal_degradation.study.fingerprints import Fingerprints


class Plan:
    def __init__(self, study: Study, fingerprints: Fingerprints) -> None:
        self.study, self.fingerprints = study, fingerprints
        self._manifests: dict[str, Manifest] = {}
        self._heads: dict[tuple[str, str, str], tuple[str, ...]] = {}

    def replace_manifest(self, task: str, manifest: Manifest) -> None:
        self._manifests[task] = manifest
        self._heads.clear()

    def manifest(self, task: str) -> Manifest:
        if task not in self._manifests:
            self._manifests[task] = Manifest(task)
        return self._manifests[task]

    def refuse_too_many_cells(self, tasks: Iterable[str]) -> None:
        cells = sum(
            len(pretrain) * len(train) * len(seeds) * len(evaluation)
            for task in tasks
            for model in self.study.models_by_task[task]
            for pretrain, train, seeds, evaluation in [self._axes(model, self.manifest(task))]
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

    def is_in_partition(self, cell: Cell) -> bool:
        """Whether the partition on disk, which may be of other settings, has the cell's samples."""
        manifest, model = self.manifest(cell.task), self.study.models[cell.model]
        has_fit = cell.train in manifest.train_periods and cell.seed in manifest.seeds
        return (
            (not model.corpus_settings() or manifest.has_corpus(cell.model, cell.pretrain))
            and (cell.train == NONE or has_fit)
            and cell.eval in (NONE, *manifest.eval_periods)
        )

    def kept_head(self, task: str, name: str, cutoff: str) -> tuple[str, ...]:
        """The task's labels in the order of the checkpoint's own, if they are the same.

        The whole task decides, so that a period which lacks a label starts like the others.
        """
        if (key := (task, name, cutoff)) not in self._heads:
            labels, revision = (
                self.manifest(task).labels,
                self.fingerprints.checkpoint(name, cutoff),
            )
            own = self.study.models[name].head_labels(cutoff, revision) if labels else []
            by_spelling = {loose_spelling(label): label for label in labels}
            ordered = tuple(by_spelling.get(loose_spelling(label), "") for label in own)
            self._heads[key] = ordered if sorted(ordered) == sorted(labels) else ()
        return self._heads[key]

    def download(self, cell: Cell) -> list[Cell]:
        """The model and cutoff whose checkpoint the cell needs downloaded, if any."""
        model = self.study.models[cell.model]
        cutoff = NONE if model.corpus_settings() else cell.pretrain
        return [Cell("", cell.model, cutoff)] if model.hub_model(cutoff) else []
