"""The back ends `transformers` and `openai`, with real weights."""

import json
import shutil
import socket
import subprocess
import sys
import time
from importlib.util import find_spec
from pathlib import Path

import pytest
from huggingface_hub import snapshot_download

from support import SCORES, drifting_rows, write_csv

pytestmark = pytest.mark.skipif(
    not all(map(find_spec, ("torch", "transformers", "peft"))),
    reason="needs the extra transformers",
)
BERT, T5, GPT = "google/bert_uncased_L-2_H-128_A-2", "google-t5/t5-small", "distilbert/distilgpt2"
CHAT = "HuggingFaceTB/SmolLM2-135M-Instruct"
WORDS = {
    "animal": ["dog", "cat", "horse", "cow", "sheep", "goat"],
    "city": ["Paris", "Rome", "Berlin", "Madrid", "London", "Vienna"],
    "fruit": ["apple", "banana", "cherry", "lemon", "mango", "peach"],
}
# Guessing gets a third. With one guess for each of the 18 words, under 1 in 10,000 get this far.
LEARNT = 0.9
MOODS = {
    "positive": "wonderful great excellent brilliant superb delightful fantastic amazing",
    "negative": "terrible awful horrible boring dreadful bad disappointing worthless",
}


@pytest.fixture
def easy(study):
    rows = []
    for i, row in enumerate(drifting_rows(count=270)):
        label = list(WORDS)[i % 3]
        word = WORDS[label][i // 3 % 6]
        rows.append(
            {
                "date": row["date"],
                "text": f"Note {i}: {word}",
                "label": label,
                "summary": f"All about {word}",
            }
        )
    write_csv(study / "data.csv", rows)
    study.config["tasks"]["t"] |= {
        "periods": [2015],
        "train_size": 72,
        "test_size": 36,
        "dev_size": 12,
        "balance": True,
    }
    return study


def neural(checkpoint, **settings):
    return {"backend": "transformers", "checkpoint": checkpoint, **settings}


def test_an_encoder_learns_in_every_mode(easy):
    easy.config["models"] = {
        "full": neural(BERT),
        "lora": neural(BERT, lora=True, pretrain={"cutoffs": [2015]}),
        "frozen": neural(BERT, frozen=True),
    }
    easy.run(SCORES, cores=8)
    for model in easy.config["models"]:
        assert easy.accuracy(model).item() >= LEARNT
    assert (
        easy / "results/models/t/lora/pretrain=2015/train=2015/seed=0/weights/adapter_config.json"
    ).exists()
    # A cell predicted by its own job, from the saved weights, equals one predicted with the fit.
    before = easy.predictions("lora", pretrain="2015")
    easy.run(
        "--force",
        "results/cells/t/lora/pretrain=2015/train=2015/seed=0/eval=2015/predictions.parquet",
    )
    assert easy.predictions("lora", pretrain="2015").equals(before)


def test_generative_models_classify(easy):
    short = {"batch_size": 8, "pretrain": {"cutoffs": [2015], "size": 16}}
    easy.config["models"] = {
        "t5": neural(T5, epochs=6, **short),
        "gpt": neural(GPT, epochs=3, **short),
    }
    easy.run(SCORES)
    assert easy.accuracy("t5").item() >= LEARNT
    assert easy.accuracy("gpt").item() >= LEARNT


def test_fine_tuned_summaries_beat_the_untrained_model(easy):
    easy.config["tasks"]["t"] |= {
        "type": "summarization",
        "balance": False,
        "test_size": 8,
        "train_size": 48,
    }
    short = {"max_summary_length": 8, "batch_size": 8}
    easy.config["models"] = {
        f"{name}{epochs}": neural(checkpoint, epochs=epochs, **short)
        for name, checkpoint in {"t5_": T5, "gpt_": GPT}.items()
        for epochs in (0, 3)
    }
    easy.run(SCORES)
    rouge = easy.table("scores").set_index("model").score
    assert rouge["t5_0"] < 0.5 < 0.8 < rouge["t5_3"]
    assert rouge["gpt_0"] < 0.5 < 0.8 < rouge["gpt_3"]


def test_folders_by_cutoff_are_embedded_once_and_rerun_when_overwritten(easy):
    for name in ("old", "new"):
        shutil.copytree(
            snapshot_download(BERT, allow_patterns=["*.json", "*.txt", "*.safetensors"]),
            easy / name,
        )
    easy.config["tasks"]["t"]["periods"] = [2015, 2016]
    easy.config["models"] = {
        "m": {"backend": "transformers", "frozen": True, "checkpoints": {2014: "old", 2016: "new"}}
    }

    def overwrite(value):
        with open(easy / "new/model.safetensors", "r+b") as weights:
            weights.seek(-4, 2)
            weights.write(bytes([value] * 4))

    overwrite(0)
    assert easy.run(SCORES).work() == (4, 8, 8)
    assert easy.accuracy("m").min() >= LEARNT
    logs = "".join(path.read_text() for path in easy.folder.glob("results/logs/t/m/*"))
    assert logs.count("Embedding ") == 2 * 2 * 3
    overwrite(1)
    run = easy.run(SCORES)
    assert run.work() == (2, 4, 4) and all("pretrain=2016" in path.parts for path in run.made)


def test_the_epoch_that_is_best_on_dev_is_kept(easy):
    """The dev split's labels are the wrong way round, so learning makes it worse."""
    rows = []
    for i in range(160):
        split, label = ("train", "train", "dev", "test")[i // 2 % 4], i % 2
        word = list(WORDS.values())[label][i // 8 % 6]
        rows.append(
            {
                "date": 2015,
                "text": f"Note {i}: {word}",
                "split": split,
                "label": label ^ (split != "train"),
            }
        )
    write_csv(easy / "data.csv", rows)
    easy.config["tasks"]["t"] |= {"train_size": 64, "dev_size": 40, "test_size": 40}
    easy.config["models"] = {"m": neural(BERT, epochs=12, learning_rate=2e-4)}
    easy.run(SCORES)
    record = easy / "results/models/t/m/pretrain=none/train=2015/seed=0/weights/training.json"
    dev = json.loads(record.read_text())["dev_scores"]
    assert dev[-1] < 0.1 and max(dev) > 0.3
    assert easy.accuracy("m").item() == pytest.approx(max(dev), abs=0.15)


def test_a_hub_model_runs_offline_once_downloaded(easy):
    easy.config["models"] = {"m": neural(BERT, frozen=True)}
    easy.run("results/checkpoints/m/pretrain=none.json")
    assert easy.run(SCORES, env={"HF_HUB_OFFLINE": "1"}).work() == (1, 1, 1)
    assert easy.accuracy("m").item() >= LEARNT
    revision = json.loads((easy / "results/study.json").read_text())["model_versions"]["m"][BERT]
    assert len(revision) == 40 and not easy.run(SCORES).jobs


@pytest.fixture
def chat_server(tmp_path):
    for module in ("openai", "fastapi", "uvicorn"):
        pytest.importorskip(module)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [
        Path(sys.executable).with_name("transformers"),
        "serve",
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
    ]
    with (
        open(tmp_path / "serve.log", "w") as log,
        subprocess.Popen([*command, "--device", "cpu"], stdout=log, stderr=log) as server,
    ):
        try:
            for _ in range(240):
                with socket.socket() as probe:
                    if server.poll() is not None or probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.5)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def test_a_real_chat_server_tells_moods_apart(easy, chat_server):
    rows = [
        {"date": 2015, "text": f"Film {i} was {words.split()[i % 8]}.", "label": label}
        for i in range(120)
        for label, words in MOODS.items()
    ]
    write_csv(easy / "data.csv", rows)
    easy.config["tasks"]["t"]["test_size"] = 32
    settings = {
        "shots": 6,
        "max_tokens": 4,
        "concurrency": 1,
        "prompt": "{text}\nIs this review positive or negative?",
    }
    easy.config["models"] = {
        "chat": {"backend": "openai", "base_url": chat_server, "model": CHAT, **settings}
    }
    easy.run(SCORES)
    assert easy.accuracy("chat").item() >= LEARNT
