"""Where results live, relative to the study's folder."""

from typing import NamedTuple

NONE = "none"  # in a path, for an axis that a model lacks
COMPUTED = "computed"  # the origin of scores that this workflow made
PROVENANCE = "results/provenance"

MANIFEST = "results/partitions/{task}/manifest.json"
DOWNLOAD = "results/checkpoints/{model}/pretrain={pretrain}.json"
PRETRAINED = "results/pretrained/{task}/{model}/pretrain={pretrain}"
FIT = "results/models/{task}/{model}/pretrain={pretrain}/train={train}/seed={seed}"
CELL = "results/cells/{task}/{model}/pretrain={pretrain}/train={train}/seed={seed}/eval={eval}"
ANALYSIS = "results/analysis/computed/{task}/{model}"
FIGURES = "results/figures/computed/{task}/{model}"
TABLE_ANALYSIS = "results/analysis/{table}"
TABLE_FIGURES = "results/figures/{table}"
FIGURE_NAMES = ("heatmap", "gap", "staleness")


class Cell(NamedTuple):
    """The wildcards of a cell. A fit or a pretraining leaves the later ones out."""

    task: str
    model: str
    pretrain: str = NONE
    train: str = NONE
    seed: str = "0"
    eval: str = NONE

    def path(self, pattern: str) -> str:
        return pattern.format_map(self._asdict())

    def fit(self) -> "Cell":
        return Cell(*self[:5])

    def pretraining(self) -> "Cell":
        return Cell(*self[:3])
