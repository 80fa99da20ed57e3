"""Numbers and names as people read them."""

import math
from collections.abc import Mapping
from typing import Any

from temporal_degradation.tasks.metrics.registry import METRICS

AXIS_NAMES = {"finetuning": "fine-tuning", "pretraining": "pretraining"}
METRIC_NAMES = {name: metric.label for name, metric in METRICS.items()}


def origin_mark(citation: str) -> str:
    """What stands beside a score table's numbers, so that they are not taken for ours."""
    return "published scores, not ours" if citation else "scores computed elsewhere"


def is_missing(value: Any) -> bool:
    return value is None or value == "" or value != value


def metric_label(metric: str) -> str:
    return METRIC_NAMES.get(metric, metric)


def number(value: Any, decimals: int = 2) -> str:
    """Small values get more decimals, so that an interval's end shows its sign."""
    if is_missing(value):
        return ""
    value = round(float(value), 9) + 0.0
    if 0 < abs(value) < 10 ** (1 - decimals):
        decimals = min(1 - math.floor(math.log10(abs(value))), decimals + 2)
    return f"{value:.{decimals}f}"


def p_value(value: Any) -> str:
    return "" if is_missing(value) else "<0.001" if float(value) < 0.001 else f"{float(value):.3f}"


def interval(row: Mapping[str, Any], name: str) -> str:
    low, high = row.get(f"{name}_low"), row.get(f"{name}_high")
    return "" if is_missing(low) else f"{number(low)} to {number(high)}"


def with_interval(row: Mapping[str, Any], name: str) -> str:
    bounds = interval(row, name)
    return number(row.get(name)) + (f" ({bounds})" if bounds else "")


def years(age: float) -> str:
    amount, unit = (age * 12, "month") if age < 1 else (age, "year")
    return f"{round(amount, 1):g} {unit}" + ("" if round(amount, 1) == 1 else "s")
