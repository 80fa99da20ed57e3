"""Where results live, relative to the study's folder."""

from typing import NamedTuple

NONE = "none"  # in a path, for an axis that a model lacks
COMPUTED = "computed"  # the origin of scores that this workflow made
PROVENANCE = "results/provenance"

OUTDATED = "results/outdated"
LAST_RUN = f"{PROVENANCE}/last-run.json"
STUDY_JSON = "results/study.json"
KEPT_PARTITION = f"{PROVENANCE}/kept/{{task}}."  # then the fingerprint of the one it stands in for

RELEASE_DOWNLOAD = "results/downloads/{preset}.json"
MANIFEST = "results/partitions/{task}/manifest.json"
DOWNLOAD = "results/checkpoints/{model}/pretrain={pretrain}.json"
PRETRAINED = "results/pretrained/{task}/{model}/pretrain={pretrain}"
FIT = "results/models/{task}/{model}/pretrain={pretrain}/train={train}/seed={seed}"
CELL = "results/cells/{task}/{model}/pretrain={pretrain}/train={train}/seed={seed}/eval={eval}"
ANALYSIS = "results/analysis/computed/{task}/{model}"
FIGURES = "results/figures/computed/{task}/{model}"
TABLE_ANALYSIS = "results/analysis/{table}"
TABLE_FIGURES = "results/figures/{table}"
AUDIT = "results/analysis/audit-{task}.json"
COMPARISONS = "results/analysis/comparisons-{task}.json"
FIGURE_NAMES = ("heatmap", "gap", "staleness")
FIGURE_FILES = tuple(f"{FIGURES}/{name}.{kind}" for name in FIGURE_NAMES for kind in ("png", "pdf"))
CELL_LOG = "results/logs/{task}/{model}/pretrain={pretrain},train={train},seed={seed}"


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
