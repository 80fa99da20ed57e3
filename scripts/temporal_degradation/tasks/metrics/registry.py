"""The metrics of each task type, the primary one first. Each module has a `measure`."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

METRICS = {
    "classification": {"accuracy": "accuracy", "macro_f1": "macro_f1"},
    "summarization": {"rougeL": "rouge"},
}
LIBRARIES = {"classification": (), "summarization": ("rouge-score", "nltk", "regex")}


def metric_modules(task_type: str) -> list[str]:
    return [f"{__package__}.{module}" for module in METRICS[task_type].values()]


def measures(task_type: str) -> dict[str, Callable[..., Any]]:
    modules = map(import_module, metric_modules(task_type))
    return {name: m.measure for name, m in zip(METRICS[task_type], modules, strict=True)}
