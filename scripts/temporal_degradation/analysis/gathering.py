"""The job that gathers a model's cells into one file of score rows."""

from collections import Counter, defaultdict
from typing import Any

from temporal_degradation.core.files import read_json, write_json
from temporal_degradation.store.notes import Notes
from temporal_degradation.store.paths import COMPUTED, NONE, Cell


def _names(cell: Cell, *axes: str) -> dict[str, str]:
    periods = {f"{axis}_period": getattr(cell, axis).replace(NONE, "") for axis in axes}
    return {"origin": COMPUTED, "task": cell.task, "model": cell.model} | periods


def _truncation(notes: dict[Cell, Notes]) -> list[dict[str, Any]]:
    """Many cells share a sample, which counts once. The seeds' training samples add up."""
    samples: dict[tuple[Cell, str, str], dict[str, Any]] = defaultdict(dict)
    for cell, noted in notes.items():
        for split, counts in noted.get("truncation", {}).items():
            period, seed = (cell.eval, "") if split == "test" else (cell.train, cell.seed)
            samples[cell.pretraining(), split, period][seed] = counts
    table = []
    for (cell, split, period), by_seed in sorted(samples.items(), key=lambda entry: entry[0][1]):
        rows, truncated = (sum(c[name] for c in by_seed.values()) for name in ("rows", "truncated"))
        totals = {"rows": rows, "truncated": truncated, "share": truncated / rows}
        table.append({**_names(cell, "pretrain"), "split": split, "period": period, **totals})
    return table


def _used(notes: dict[Cell, Notes]) -> dict[str, str]:
    """Checkpoints of one model can differ in a setting, which then has each of its values."""
    values: dict[str, set[str]] = defaultdict(set)
    for noted in notes.values():
        for name, value in noted.get("used", {}).items():
            values[name].add(str(value))
    return {name: " or ".join(sorted(found)) for name, found in values.items()}


def gather(paths: list[str], primary: str, versions: list[dict[str, Any]], output: str) -> None:
    """`versions` are the model's rows of versions.csv."""
    rows, settings, notes, counts = [], {}, {}, Counter[str]()
    for scored in map(read_json, paths):
        cell, settings = Cell(**scored["cell"]), scored["settings"]
        notes[cell] = scored.get("notes", {})
        counts["unanswered"] += scored["unanswered"]
        counts.update({name: notes[cell].get(name, 0) for name in ("filtered", "sampled")})
        names = _names(cell, "pretrain", "train", "eval") | {"seed": int(cell.seed)}
        rows += [
            names | {"metric": metric, "score": score, "n": scored["n"]}
            for metric, score in scored["scores"].items()
        ]
    content = {"scores": rows, "settings": settings, "truncation": _truncation(notes), **counts}
    about = {"primary": primary, "used": _used(notes), "versions": versions, "files": paths}
    write_json(output, content | about)
