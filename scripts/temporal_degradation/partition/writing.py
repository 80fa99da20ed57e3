"""From a task's source to the files of its splits and corpora, and their manifest."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import numpy as np

from temporal_degradation.core.errors import StudyError
from temporal_degradation.core.files import replacing, write_json
from temporal_degradation.partition.catalogue import KEPT, Catalogue, build_catalogue
from temporal_degradation.partition.corpora import TestTexts, draw_corpora
from temporal_degradation.partition.export import export
from temporal_degradation.partition.label_checks import check_labels
from temporal_degradation.partition.pretraining import Pretraining
from temporal_degradation.partition.settings import Partitioning
from temporal_degradation.partition.splits import Splits, draw_splits
from temporal_degradation.partition.timeline import Timeline, place_rows
from temporal_degradation.reading.records import read_own_files

Entry = dict[str, Any]
FEW_GROUPS = 10


@contextmanager
def _blaming(key: str) -> Iterator[None]:
    try:
        yield
    except StudyError as error:
        raise StudyError(f"{key}: {error}") from None


def catalogue_task(task: Partitioning, spool: IO[bytes]) -> Catalogue:
    catalogue = build_catalogue(task.read(), task, spool)
    check_labels(catalogue, task)
    return catalogue


def _notes(catalogue: Catalogue, timeline: Timeline, splits: Splits) -> list[str]:
    """What the user should hear of at the end of a run."""
    notes = catalogue.dates.notes()
    if moved := timeline.moved_groups:
        notes.append(
            f"The groups are few and large, so the side (train, dev or test) of {moved:,} of them "
            "was chosen to give each period enough rows. New data can change that choice."
        )
    tested = np.concatenate(list(splits.test.values()))
    if (groups := len(np.unique(catalogue.unit[tested]))) < min(FEW_GROUPS, len(tested) / 3):
        notes.append(
            f"The test rows come from only {groups} group{'s' * (groups > 1)}, and the scores hold "
            "for those. An interval counts groups and not rows, so it is rough or missing."
        )
    return notes


def _describe(catalogue: Catalogue, rows: np.ndarray, file: str) -> Entry:
    digest = sha256(np.sort(catalogue.content[rows]).tobytes()).hexdigest()[:20]
    labels, counts = np.unique(catalogue.label[rows], return_counts=True)
    by_label = {catalogue.labels[i]: int(n) for i, n in zip(labels, counts, strict=True) if i}
    return {"file": file, "digest": digest, "rows": len(rows), "labels": by_label}


def _count_fates(catalogue: Catalogue, timeline: Timeline) -> dict[str, dict[str, int]]:
    names = [*map(str, timeline.periods), "outside"]
    counts = np.zeros((len(names), len(catalogue.reasons)), int)
    np.add.at(counts, (timeline.position, catalogue.fate), 1)
    return {
        name: {
            reason or "kept": int(n) for reason, n in zip(catalogue.reasons, row, strict=True) if n
        }
        for name, row in zip(names, counts, strict=True)
        if row.any()
    }


def _write_splits(catalogue: Catalogue, splits: Splits, folder: Path) -> Entry:
    manifest: Entry = {"train": {}, "dev": {}, "test": {}}
    contents = {}
    for period, samples in splits.train.items():
        file = f"{period}/train.parquet"
        contents[folder / file] = {f"seed_{seed}": rows for seed, rows in samples.items()}
        manifest["train"][str(period)] = {
            str(seed): _describe(catalogue, rows, file) | {"column": f"seed_{seed}"}
            for seed, rows in samples.items()
        }
    for split, by_period in {"dev": splits.dev, "test": splits.test}.items():
        for period, rows in by_period.items():
            file = f"{period}/{split}.parquet"
            contents[folder / file] = {"": rows}
            manifest[split][str(period)] = _describe(catalogue, rows, file)
    export(catalogue, contents)
    return manifest


def _write_corpora(
    own: Catalogue,
    tests: TestTexts,
    model: str,
    settings: Pretraining,
    shuffle: bool,
    folder: Path,
    notes: list[str],
) -> Entry:
    with ExitStack() as stack, _blaming(f"models.{model}.pretrain"):
        catalogue = own
        if settings.source:
            spool = stack.enter_context(TemporaryFile(dir=folder))
            catalogue = build_catalogue(read_own_files(settings, None), settings, spool)
            notes += (f"The corpus of {model}: {note}" for note in catalogue.dates.notes())
        corpora = draw_corpora(catalogue, settings, tests.found_in(catalogue), shuffle)
        files = {cutoff: f"corpora/{model}/{cutoff}.parquet" for cutoff in corpora}
        export(catalogue, {folder / files[c]: {"": rows} for c, rows in corpora.items()}, ("text",))
        return {
            c: _describe(catalogue, rows, files[c]) | {"labels": {}} for c, rows in corpora.items()
        }


def write_partition(
    name: str,
    task: Partitioning,
    seeds: list[int],
    pretraining: dict[str, Pretraining],
    shuffle: bool,
    manifest_path: str,
) -> None:
    """The task's folder is replaced only once everything is written."""
    target = Path(manifest_path)
    with replacing(target.parent, folder=True) as folder, TemporaryFile(dir=folder.parent) as spool:
        with _blaming(f"tasks.{name}"):
            catalogue = catalogue_task(task, spool)
            timeline = place_rows(catalogue, task, shuffle)
            splits = draw_splits(catalogue, timeline, task, seeds)
        manifest = _write_splits(catalogue, splits, folder)
        notes = _notes(catalogue, timeline, splits)
        if pretraining:
            test_rows = np.concatenate(list(splits.test.values()))
            tests = TestTexts(catalogue, test_rows, with_targets=not task.kind.has_labels)
            manifest["corpora"] = {
                model: _write_corpora(catalogue, tests, model, settings, shuffle, folder, notes)
                for model, settings in pretraining.items()
            }
        labels = np.unique(catalogue.label[catalogue.fate == KEPT])
        manifest["labels"] = [catalogue.labels[label] for label in labels if label]
        manifest["rows"] = _count_fates(catalogue, timeline)
        write_json(folder / target.name, manifest | ({"notes": notes} if notes else {}))
