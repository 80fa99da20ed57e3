"""results/study.json: the settings and versions behind the results."""

import platform
from typing import Any

from temporal_degradation.core.versions import version
from temporal_degradation.presets.registry import find_preset
from temporal_degradation.study.config import Study
from temporal_degradation.study.fingerprints import Fingerprints

_LIBRARIES = (
    "temporal-degradation-eval",
    "snakemake",
    "numpy",
    "scipy",
    "rouge-score",
    "matplotlib",
)


def describe_study(study: Study, fingerprints: Fingerprints) -> dict[str, Any]:
    """Resources are left out, because changing them reruns nothing."""
    settings = study.model_dump(mode="json", by_alias=True, exclude_none=True)
    for model in settings["models"].values():
        del model["resources"]
    versions = {"python": platform.python_version()} | {name: version(name) for name in _LIBRARIES}
    return {
        "fingerprint": fingerprints.study(),
        "settings": settings,
        "models_by_task": study.models_by_task,
        "controls": study.controls,
        "notes": {name: find_preset(t.preset).note for name, t in study.tasks.items() if t.preset},
        "versions": versions,
        "model_versions": {
            m: fingerprints.versions(m) | fingerprints.checkpoints(m) for m in study.models
        },
    }
