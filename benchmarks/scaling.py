"""Each feature at two sizes, a tenfold apart, to show what grows faster than its work."""

import argparse
import json
import random
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Any

import pandas as pd

from harness import ROOT, measure, print_hardware, snakemake, write_study
from reference import MODELS, sentences
from temporal_degradation import analyse
from temporal_degradation.presets.newsroom import PERIODS

PARTITION = "results/partitions/t/manifest.json"
SENTENCES = list(sentences().sentence)
HOSTS = ("www.nytimes.com", "www.washingtonpost.com", "www.foxnews.com", "www.example.org")
Case = Callable[[Path, int], list[object]]  # prepares a folder for a size, and gives the command


def rows(count: int, length: int = 2) -> Iterator[dict[str, Any]]:
    draw = random.Random(0)
    for i in range(count):
        date = f"{2009 + i % 8}-{draw.randint(1, 12):02}-{draw.randint(1, 28):02}"
        text = " ".join(draw.choices(SENTENCES, k=length))
        yield {
            "id": str(10**18 + i),
            "date": date,
            "text": text,
            "label": draw.choice("01"),
            "summary": draw.choice(SENTENCES),
        }


def write_lines(path: Path, records: Iterator[dict[str, Any]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(path, "w") as file:
        file.writelines(json.dumps(record) + "\n" for record in records)


def partitioning(folder: Path, **task: Any) -> list[object]:
    write_study(folder, {"tasks": {"t": task}})
    return snakemake(PARTITION)


def own_file(ending: str, folder: Path, count: int) -> list[object]:
    table, path = pd.DataFrame(rows(count)), folder / f"data.{ending}"
    {
        "csv": partial(table.to_csv, index=False),
        "jsonl": partial(table.to_json, orient="records", lines=True),
        "json": partial(table.to_json, orient="records"),
        "parquet": table.to_parquet,
        "xlsx": partial(table.to_excel, index=False),
    }[ending.removesuffix(".gz")](path)
    return partitioning(folder, type="classification", source=path.name)


def drafting(folder: Path, count: int) -> list[object]:
    own_file("csv", folder, count)
    return [Path(sys.executable).with_name("tdeval"), "init", "new", "--from", "data.csv"]


def newsroom(preset: str, folder: Path, count: int) -> list[object]:
    def article(i: int, row: dict[str, Any]) -> dict[str, Any]:
        url = f"http://{HOSTS[i // 8 % 4]}/{row['date'][:4]}/{i}"
        stamp = row["date"].replace("-", "") + f"{i % 24:02}{i % 59:02}{i % 53:02}"
        return {"url": url, "date": stamp, "text": row["text"], "summary": row["summary"]}

    write_lines(folder / "train.jsonl", (article(*pair) for pair in enumerate(rows(count, 26))))
    return partitioning(folder, preset=preset, source="train.jsonl")


def luu(preset: str, folder: Path, count: int) -> list[object]:
    table = pd.DataFrame(rows(count))
    table[["id", "text"]].to_csv(folder / "texts.csv", index=False)
    fields = ["id", "label"] + ["text"] * (preset == "aic")
    splits = ["test" if i % 5 == 0 else "train" for i in range(count)]
    for (year, split), part in table.groupby([table.date.str[:4], splits]):
        write_lines(
            folder / f"luu/{split}/{year}.forlabels.scores", iter(part[fields].to_dict("records"))
        )
    texts = {"texts": "texts.csv"} if preset == "poliaff" else {}
    return partitioning(folder, preset=preset, source="luu", periods="year", **texts)


def conll(folder: Path, count: int) -> list[object]:
    for year, part in pd.DataFrame(rows(count)).groupby(lambda i: 2014 + i % 6):
        tweets = (
            "".join(
                f"{word} {('B-PER', 'O', 'B-ORG')[i] if i < 3 else 'O'}\n"
                for i, word in enumerate(text.split()[:25])
            )
            for text in part.text
        )
        (folder / f"{year}.conll").write_text("\n".join(tweets))
    return partitioning(folder, preset="twierc", source="*.conll")


def backend(task_type: str, model: dict[str, Any], folder: Path, count: int) -> list[object]:
    write_lines(folder / "data.jsonl", rows(count, 2 if task_type == "classification" else 6))
    task = {
        "type": task_type,
        "source": "data.jsonl",
        "periods": PERIODS,
    }
    write_study(folder, {"tasks": {"t": task}, "models": {"m": model}})
    return snakemake("results/degradation.csv")


def prediction_files(folder: Path, count: int) -> list[object]:
    model = {"backend": "predictions", "files": "{train}.csv"}
    command, table = backend("classification", model, folder, count), pd.DataFrame(rows(count))
    table["split"] = ["test" if i % 5 == 0 else "train" for i in range(count)]
    table["text"] += table.id  # no duplicates, so that every test row is awaited
    table.to_json(folder / "data.jsonl", orient="records", lines=True)
    tests = table.query("split == 'test'").rename(columns={"label": "prediction"})
    for period in PERIODS:
        tests[["id", "prediction"]].to_csv(folder / f"{period}.csv", index=False)
    return command


class InstantAnswer(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(b'{"choices": [{"message": {"content": "1"}, "finish_reason": "stop"}]}')

    def log_message(self, *_: object) -> None:
        pass


def chat_server(folder: Path, count: int) -> list[object]:
    server = ThreadingHTTPServer(("127.0.0.1", 0), InstantAnswer)
    Thread(target=server.serve_forever, daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}"
    model = {"backend": "openai", "base_url": address, "model": "instant"}
    return backend("classification", model, folder, count)


VOTES = ROOT / "examples/own-models/word_votes.py"
BERT = {"backend": "transformers", "checkpoint": "google/bert_uncased_L-2_H-128_A-2"}
CLASSIFIERS = {
    "sklearn": MODELS["svm"],
    "lsa": {"backend": "lsa", "pretrain": {"cutoffs": [2010, 2016]}},
    "python": {"backend": "python", "class": f"{VOTES}:WordVotes"},
    "command": {
        "backend": "command",
        "fit": f"'{sys.executable}' '{VOTES}' fit {{train}} {{model}}",
        "predict": f"'{sys.executable}' '{VOTES}' predict {{model}} {{test}} {{predictions}}",
    },
}
SUMMARIZERS = {
    "lead": {"backend": "lead"},
    "nearest": MODELS["nearest"],
    "extractive": {"backend": "extractive"},
}
CASES: dict[str, tuple[Case, int]] = {
    **{
        e: (partial(own_file, e), 20_000)
        for e in ("csv", "csv.gz", "jsonl", "json", "parquet", "xlsx")
    },
    "init": (drafting, 20_000),
    "aic": (partial(luu, "aic"), 20_000),
    "poliaff": (partial(luu, "poliaff"), 20_000),
    "twierc": (conll, 12_000),
    "pubcls": (partial(newsroom, "pubcls"), 130_000),
    "newsum": (partial(newsroom, "newsum"), 130_000),
    **{name: (partial(backend, "classification", m), 8000) for name, m in CLASSIFIERS.items()},
    **{name: (partial(backend, "summarization", m), 8000) for name, m in SUMMARIZERS.items()},
    "predictions": (prediction_files, 8000),
    "openai": (chat_server, 8000),
    "transformers": (partial(backend, "classification", BERT | {"epochs": 1}), 2000),
    "frozen": (partial(backend, "classification", BERT | {"frozen": True}), 2000),
}


def python_api(tasks: int) -> float:
    draw = random.Random(0)
    cells = product(range(tasks), "ab", range(2010, 2014), range(2010, 2015), range(2010, 2015))
    columns = ["task", "model", "pretrain_period", "train_period", "eval_period", "score"]
    table = pd.DataFrame([(*cell, draw.random()) for cell in cells], columns=columns)
    start = time.perf_counter()
    analyse(table.assign(metric="accuracy"))
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"some of {', '.join(CASES)}, api (default: all)")
    print_hardware()
    print(
        "| Feature | Rows | Time | Ten times the rows | Its input | Its peak memory |\n"
        "|---|--:|--:|--:|--:|--:|"
    )
    for name in parser.parse_args().cases or [*CASES, "api"]:
        if name == "api":
            print(f"| api | 1,000 | {python_api(5):.2f} s | {python_api(50):.2f} s | | |")
            continue
        (case, count), usages = CASES[name], []
        for size in (count, 10 * count):
            with TemporaryDirectory() as temporary:
                command = case(folder := Path(temporary), size)
                read = sum(path.stat().st_size for path in folder.rglob("*")) / 1e6
                usages.append(measure(command, folder, watch_memory=True))
        small, large = usages
        print(
            f"| {name} | {count:,} | {small.seconds:.1f} s | {large.seconds:.1f} s "
            f"| {read:,.0f} MB | {large.megabytes:,.0f} MB |",
            flush=True,
        )


if __name__ == "__main__":
    main()
