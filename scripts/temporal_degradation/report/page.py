"""The job that writes report.html: one file that opens offline."""

from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml
from jinja2 import Environment, StrictUndefined

from temporal_degradation.analysis.degradation import LONGPRE, POINTS
from temporal_degradation.core.files import read_json, remove, write_text
from temporal_degradation.report import formatting
from temporal_degradation.report.caveats import caveats
from temporal_degradation.report.findings import Finding, finding
from temporal_degradation.report.tables import Row, add_controls, audit_columns, collect
from temporal_degradation.store.paths import COMPUTED, FIGURE_NAMES, FIGURES, TABLE_FIGURES


@dataclass
class Subject:
    """A model on a task, by one metric."""

    task: str
    model: str
    metric: str
    figures: Path
    findings: list[Finding] = field(default_factory=list)
    unanswered: int = 0
    caveats: list[str] = field(default_factory=list)
    used: dict[str, str] = field(default_factory=dict)
    scale: str = ""


def _key(row: Row) -> tuple[str, ...]:
    return (row["origin"], row["task"], row["model"], row["metric"])


def _subjects(parts: list[dict[str, Any]], tables: Iterable[str]) -> dict[tuple[str, ...], Subject]:
    subjects = {}
    for part in parts:
        if "primary" in part:  # a model's gathered cells
            key = _key(part["scores"][0] | {"metric": part["primary"]})
            folder = Path(FIGURES.format(task=key[1], model=key[2]))
            subjects[key] = Subject(
                key[1],
                key[2],
                key[3],
                folder,
                unanswered=part["unanswered"],
                caveats=list(caveats(part)),
                used=part["used"],
            )
    for table in tables:
        root = Path(TABLE_FIGURES.format(table=table))
        for grid in read_json(root / "index.json")["grids"]:
            task, model, metric = grid["names"]
            subjects[table, task, model, metric] = Subject(
                task, model, metric, root / grid["folder"], scale=grid["scale"]
            )
    return subjects


def _origin(
    name: str, citation: str, subjects: dict[tuple[str, ...], Subject], rows: dict[str, list[Row]]
) -> dict[str, Any]:
    own = {table: [row for row in found if row["origin"] == name] for table, found in rows.items()}
    by_convention = {
        c: [row for row in own["degradation"] if row["convention"] == c] for c in (POINTS, LONGPRE)
    }
    root = Path(TABLE_FIGURES.format(table=name))
    overviews = [] if name == COMPUTED else read_json(root / "index.json")["overviews"]
    by_task = defaultdict(list)
    for key, subject in subjects.items():
        if key[0] == name:
            by_task[subject.task].append(subject)
    return (
        own
        | by_convention
        | {
            "name": name,
            "ours": name == COMPUTED,
            "mark": formatting.origin_mark(citation),
            "tasks": by_task,
            "overviews": [(figure["title"], root / figure["file"]) for figure in overviews],
        }
    )


def _remove_old_figures(study: dict[str, Any]) -> None:
    """Those of models that have left the study could be taken for current ones."""
    current = {
        Path(TABLE_FIGURES.format(table=table)) for table in study["settings"]["score_tables"]
    }
    for task, models in study["models_by_task"].items():
        current |= {Path(FIGURES.format(task=task, model=model)) for model in models}
    root = Path(TABLE_FIGURES).parent
    drawn = [*root.glob(f"{COMPUTED}/*/*/heatmap.png"), *root.glob("*/index.json")]
    for folder in {path.parent for path in drawn} - current:
        remove(folder)


def _embed(path: Path) -> str:
    return f"data:image/png;base64,{b64encode(path.read_bytes()).decode()}"


def write_report(study_path: str, part_paths: list[str], output: str) -> None:
    study, parts = read_json(study_path), list(map(read_json, part_paths))
    tables = study["settings"]["score_tables"]
    rows = {name: collect(name, parts) for name in ("degradation", "staleness", "comparisons")}
    add_controls(rows["degradation"], study["controls"])
    subjects, staleness = _subjects(parts, tables), defaultdict(list)
    for row in rows["staleness"]:
        staleness[_key(row)].append(row)
    for row in rows["degradation"]:
        if row["convention"] == POINTS and _key(row) in subjects:
            subjects[_key(row)].findings.append(finding(row, staleness[_key(row)]))
    audit = collect("audit", parts)

    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["lookup"] = lambda key, row: row[key]
    template = environment.from_string(Path(__file__).with_suffix(".html").read_text("utf-8"))
    page = template.render(
        show=formatting,
        embed=_embed,
        figure_names=FIGURE_NAMES,
        study=study,
        origins=[
            _origin(name, tables.get(name, {}).get("citation", ""), subjects, rows)
            for name in dict.fromkeys(key[0] for key in subjects)
        ],
        subjects=subjects.values(),
        audit=audit,
        data_notes=[note for part in parts for note in part.get("data_notes", [])],
        truncation=[
            row
            for rows in (part.get("truncation", []) for part in parts)
            if any(row["truncated"] for row in rows)
            for row in rows
        ],
        labelled=[r for r in audit if r.get("train_label_shares") or r.get("test_label_shares")],
        reasons=[column for column in audit_columns(audit) if column.startswith("dropped_")],
        metric_settings={m: s for part in parts for m, s in part.get("settings", {}).items() if s},
        settings=yaml.safe_dump(
            study["settings"], sort_keys=False, allow_unicode=True, default_flow_style=None
        ),
    )
    write_text(output, page)
    _remove_old_figures(study)
