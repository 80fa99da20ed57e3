"""What became of a task's rows, and how its periods differ."""

import json
import re
from collections import Counter
from statistics import median
from typing import Any

import pyarrow.dataset as ds

from temporal_degradation.core.files import write_json
from temporal_degradation.store.manifest import Manifest

SAMPLE_ROWS = 500
TOP_WORDS = 1000
ALWAYS_LISTED = (
    "empty_text",
    "no_label",
    "no_date",
    "duplicate",
    "outside_periods",
    "text_in_test",
)


def _sample_texts(manifest: Manifest, period: str) -> list[str]:
    """Positions follow a hash, so the first ones are a random sample."""
    test = period in manifest.eval_periods
    path = manifest.test(period).path if test else manifest.train(period, manifest.seeds[0]).path
    rows = ds.dataset(path).to_table(["text", "position"], ds.field("position") < SAMPLE_ROWS)
    return list(rows.sort_by("position")["text"].to_pylist())


def _shares(counts: dict[str, int]) -> str | None:
    total = sum(counts.values())
    shares = {label: round(count / total, 4) for label, count in counts.items()}
    return json.dumps(shares, ensure_ascii=False) if shares else None


def _overlap(one: set[str], other: set[str]) -> float | None:
    return round(len(one & other) / len(one | other), 4) if one or other else None


def _labels(manifest: Manifest, period: str) -> dict[str, Any]:
    def in_every_sample(of: str) -> set[str]:
        return set.intersection(*map(set, manifest.train_labels(of)))

    row: dict[str, Any] = {}
    if period in manifest.train_periods:
        row["train_label_shares"] = _shares(manifest.train_labels(period)[0])
    if period in manifest.eval_periods:
        tested = manifest.test_labels(period)
        seen = [in_every_sample(other) for other in manifest.train_periods]
        row["test_label_shares"] = _shares(tested)
        for name, known in {
            "never": set.union(*seen),
            "not_always": set.intersection(*seen),
        }.items():
            unseen = sorted(tested.keys() - known)
            row[f"labels_{name}_in_training"] = (
                json.dumps(unseen, ensure_ascii=False) if unseen else None
            )
    return row


def audit(task: str, output: str) -> None:
    manifest = Manifest(task)
    rows, vocabularies = [], []
    for period, fates in manifest.fates.items():
        dropped = dict.fromkeys(ALWAYS_LISTED, 0) | {k: n for k, n in fates.items() if k != "kept"}
        row: dict[str, Any] = {
            "task": task,
            "period": period,
            "read": sum(fates.values()),
            "kept": fates.get("kept", 0),
            "dropped": sum(dropped.values()),
            **{f"dropped_{reason}": count for reason, count in dropped.items()},
        }
        if period in manifest.train_periods:
            row["train"] = manifest.train(period, manifest.seeds[0]).rows
            row["dev"] = manifest.dev(period).rows
        if period in manifest.eval_periods:
            row["test"] = manifest.test(period).rows
        if "train" in row or "test" in row:
            texts = _sample_texts(manifest, period)
            words = Counter(re.findall(r"\w+", " ".join(texts).casefold()))
            vocabularies.append({word for word, _ in words.most_common(TOP_WORDS)})
            row |= _labels(manifest, period)
            row["median_words"] = median(len(text.split()) for text in texts)
            row["median_characters"] = median(map(len, texts))
            if len(vocabularies) > 1:
                row["vocabulary_overlap_previous"] = _overlap(*vocabularies[-2:])
                row["vocabulary_overlap_first"] = _overlap(vocabularies[0], vocabularies[-1])
        rows.append(row)
    write_json(output, {"audit": rows, "data_notes": [f"{task}: {n}" for n in manifest.notes]})
