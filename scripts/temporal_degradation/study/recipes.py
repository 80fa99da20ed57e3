"""The steps that make a cell: pretraining, fitting, predicting and scoring."""

import os
from typing import ClassVar

from temporal_degradation.store.paths import CELL, FIT, PRETRAINED
from temporal_degradation.store.records import Basis, Facts, file_facts, opaque
from temporal_degradation.store.samples import Texts
from temporal_degradation.study.planning import Plan
from temporal_degradation.study.steps import Step


class Recipe(Step):
    """The samples and the parent fit from which a model makes something.

    A rule's inputs, a result's record and the call to the back end all read them here.
    """

    stage: ClassVar[str]
    axes: ClassVar[int]  # how many of pretrain, train, seed and eval it has
    stands_alone = True

    def samples(self, plan: Plan) -> dict[str, Texts]:
        """By their names in a message."""
        raise NotImplementedError

    def before(self) -> "Recipe | None":
        """The stage before, even if the model has no job for it."""
        return None

    def is_needed(self, plan: Plan) -> bool:
        return True

    def parents(self, plan: Plan) -> list["Recipe"]:
        """All that it loads: a predicting model may need its pretraining as well as its fit."""
        before = self.before()
        return [*before.parents(plan), *[before] * before.is_needed(plan)] if before else []

    def is_costly(self, plan: Plan) -> bool:
        return plan.study.models[self.cell.model].isolated

    def rows(self, plan: Plan) -> Facts:
        before, own = self.before(), self.samples(plan) if self.is_needed(plan) else {}
        earlier = before.rows(plan) if before else {}
        return earlier | {name: f"#{sample.digest}" for name, sample in own.items()}

    def basis(self, plan: Plan) -> Basis:
        cell = self.cell
        model = plan.fingerprints.model(cell.model, self.stage, cell.pretrain)
        place = " ".join([cell.task, *cell[2 : 2 + self.axes]])
        inputs = {
            "its place in the grid": place,
            "the task's `type`": plan.study.task(cell.task).type,
        }
        return Basis(model.inputs | inputs, self.rows(plan), model.tools)


class Training(Recipe):
    """A recipe that ends in weights."""

    @property
    def record(self) -> str:
        return self.output

    @property
    def weights(self) -> str:
        return self.path(self.patterns[1])

    def is_on_disk(self) -> bool:
        return os.path.isdir(self.weights)

    def contents(self) -> list[str]:
        return [self.weights]

    def digests(self) -> Facts:
        """Weights are too large to read at every start, and a `predict` command may add to them."""
        return dict.fromkeys(self.list_files())

    def damage(self, files: Facts) -> str | None:
        """Weights that were discarded whole are made again when a cell needs them."""
        return super().damage(files) if self.is_on_disk() else None


class Pretrain(Training):
    stage, axes, noun = "pretrain", 1, "its pretraining"
    patterns = (f"{PRETRAINED}/record.json", f"{PRETRAINED}/weights")

    def is_needed(self, plan: Plan) -> bool:
        return plan.study.models[self.cell.model].corpus_settings() is not None

    def samples(self, plan: Plan) -> dict[str, Texts]:
        cell = self.cell
        return {
            "the pretraining corpus": plan.manifest(cell.task).corpus(cell.model, cell.pretrain)
        }


class Fit(Training):
    stage, axes, noun = "fit", 3, "its fit"
    patterns = (f"{FIT}/record.json", f"{FIT}/weights")

    def before(self) -> Recipe:
        return Pretrain(self.cell.pretraining())

    def is_needed(self, plan: Plan) -> bool:
        return plan.study.models[self.cell.model].fits

    def samples(self, plan: Plan) -> dict[str, Texts]:
        cell, manifest = self.cell, plan.manifest(self.cell.task)
        samples: dict[str, Texts] = {"the training sample": manifest.train(cell.train, cell.seed)}
        if plan.study.models[cell.model].uses_dev:
            samples["the dev set"] = manifest.dev(cell.train)
        return samples

    def rows(self, plan: Plan) -> Facts:
        head = plan.kept_head(*self.cell[:3])
        return super().rows(plan) | ({"the checkpoint's head": opaque(head)} if head else {})


class Predict(Recipe):
    stage, axes, noun = "predict", 4, "its predictions"
    patterns = (f"{CELL}/predictions.parquet",)

    @property
    def record(self) -> str:
        return f"{self.output}.made"

    def before(self) -> Recipe:
        return Fit(self.cell.fit())

    def samples(self, plan: Plan) -> dict[str, Texts]:
        return {"the test set": plan.manifest(self.cell.task).test(self.cell.eval)}

    def basis(self, plan: Plan) -> Basis:
        cell, model = self.cell, plan.study.models[self.cell.model]
        files = {path: plan.fingerprints.watch.digest(path) for path in model.cell_files(cell)}
        own = Basis(file_facts(files))
        if model.free_answers:
            own.inputs["the task's `labels`"] = opaque(plan.study.task(cell.task).labels)
            own.rows["the set of labels"] = plan.manifest(cell.task).labels_fact
        return super().basis(plan) | own


class Score(Step):
    axes, noun = 4, "a cell"
    patterns = (f"{CELL}/score.json",)

    @property
    def record(self) -> str:
        return f"{self.output}.made"

    def parents(self, plan: Plan) -> list[Predict]:
        return [Predict(self.cell)]

    def basis(self, plan: Plan) -> Basis:
        named = Basis({"the model's name": self.cell.model})  # which score.json repeats
        return plan.fingerprints.metrics(self.cell.task) | named
