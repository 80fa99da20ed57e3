"""The jobs that analyse gathered scores."""

from dataclasses import replace
from functools import partial

import numpy as np

from temporal_degradation.analysis.degradation import POINTS
from temporal_degradation.analysis.grid import FINETUNING, Grid
from temporal_degradation.analysis.label_shift import label_shift_td
from temporal_degradation.analysis.score_table import (
    COLUMNS,
    Choice,
    applies,
    read_scores,
    table_scale,
)
from temporal_degradation.analysis.tables import (
    GridKey,
    analyse_grids,
    compare_grids,
    group_into_grids,
    our_scale,
)
from temporal_degradation.core.errors import StudyError
from temporal_degradation.core.files import read_json, write_json
from temporal_degradation.reading.formats import read_table
from temporal_degradation.reading.sources import Source
from temporal_degradation.store.manifest import Manifest
from temporal_degradation.store.paths import COMPUTED
from temporal_degradation.store.samples import read_sample
from temporal_degradation.tasks.base import TaskType
from temporal_degradation.tasks.scoring import unpack


def _grids_with_examples(gathered: str, manifest: Manifest) -> dict[GridKey, Grid]:
    content = read_json(gathered)
    grids = group_into_grids(content["scores"], our_scale)
    tests = manifest.test_sets
    groups = [read_sample(test, ["group"])["group"].to_numpy() for test in tests]
    layout = next(iter(grids.values()))
    pretrain, train, evaluation = (
        {str(period): i for i, period in enumerate(periods)}
        for periods in (layout.pretrain, layout.train, layout.evaluation)
    )
    shape, seeds = layout.scores.shape[:2], len(content["files"]) / layout.scores.size
    examples = {key[2]: [np.zeros((*shape, test.rows)) for test in tests] for key in grids}
    for scored in map(read_json, content["files"]):
        cell = scored["cell"]
        fit = pretrain.get(cell["pretrain"], 0), train.get(cell["train"], 0)
        for metric, packed in scored["per_example"].items():
            examples[metric][evaluation[cell["eval"]]][fit] += unpack(packed).astype(float) / seeds
    return {key: replace(g, examples=examples[key[2]], groups=groups) for key, g in grids.items()}


def analyse_model(task: str, kind: TaskType, gathered: str, output: str) -> None:
    manifest = Manifest(task)
    grids = _grids_with_examples(gathered, manifest)
    tables = analyse_grids(COMPUTED, grids)
    shift = {m: label_shift_td(manifest, kind, m) for _, _, m in grids if kind.has_labels}
    for row in tables["degradation"]:
        if (row["axis"], row["convention"]) == (FINETUNING, POINTS):
            row["td_label_shift"] = shift.get(row["metric"])
    write_json(output, tables)


def compare_models(task: str, gathered: list[str], output: str) -> None:
    manifest, grids = Manifest(task), dict[GridKey, Grid]()
    for path in gathered if len(gathered) > 1 else []:
        grids |= _grids_with_examples(path, manifest)
    write_json(output, {"comparisons": compare_grids(COMPUTED, grids)})


def read_score_table(
    name: str, table: Source, percent: Choice, lower_is_better: Choice, output: str
) -> None:
    batches = (batch for path in table.files() for batch in read_table(path, table, COLUMNS))
    try:
        rows = read_scores(batches, percent, lower_is_better)
    except StudyError as error:
        raise StudyError(f"score_tables.{name}: {error}") from None
    lower = sorted({row["metric"] for row in rows if applies(lower_is_better, row["metric"])})
    write_json(
        output, {"scores": [{"origin": name} | row for row in rows], "lower_is_better": lower}
    )


def load_grids(gathered: str) -> dict[GridKey, Grid]:
    content = read_json(gathered)
    lower = content.get("lower_is_better")  # a score table says so itself
    return group_into_grids(
        content["scores"], our_scale if lower is None else partial(table_scale, lower)
    )


def analyse_score_table(name: str, gathered: str, output: str) -> None:
    grids = load_grids(gathered)
    write_json(output, analyse_grids(name, grids) | {"comparisons": compare_grids(name, grids)})
