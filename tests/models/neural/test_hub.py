"""Downloads from a stand-in for the Hugging Face hub, on loopback."""

import hashlib
import json
import shutil
from http.server import BaseHTTPRequestHandler
from importlib.util import find_spec

import pytest

from support import serving

pytestmark = pytest.mark.skipif(not find_spec("peft"), reason="needs the extra transformers")
COMMIT, RECORD = "c" * 40, "results/checkpoints/m/pretrain=none.json"
SHARDS = [f"model-0000{number}-of-00002.safetensors" for number in (1, 2)]
FILES = {
    "config.json": "{}",
    "model.safetensors.index.json": json.dumps(
        {"weight_map": dict(zip("ab", SHARDS, strict=True))}
    ),
    **{name: f"the weights in {name}" for name in SHARDS},
    "tokenizer_config.json": '{"do_lower_case": false}',
}


def etag(name):
    return hashlib.sha1(FILES[name].encode()).hexdigest()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path = self.path.partition("?")[0]
        name, status, headers = path.rpartition("/")[2], 200, {"X-Repo-Commit": COMMIT}
        if "/tree/" in path:
            tree = [
                {"type": "file", "path": n, "size": len(FILES[n]), "oid": etag(n)} for n in FILES
            ]
            body = json.dumps(tree)
        elif path.startswith("/api/"):
            siblings = [{"rfilename": name} for name in FILES]
            body = json.dumps({"id": "lab/model", "sha": COMMIT, "siblings": siblings})
        elif name == self.server.broken and self.command == "GET":
            status, body = 400, ""
        else:
            body, headers["ETag"] = FILES[name], etag(name)
        self.send_response(status)
        for header in (headers | {"Content-Length": str(len(body))}).items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body.encode() if self.command == "GET" else b"")

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(study, tmp_path, monkeypatch):
    study.config["models"] = {"m": {"backend": "transformers", "checkpoint": "lab/model"}}
    with serving(Handler) as server:
        server.broken = None
        server.snapshot = tmp_path / f"cache/models--lab--model/snapshots/{COMMIT}"
        monkeypatch.setenv("HF_ENDPOINT", server.url)
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("HF_HOME", str(tmp_path / "home"))
        yield server


@pytest.mark.parametrize("broken", [SHARDS[1], "tokenizer_config.json"])
def test_a_download_that_broke_off_is_not_recorded_and_goes_on_later(study, hub, broken):
    hub.broken = broken
    for env in ({}, {"HF_HUB_OFFLINE": "1"}):
        assert f"Missing: {broken}" in study.run(RECORD, env=env, fails=True).output
    hub.broken = None
    study.run(RECORD)
    assert {path.name for path in hub.snapshot.iterdir()} == set(FILES)


def test_a_shard_that_left_the_cache_is_fetched_again(study, hub):
    study.run(RECORD)
    (hub.snapshot / SHARDS[0]).unlink()
    study.run(RECORD)
    assert (hub.snapshot / SHARDS[0]).exists()


def test_offline_a_cache_that_another_program_filled_must_have_every_shard(study, hub):
    study.run(RECORD)
    shutil.rmtree(study / "results")
    study.config["models"]["m"]["checkpoint"] = f"lab/model@{COMMIT}"
    study.run(RECORD, env={"HF_HUB_OFFLINE": "1"})
    shutil.rmtree(study / "results")
    (hub.snapshot / SHARDS[0]).unlink()
    assert SHARDS[0] in study.run(RECORD, env={"HF_HUB_OFFLINE": "1"}, fails=True).output
