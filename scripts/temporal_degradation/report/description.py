"""study.json and versions.csv: the settings and versions behind the results."""

import platform
from collections import Counter
from collections.abc import Mapping
from typing import Any

from temporal_degradation.core.versions import version
from temporal_degradation.presets.registry import find_preset
from temporal_degradation.store.paths import COMPUTED
from temporal_degradation.store.records import CODE, RELEASE, Facts
from temporal_degradation.study.config import Study
from temporal_degradation.study.fingerprints import Fingerprints
from temporal_degradation.study.format1 import FORMAT_1
from temporal_degradation.study.ledger import Ledger, State
from temporal_degradation.study.recipes import Predict
from temporal_degradation.study.steps import Step, partition_of

_LIBRARIES = (
    "temporal-degradation-eval",
    "snakemake",
    "numpy",
    "scipy",
    "rouge-score",
    "matplotlib",
)
_KEPT = {
    (False, False): "",
    (True, False): "cells",
    (False, True): "partition",
    (True, True): "both",
}


def describe_study(study: Study, fingerprints: Fingerprints) -> dict[str, Any]:
    versions = {"python": platform.python_version()} | {name: version(name) for name in _LIBRARIES}
    return {
        "fingerprint": fingerprints.study().fingerprint(),
        "settings": study.described(),
        "models_by_task": study.models_by_task,
        "controls": study.controls,
        "notes": {name: find_preset(t.preset).note for name, t in study.tasks.items() if t.preset},
        "versions": versions,
        "model_versions": {
            m: fingerprints.versions(m) | fingerprints.checkpoints(m) for m in study.models
        },
    }


def _describe_tools(made_by: list[Facts], imported: Mapping[str, list[str]]) -> str:
    """Such as "tdeval 0.1.0 (code 1f3a9c20), torch 2.13.0"."""

    def one(tools: Facts) -> str:
        libraries = {n: v for n, v in tools.items() if v and n not in (RELEASE, CODE)}
        libraries |= {name: found[0] for name, found in imported.items()}
        ours = f"tdeval {tools[RELEASE]} (code {str(tools[CODE])[1:9]})"
        return ", ".join([ours, *(f"{n} {v.lstrip('#')}" for n, v in sorted(libraries.items()))])

    return ", from a fit by ".join(map(one, made_by))


def describe_versions(ledger: Ledger, task: str, model: str) -> list[dict[str, Any]]:
    """A model's rows of versions.csv. What is current is as today's release would make it."""

    def made_by(step: Step, today: Facts) -> tuple[bool, str]:
        state, _, record = ledger.judge(step)
        assert record
        is_kept = state is State.KEPT
        return is_kept, _describe_tools(record.made_by if is_kept else [today], record.imported)

    fingerprints = ledger.plan.fingerprints
    has_old_rows, partitioned_by = made_by(partition_of(task), fingerprints.partition(task).tools)
    today, runs_users_code = (
        fingerprints.model_tools(model),
        ledger.plan.study.models[model].runs_users_code,
    )
    counts = Counter(made_by(Predict(cell), today) for cell in ledger.plan.cells(task, model))
    return [
        {"origin": COMPUTED, "task": task, "model": model, "cells": cells}
        | {"kept": _KEPT[is_kept, has_old_rows], "made_by": tools, "partitioned_by": partitioned_by}
        | {"is_untraced": runs_users_code and FORMAT_1.lstrip("#") in tools}
        for (is_kept, tools), cells in counts.items()
    ]
