"""How a set of grids fills the result tables."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping

from temporal_degradation.analysis.comparisons import compare
from temporal_degradation.analysis.degradation import analyse_grid
from temporal_degradation.analysis.grid import Grid, Row
from temporal_degradation.tasks.metrics.registry import METRICS

GridKey = tuple[str, str, str]  # task, model, metric


def our_scale(name: str) -> int:
    return METRICS[name].points_per_score * (-1 if METRICS[name].lower_is_better else 1)


def group_into_grids(rows: Iterable[Row], scale: Callable[[str], int]) -> dict[GridKey, Grid]:
    """`scale` gives a metric's points for a score of 1, negative if lower is better."""
    grouped = defaultdict(list)
    for row in rows:
        grouped[row["task"], row["model"], row["metric"]].append(row)
    return {key: Grid.from_rows(grouped[key], scale(key[2])) for key in sorted(grouped)}


def analyse_grids(origin: str, grids: Mapping[GridKey, Grid]) -> dict[str, list[Row]]:
    tables: dict[str, list[Row]] = {"degradation": [], "staleness": []}
    for (task, model, metric), grid in grids.items():
        names = {"origin": origin, "task": task, "model": model, "metric": metric}
        for table, rows in zip(tables.values(), analyse_grid(grid), strict=True):
            table += [names | row for row in rows]
    return tables


def compare_grids(origin: str, grids: Mapping[GridKey, Grid]) -> list[Row]:
    rivals: dict[tuple[str, str], dict[str, Grid]] = defaultdict(dict)
    for (task, model, metric), grid in grids.items():
        rivals[task, metric][model] = grid
    return [
        {"origin": origin, "task": task, "metric": metric} | row
        for (task, metric), models in rivals.items()
        for row in compare(models)
    ]
