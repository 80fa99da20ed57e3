"""Back end `predictions`: files that were made elsewhere, matched by id."""

import glob
import os
from typing import Annotated

from pydantic import Field, model_validator

from temporal_degradation.core.errors import StudyError
from temporal_degradation.core.finding import find_files
from temporal_degradation.core.settings import PeriodList
from temporal_degradation.models.base import Backend, Job
from temporal_degradation.models.own.matching import read_predictions
from temporal_degradation.models.placeholders import check_template, fill
from temporal_degradation.store.paths import Cell
from temporal_degradation.store.samples import Texts


class PredictionFiles(Backend):
    files: str
    pretrain_periods: Annotated[PeriodList | None, Field(alias="cutoffs")] = None
    encoding: str = "utf-8"

    free_answers = True
    follows_partitions = False
    incidental = Backend.incidental | {"pretrain_periods"}

    @model_validator(mode="after")
    def _pattern_has_the_axes(self) -> "PredictionFiles":
        check_template(
            "files", self.files, Cell._fields, ["pretrain"] if self.pretrain_periods else []
        )
        if "{pretrain}" in self.files and not self.pretrain_periods:
            raise StudyError("`files` uses {pretrain}, so list its values under `cutoffs`.")
        return self

    @property
    def trains(self) -> bool:
        return "{train}" in self.files

    @property
    def fits(self) -> bool:
        return False

    def seeds(self, of_study: list[int]) -> list[int]:
        return of_study if "{seed}" in self.files else super().seeds(of_study)[:1]

    def cutoffs(self) -> list[str]:
        return self.pretrain_periods or []

    def _path(self, cell: Cell) -> str:
        return os.path.expanduser(fill(self.files, cell._asdict()))

    def cell_files(self, cell: Cell) -> list[str]:
        return list(filter(os.path.isfile, [self._path(cell)]))

    def check(self, conda: bool) -> None:
        find_files([fill(glob.escape(self.files), dict.fromkeys(Cell._fields, "*"))])

    def predict(self, job: Job, test: Texts) -> list[str]:
        path = self._path(job.cell)
        if not os.path.isfile(path):
            raise StudyError(f"There is no file {path}, for the rows of {test.path}.")
        covered = [test] if "{eval}" in self.files else job.test_sets
        return read_predictions(path, self.encoding, test, covered)
