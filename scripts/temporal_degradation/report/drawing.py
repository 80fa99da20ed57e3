"""The jobs that draw figures."""

import re
from collections import defaultdict
from pathlib import Path

from temporal_degradation.analysis.grid import PRETRAINING, Grid, Row
from temporal_degradation.analysis.jobs import load_grids
from temporal_degradation.analysis.tables import GridKey
from temporal_degradation.core.digests import digest
from temporal_degradation.core.files import read_json, replacing, write_json
from temporal_degradation.report.canvas import shorten
from temporal_degradation.report.curves import loss_against_age, relative_boxes, score_against_gap
from temporal_degradation.report.formatting import (
    AXIS_NAMES,
    METRIC_NAMES,
    metric_label,
    origin_mark,
)
from temporal_degradation.report.heatmaps import Panel, display_scale, heatmaps, panels_of

PANELS_A_FIGURE = 12


def folder_name(name: str) -> str:
    """A score table's names are any text; a suffix keeps those that had to change distinct."""
    safe = re.sub(r"[^A-Za-z0-9_-]+", "_", name)[:40]
    return safe if safe == name else f"{safe}-{digest(name)[:6]}"


def _draw_grid(key: GridKey, grid: Grid, staleness: list[Row], mark: str, folder: Path) -> None:
    task, model, metric = key
    label = shorten(metric_label(metric), 30)
    title = f"{shorten(task)} · {shorten(model)} · {label}"
    rows = [row for row in staleness if (row["task"], row["model"], row["metric"]) == key]
    heatmaps(title, mark or "Outlined cells are aligned in time", panels_of(grid)).save(
        folder / "heatmap"
    )
    score_against_gap(title, mark or "One line for each test set", grid, label).save(folder / "gap")
    subtitle = mark or "Loss relative to a model that is one period old"
    loss_against_age(title, subtitle, grid.axes, rows).save(folder / "staleness")


def draw_model(gathered: str, analysis: str, folder: str) -> None:
    primary = read_json(gathered)["primary"]
    key, grid = next((key, grid) for key, grid in load_grids(gathered).items() if key[2] == primary)
    _draw_grid(key, grid, read_json(analysis)["staleness"], "", Path(folder))


def _draw_overviews(grids: dict[GridKey, Grid], mark: str, folder: Path) -> list[dict[str, str]]:
    """A model across all its tasks, as in the paper's Figures 3, 4 and 12."""
    panels: dict[tuple[str, str], list[Panel]] = defaultdict(list)
    for (task, model, metric), grid in grids.items():
        for axis in grid.axes:
            panels[model, axis].append(
                (shorten(f"{task} ({metric_label(metric)})", 35), grid, axis)
            )
    figures = []
    for (model, axis), found in sorted(panels.items()):
        if not 1 < len(found) <= PANELS_A_FIGURE:
            continue
        drawings = {axis: (heatmaps, f"{AXIS_NAMES[axis]} against evaluation period", found)}
        if axis == PRETRAINING:
            boxes = [grid for _, grid, _ in found]
            drawings["relative"] = (relative_boxes, "relative score against pretraining gap", boxes)  # type: ignore[assignment]
        for name, (draw, subject, content) in drawings.items():
            stem, title = f"{folder_name(model)}.{name}", f"{shorten(model)}: {subject}"
            draw(title, mark, content).save(folder / stem)
            figures.append({"file": f"{stem}.png", "title": title})
    return figures


def _explain_scale(metric: str, grid: Grid) -> str:
    """For a metric that we do not know, whose table may lack a setting."""
    if metric in METRIC_NAMES:
        return ""
    direction = f"{'Lower' if grid.lower_is_better else 'Higher'} is taken to be better."
    if display_scale(grid) == 100:
        return direction
    return f"{direction} These scores exceed 1, so note that 100 points are one unit of {metric}."


def draw_score_table(gathered: str, analysis: str, citation: str, output: str) -> None:
    grids, staleness = load_grids(gathered), read_json(analysis)["staleness"]
    mark = f"{origin_mark(citation).capitalize()}: {shorten(citation or Path(output).name, 70)}"
    with replacing(output, folder=True) as root:
        index = []
        for key, grid in grids.items():
            folder = Path(*map(folder_name, key))
            (root / folder).mkdir(parents=True)
            _draw_grid(key, grid, staleness, mark, root / folder)
            index.append(
                {"names": key, "folder": str(folder), "scale": _explain_scale(key[2], grid)}
            )
        write_json(
            root / "index.json", {"grids": index, "overviews": _draw_overviews(grids, mark, root)}
        )
