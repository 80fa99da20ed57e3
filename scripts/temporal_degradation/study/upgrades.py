"""What `on_upgrade` decides, before a run replaces anything."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from glob import iglob
from pathlib import Path

from temporal_degradation.core.errors import StudyError, listing
from temporal_degradation.store.manifest import Manifest
from temporal_degradation.store.paths import KEPT_PARTITION, Cell
from temporal_degradation.store.records import read_record
from temporal_degradation.study.ledger import Ledger, State, tool_changes
from temporal_degradation.study.planning import Plan
from temporal_degradation.study.recipes import Fit, Predict, Pretrain, Recipe
from temporal_degradation.study.steps import Step, partition_of

Trial = Callable[[str], Manifest]  # partitions a task aside, with today's code
Threats = dict[Step, tuple[str, ...]]  # costly results that an upgrade would replace, and why
OTHER_ROWS = "the new partitioning chooses other rows"
_NOUNS = {Predict: "cell", Fit: "fit", Pretrain: "pretraining"}


def _costly_models(plan: Plan, task: str) -> list[str]:
    return [name for name in plan.study.models_by_task[task] if plan.study.models[name].isolated]


def _finished(plan: Plan, task: str) -> Iterator[Recipe]:
    """The costly results on disk, which can be listed without a partition."""
    for model in _costly_models(plan, task):
        for kind in _NOUNS:
            for path in iglob(kind(Cell(task, model, *"****")).output):
                axes = dict(part.split("=", 1) for part in Path(path).parts if "=" in part)
                yield kind(Cell(task, model, **axes))


def _in_state(ledger: Ledger, task: str, state: State) -> Threats:
    plan = ledger.plan
    models = _costly_models(plan, task)
    steps = ledger.ancestry(Predict(cell) for m in models for cell in plan.cells(task, m))
    return {s: found.reasons for s in steps if (found := ledger.judge(s)).state is state}


def _has_other_tools(ledger: Ledger, step: Recipe) -> bool:
    record = read_record(step.record)
    today = ledger.plan.fingerprints.model_tools(step.cell.model)
    return record is None or any(tool_changes(record, today))


def _threats_on_partition(ledger: Ledger, task: str) -> Threats:
    """The partition may have been replaced while a model was out of the study, or by force."""
    data = ledger.plan.fingerprints.data(task)
    return _in_state(ledger, task, State.UPGRADED) | {
        step: (OTHER_ROWS,)
        for step in _in_state(ledger, task, State.OTHER_ROWS)
        if (record := ledger.judge(step).record) and record.data == data
    }


def _threats(ledger: Ledger, task: str, trial: Trial | None) -> Threats:
    plan, partition = ledger.plan, partition_of(task)
    found, basis = ledger.judge(partition), partition.basis(plan)
    if found.stands:
        return _threats_on_partition(ledger, task)
    finished = list(_finished(plan, task))
    if found.record:
        is_new_code = any(tool_changes(found.record, basis.tools))
    else:  # its record is lost, so the cells have to say
        records, today = (
            (read_record(s.record) for s in finished),
            plan.fingerprints.partitioner(task),
        )
        is_new_code = any(not record or record.partitioner != today for record in records)
    if not finished or not (is_new_code or any(_has_other_tools(ledger, s) for s in finished)):
        return {}
    if trial is None:
        is_same_data = found.state is State.UPGRADED
        return _in_state(ledger, task, State.UPGRADED) if is_same_data else {}
    return _threats_of_trial(ledger, task, trial, is_new_code)


def _keep_partition(ledger: Ledger, task: str) -> Threats:
    partition = partition_of(task)
    mark = Path(partition.path(KEPT_PARTITION) + partition.basis(ledger.plan).fingerprint())
    mark.parent.mkdir(parents=True, exist_ok=True)
    mark.touch()
    del ledger.judged[partition]
    return _threats_on_partition(ledger, task)


def _threats_of_trial(ledger: Ledger, task: str, trial: Trial, is_new_code: bool) -> Threats:
    plan, found = ledger.plan, ledger.judge(partition_of(task))
    can_stay = found.state is State.UPGRADED and found.record and found.record.is_verified
    stays = can_stay and plan.study.on_upgrade == "keep"
    tried = Ledger(Plan(plan.study, plan.fingerprints), ledger.format1)
    try:
        tried.plan.replace_manifest(task, trial(task))
    except StudyError as error:
        if not can_stay:
            raise
        if stays:
            return _keep_partition(ledger, task)
        refusal = f"this version refuses what the earlier one took ({str(error).strip()})"
        return dict.fromkeys(_finished(plan, task), (refusal,))
    moved = _in_state(tried, task, State.OTHER_ROWS) if is_new_code else {}
    if moved and stays:
        return _keep_partition(ledger, task)
    why = OTHER_ROWS
    if not can_stay:
        also = listing(found.reasons or ["the old partition is gone"], most=2)
        why = f"their rows change, perhaps through the new partitioning ({also})"
    return _in_state(tried, task, State.UPGRADED) | dict.fromkeys(moved, (why,))


def adopt_format1(ledger: Ledger, task: str) -> None:
    """Against the partition that they were made from, so before that is replaced."""
    plan, partition = ledger.plan, partition_of(task)
    if os.path.exists(partition.output) and read_record(partition.record) is None:
        ledger.judge(partition)
        for model in _costly_models(plan, task):
            cells = filter(plan.is_in_partition, plan.cells(task, model))
            for step in ledger.ancestry(map(Predict, cells)):
                if read_record(step.record) is None:
                    ledger.format1.record(step, plan)


def describe(threats: Threats) -> Iterable[str]:
    counts: dict[str, Counter[type]] = defaultdict(Counter)
    reasons: dict[str, dict[str, None]] = defaultdict(dict)
    for step, why in threats.items():
        name = f"{step.cell.model} on {step.cell.task}"
        counts[name][type(step)] += 1
        reasons[name] |= dict.fromkeys(why)
    for name, count in counts.items():
        work = (f"{n:,} {noun}{'s' * (n > 1)}" for k, noun in _NOUNS.items() if (n := count[k]))
        yield f"  {name}: {', '.join(work)}, because {'; '.join(reasons[name])}."


def decide(ledger: Ledger, tasks: Iterable[str], trial: Trial | None = None) -> None:
    """Raises unless the run may go on. A dry run has no `trial`, and sees less."""
    study, threats = ledger.plan.study, Threats()
    for task in tasks:
        adopt_format1(ledger, task)
        threats |= _threats(ledger, task, trial) if study.on_upgrade != "redo" else {}
    if not threats:
        return
    if study.on_upgrade == "ask":
        problem = "An upgrade of tdeval or of a library would replace finished, costly work:"
        advice = [
            "Nothing was replaced. Choose in the config, or once with `--config on_upgrade=redo`:",
            "  on_upgrade: redo   makes them again. A server's saved answers are used again.",
            "  on_upgrade: keep   keeps them, and the results say which version made them.",
        ]
    else:
        problem = "`on_upgrade` is keep, but this finished, costly work cannot be kept:"
        advice = [
            "None of it was replaced. Undo any change of your own, or have it made again: all of",
            "it with `--config on_upgrade=redo`, or one model's by deleting its folders in",
            "results/cells, results/models and results/pretrained.",
        ]
    raise StudyError("\n".join([problem, *describe(threats), *advice]))
