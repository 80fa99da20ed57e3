"""Checkpoints on the Hugging Face hub: which revision a name means, and fetching it."""

import fnmatch
import json
import re
from functools import cache
from pathlib import Path
from typing import Any

from temporal_degradation.core.digests import digest
from temporal_degradation.core.errors import StudyError, listing
from temporal_degradation.core.files import read_json, write_json, write_text
from temporal_degradation.store.paths import PROVENANCE

_SMALL_FILES = ["*.json", "*.txt", "*.model", "*.spm", "*.jinja", "*.codes", "*.tiktoken"]


def _kept(name: str) -> Path:
    """What the hub has told us stays with the results, so that they can be checked offline."""
    return Path(PROVENANCE, "revisions", name)


def _keep(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_text(path, text)


def _cached_snapshot(name: str, revision: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    config = try_to_load_from_cache(name, "config.json", revision=revision)
    return Path(config).parent if isinstance(config, str) else None


@cache
def resolve_revision(checkpoint: str, ask_hub: bool) -> str:
    """The commit that `name` or `name@revision` means. Offline, it is the one last seen."""
    name, _, revision = checkpoint.partition("@")
    if re.fullmatch(r"[0-9a-f]{40}", revision):
        return revision
    last_seen = _kept(digest(checkpoint))
    problem: object = "it has not been looked up"
    if ask_hub:
        from huggingface_hub import model_info

        try:
            commit = str(model_info(name, revision=revision or None, timeout=10).sha)
        except Exception as error:  # offline, refused or unknown, by several libraries' errors
            problem = str(error).strip().splitlines()[0]
        else:
            _keep(last_seen, commit)
            return commit
    if last_seen.exists():
        return last_seen.read_text()
    if (
        "/" in name[1:]
        and name.count("/") == 1
        and (cached := _cached_snapshot(name, revision or "main"))
    ):
        return cached.name
    raise StudyError(
        f"checkpoint: {checkpoint!r} is no folder, and the hub does not give it ({problem})."
    )


def read_config(checkpoint: str, commit: str) -> dict[str, Any]:
    copy = _kept(f"{commit}.config.json")
    if not copy.exists():
        from huggingface_hub import hf_hub_download

        try:
            path = hf_hub_download(checkpoint.partition("@")[0], "config.json", revision=commit)
        except Exception as error:
            raise StudyError(f"Could not download {checkpoint}: {error}") from None
        _keep(copy, json.dumps(read_json(path)))
    return dict(read_json(copy))


def _file_list(commit: str) -> Path:
    return _kept(f"{commit}.files.json")


def _missing_weights(folder: Path) -> list[str]:
    """In the order in which transformers looks for them."""
    for weights in ("model.safetensors", "pytorch_model.bin"):
        if (folder / weights).exists():
            return []
        if (index := folder / f"{weights}.index.json").exists():
            shards = set(read_json(index)["weight_map"].values())
            return [shard for shard in shards if not (folder / shard).exists()]
    return ["the weights"]


def missing_files(snapshot: str | Path) -> list[str]:
    """What a download that broke off, or a purge of the cache, has left out."""
    folder = Path(snapshot)
    listed = read_json(path) if (path := _file_list(folder.name)).exists() else []
    absent = {name for name in listed if not (folder / name).exists()}
    return sorted(absent.union(_missing_weights(folder)))


def _fetch(name: str, commit: str) -> None:
    from huggingface_hub import list_repo_files, snapshot_download

    files = [file for file in list_repo_files(name, revision=commit) if "/" not in file]
    weights = "*.safetensors" if fnmatch.filter(files, "*.safetensors") else "pytorch_model*.bin"
    patterns = [*_SMALL_FILES, weights]
    wanted = [file for pattern in patterns for file in fnmatch.filter(files, pattern)]
    _keep(_file_list(commit), json.dumps(wanted))
    snapshot_download(name, revision=commit, allow_patterns=patterns, ignore_patterns=["*/*"])


def download(checkpoint: str, commit: str, output: str) -> None:
    """Fetch one set of weights with its tokenizer, and write down where they are."""
    name, problem = checkpoint.partition("@")[0], ""
    try:
        _fetch(name, commit)
    except Exception as error:  # offline, what the cache holds may do
        problem = f"{error}\n"
    folder = _cached_snapshot(name, commit)
    if missing := missing_files(folder) if folder else ["config.json"]:
        raise StudyError(f"Could not download {checkpoint}: {problem}Missing: {listing(missing)}.")
    write_json(output, {"checkpoint": name, "revision": commit, "folder": str(folder)})
