"""Outputs appear whole or not at all."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


@contextmanager
def replacing(target: str | Path, folder: bool = False) -> Iterator[Path]:
    """Yield a path to write; it takes the target's place if the block succeeds."""
    target = Path(target)
    partial = target.with_name(f".{target.name}.partial")
    if folder:
        remove(partial)
        partial.mkdir(parents=True)
    try:
        yield partial
        if folder:
            remove(target)
        os.replace(partial, target)
    except BaseException:
        remove(partial)
        raise


def write_text(target: str | Path, text: str) -> None:
    with replacing(target) as partial:
        partial.write_text(text, encoding="utf-8", newline="")


def write_json(target: str | Path, content: Any) -> None:
    write_text(target, json.dumps(content, indent=1) + "\n")


def read_json(path: str | Path) -> Any:
    return json.loads(Path(path).read_bytes())
