"""`tdeval status`: what a run would redo, why, and for about how long. It starts no job."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from statistics import fmean

from tabulate import tabulate

from temporal_degradation.core.errors import listing
from temporal_degradation.core.files import read_json
from temporal_degradation.store.paths import LAST_RUN, Cell
from temporal_degradation.store.records import changes
from temporal_degradation.study.fingerprints import Fingerprints
from temporal_degradation.study.format1 import Format1
from temporal_degradation.study.ledger import Ledger, State
from temporal_degradation.study.loading import load_study
from temporal_degradation.study.planning import Plan
from temporal_degradation.study.recipes import Predict, Score
from temporal_degradation.study.steps import Step, partition_of
from temporal_degradation.study.upgrades import adopt_format1

SECONDS_TO_START_A_JOB = 0.003
COUNTS = ("current", "kept", "stale", "missing")


@dataclass
class Standing:
    """Of one model on one task."""

    task: str
    model: str
    counts: Counter[str] = field(default_factory=Counter)  # empty if it is not partitioned yet
    reasons: Counter[str] = field(default_factory=Counter)  # each with the cells that it is for
    seconds: float | None = None
    needs_choice: bool = False


def _data_changes(ledger: Ledger, task: str, model: str) -> list[str]:
    """What may give the model other rows. Only partitioning again can tell which."""
    partition = partition_of(task)
    record = ledger.judge(partition).record
    if not record or not record.is_verified:
        return ["the partition is not known to be of today's data and settings"]
    return [
        change
        for change in changes(record.inputs, partition.basis(ledger.plan).inputs)
        if not change.startswith(("`seeds`", "`models."))
        or (change.startswith(f"`models.{model}.") and ".cutoffs`" not in change)
    ]


def _seconds(ledger: Ledger, steps: dict[Step, bool], new_cells: int) -> float | None:
    """Each job is taken to last as long as those of its kind did, on average."""
    times, due = defaultdict(list), Counter(type(step) for step in steps if steps[step])
    for step in steps:
        if (record := ledger.judge(step).record) and record.seconds is not None:
            times[type(step)].append(record.seconds + SECONDS_TO_START_A_JOB)
    if due.keys() - times.keys() or (new_cells and Score not in times):
        return None
    a_cell = sum(map(sum, times.values())) / max(len(times[Score]), 1)
    return sum(count * fmean(times[kind]) for kind, count in due.items()) + new_cells * a_cell


def _standing(ledger: Ledger, task: str, model: str) -> Standing:
    plan, standing = ledger.plan, Standing(task, model)
    planned = plan.cells(task, model)
    cells: list[Cell] = list(filter(plan.is_in_partition, planned))
    needed = [parent for cell in {*planned} - {*cells} for parent in Predict(cell).parents(plan)]
    due, data_changes = ledger.to_do(map(Score, cells), needed), _data_changes(ledger, task, model)
    standing.counts["missing"] = len(planned) - len(cells)
    for cell in cells:
        state, reasons, record = ledger.judge(Score(cell))
        predicted = ledger.judge(Predict(cell))
        standing.needs_choice |= predicted.state is State.UPGRADED
        if state is State.MISSING or predicted.state is State.MISSING:
            standing.counts["missing"] += 1
            continue
        if predicted.reasons and (not record or predicted.state is not State.KEPT):
            reasons = predicted.reasons  # which say more than that it is to be scored again
        if data_changes or due[Score(cell)]:
            name = "stale"
            reasons = (*data_changes, *reasons) or (
                "weights that are gone must be made again for another cell",
            )
        else:
            name = "kept" if state is State.KEPT else "current"
        standing.counts[name] += 1
        standing.reasons.update(reasons)
    steps = dict.fromkeys(due, True) if data_changes else due
    standing.seconds = _seconds(ledger, steps, len(planned) - len(cells))
    standing.needs_choice &= plan.study.models[model].isolated
    return standing


def _duration(seconds: float | None) -> str:
    if not seconds:
        return "unknown" if seconds is None else ""
    for unit, size in {"days": 86_400, "h": 3600, "min": 60}.items():
        if seconds >= 2 * size:
            return f"{seconds / size:.0f} {unit}"
    return f"{max(seconds, 1):.0f} s"


def _table(standings: list[Standing]) -> str:
    names = [n for n in COUNTS if n != "kept" or any(s.counts[n] for s in standings)]
    rows = [
        [s.task, s.model, *(s.counts[n] if s.counts else "?" for n in names), _duration(s.seconds)]
        for s in standings
    ]
    return str(tabulate(rows, ["task", "model", *names, "time to go"], disable_numparse=True))


def _explanations(ledger: Ledger, standings: list[Standing]) -> Iterator[str]:
    for task in ledger.plan.study.models_by_task:
        found = ledger.judge(partition_of(task))
        if found.state is State.MISSING:
            yield f"{task} is not partitioned yet, so its cells cannot be counted."
        elif found.state is State.KEPT:
            yield f"{task} keeps its rows from an earlier version, although today's would differ."
        elif not found.stands:
            yield (
                f"{task} will be partitioned again, because {listing(found.reasons)}. "
                "A cell is then redone only if its rows or its model have changed."
            )
    for s in standings:
        for reason, cells in s.reasons.most_common(5):
            yield f"{s.model} on {s.task}, {cells:,} cell{'s' * (cells > 1)}: {reason}."
    waiting = sorted({s.model for s in standings if s.needs_choice})
    if waiting and ledger.plan.study.on_upgrade != "redo":
        yield (
            f"A run will stop until `on_upgrade` says what to do with {listing(waiting)}."
            if ledger.plan.study.on_upgrade == "ask"
            else f"A run will stop, because the cells of {listing(waiting)} cannot be kept."
        )


def _outlook(ledger: Ledger, standings: list[Standing]) -> str:
    known = sum(s.seconds or 0 for s in standings)
    sentences = [f"The cells to make take about {_duration(known)}, one job at a time."] * (
        known > 0
    )
    if unknown := sorted({s.model for s in standings if s.seconds is None}):
        sentences.append(f"No job has been timed yet for {listing(unknown)}.")
    is_settled = all(ledger.judge(partition_of(s.task)).stands for s in standings)
    return " ".join(sentences) or "No cell is left to make." * is_settled


def describe_status(config_files: list[str]) -> str:
    """In the study's folder. Checkpoints count as the last run found them on the hub."""
    conda = os.path.exists(LAST_RUN) and read_json(LAST_RUN)["conda"]
    study = load_study(config_files, conda=conda)
    ledger = Ledger(Plan(study, Fingerprints(study, conda, ask_hub=False)), Format1())
    standings = []
    for task, models in study.models_by_task.items():
        adopt_format1(ledger, task)
        is_partitioned = ledger.judge(partition_of(task)).state is not State.MISSING
        standings += [
            _standing(ledger, task, model) if is_partitioned else Standing(task, model)
            for model in models
        ]
    parts = [
        _table(standings),
        "\n".join(_explanations(ledger, standings)),
        _outlook(ledger, standings),
    ]
    return "\n\n".join(filter(None, parts))
