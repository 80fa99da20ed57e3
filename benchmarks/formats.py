"""The time from each format to a partition, against CSV with the same rows."""

import bz2
import gzip
import json
import lzma
import time
import zipfile
from collections.abc import Callable
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
import pyarrow as pa
from backports import zstd

from reference import sentences
from temporal_degradation.partition.job import partition
from temporal_degradation.presets.task import Task
from temporal_degradation.reading.unpacking import unpack

ROWS, REPEATS = 200_000, 3


def write_files(table: pd.DataFrame) -> dict[str, dict[str, Any]]:
    """Each file's name, with the settings that it needs."""
    csv, records = table.to_csv(index=False).encode(), table.to_dict("records")
    Path("a.csv").write_bytes(csv)
    for ending, module in {"gz": gzip, "zst": zstd, "bz2": bz2, "xz": lzma}.items():
        Path(f"a.csv.{ending}").write_bytes(module.compress(csv))
    with zipfile.ZipFile("a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write("a.csv")
    table.to_csv("escaped.csv", index=False, doublequote=False, escapechar="\\")
    table.to_parquet("a.parquet")
    table.drop(columns="date").assign(year=table.date.str[:4]).to_parquet(
        "folders", partition_cols=["year", "label"]
    )
    arrow = pa.Table.from_pandas(table)
    with pa.ipc.new_stream("a.arrow", arrow.schema) as writer:
        writer.write_table(arrow, 1000)
    Path("a.json").write_text(json.dumps({"data": records}))
    as_lines = {
        "a.jl": records,
        "pages.jl": [{"data": records[i : i + 100]} for i in range(0, len(records), 100)],
        "nested.jl": [{"post": row} for row in records],
        "tokens.jl": [row | {"text": row["text"].split()} for row in records],
    }
    for name, values in as_lines.items():
        Path(name).write_text("".join(f"{json.dumps(value)}\n" for value in values))
    nested = {"columns": {"text": "post.text", "target": "post.label", "date": "post.date"}}
    names = sorted((path.name for path in Path().iterdir()), key=lambda name: name != "a.csv")
    return {name: {} for name in names} | {
        "nested.jl": nested,
        "escaped.csv": {"backslash_escapes": True},
    }


def fastest(work: Callable[..., object], *arguments: Any) -> float:
    times = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        work(*arguments)
        times.append(time.perf_counter() - start)
    return min(times)


def only_unpack(task: Task) -> None:
    for file in (file for path in task.files() for file in unpack(path) if not file.is_plain):
        with file.open() as stream:
            while stream.read(1 << 20):
                pass


if __name__ == "__main__":
    drawn = sentences().sample(ROWS, replace=True, random_state=0).reset_index(drop=True)
    text = drawn.index.astype(str) + ' "' + drawn.sentence + '" ' + drawn.sequel.str[:200]
    dates = [f"{2015 + i % 4}-{1 + i % 11:02}-{1 + i % 27:02}" for i in range(ROWS)]
    with TemporaryDirectory() as folder, chdir(folder):
        rows = []
        table = pd.DataFrame({"text": text, "label": drawn.party, "date": dates})
        for name, settings in write_files(table).items():
            task = Task.model_validate({"type": "classification", "source": name, **settings})
            seconds = fastest(partition, "t", task, [0], {}, False, "results/t/manifest.json")
            rows.append({"file": name, "seconds": seconds, "unpacking": fastest(only_unpack, task)})
        print(f"{ROWS:,} rows, {Path('a.csv').stat().st_size / 1e6:.0f} MB as CSV")
    times = pd.DataFrame(rows)
    times["speed against CSV"] = times.seconds[0] / (times.seconds - times.unpacking)
    print(times.round(2).to_markdown(index=False))
