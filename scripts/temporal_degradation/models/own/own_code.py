"""Which of the study's files a user's model runs, so that editing them reruns it."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from itertools import pairwise, product
from pathlib import Path

from temporal_degradation.core.locations import PACKAGE

HOOK = "TDEVAL_HOOK"  # in a traced job, what PYTHONPATH must start with
_IMPORT = re.compile(
    r"^[ \t]*(?:from[ \t]+([\w.]+)[ \t]+import[ \t]+(\([^)]*\)|.*)|import[ \t]+(.*))", re.MULTILINE
)
_WORD = re.compile(r"\"([^\"]+)\"|'([^']+)'|([^\s\"';&|<>()]+)")
_SCRIPT_ENDINGS = (".py", ".sh", ".bash", ".r", ".jl", ".js", ".pl", ".rb", ".awk")


def module_files(root: Path, dotted: str) -> Iterator[Path]:
    """The files that importing a module from `root` could run."""
    parts = [part for part in dotted.split(".") if part]
    for depth in range(1, len(parts) + 1):
        stem = root.joinpath(*parts[:depth])
        yield from (stem / "__init__.py", stem.with_suffix(".py"))


def import_root(script: Path) -> Path:
    """The folder above the package that a file is in, or else the file's own."""
    root = script.parent
    while (root / "__init__.py").exists() and root != root.parent:
        root = root.parent
    return root


def imported_packages(script: Path) -> set[str]:
    """The top-level names in a Python file's absolute imports."""
    found = _IMPORT.findall(script.read_text("utf-8", "replace"))
    names = (name for module, _, plain in found for name in (module or plain).split(","))
    return {match[1] for name in names if (match := re.match(r"\s*(\w+)", name))}


def _imported_by(script: Path) -> Iterator[Path]:
    top = import_root(script)
    yield from module_files(top, ".".join(script.parent.relative_to(top).parts))
    for module, names, plain in _IMPORT.findall(script.read_text("utf-8", "replace")):
        dots = len(module) - len(module.lstrip("."))
        roots = script.parents[dots - 1 : dots] if dots else {script.parent, top, Path()}
        for word in ["", *re.findall(r"[\w.]+", names or plain)]:
            for root in roots:
                yield from module_files(root, f"{module}.{word}")


def _is_script(path: Path) -> bool:
    """A command also names its data and its logs, which must not count."""
    if not os.path.isfile(path) or "site-packages" in path.parts:
        return False
    if path.suffix.lower() in _SCRIPT_ENDINGS:
        return True
    return not path.suffix and not path.is_absolute() and os.access(path, os.X_OK)


def named_in_command(command: str, beside: Path = Path()) -> list[Path]:
    pairs = list(pairwise(["", *map("".join, _WORD.findall(command))]))
    roots = {Path(), beside, *(Path(word) for before, word in pairs if before == "cd")}
    found: list[Path] = []
    for (before, word), root in product(pairs, roots):
        is_module = before == "-m" and word.replace(".", "").isidentifier()
        found += module_files(root, f"{word}.__main__") if is_module else [root / word]
    return [path for path in found if _is_script(path)]


def _run_by(script: Path) -> Iterable[Path]:
    if script.suffix == ".py":
        return _imported_by(script)
    with open(script, "rb") as file:
        first_line = file.readline(200)
    if first_line.startswith(b"#!") and b"python" in first_line:
        return _imported_by(script)
    if script.suffix in (".sh", ".bash") or re.match(rb"#!.*sh\b", first_line):
        return named_in_command(script.read_text("utf-8", "replace"), script.parent)
    return []


def with_what_they_run(files: Iterable[str | Path]) -> list[str]:
    """The files that exist, and those of the study that they import or call, directly or not."""
    found, waiting = set(), list(map(Path, files))
    while waiting:
        path = Path(os.path.normpath(waiting.pop()))
        if path not in found and os.path.isfile(path):
            found.add(path)
            waiting += _run_by(path)
    return sorted(map(str, found))


def loaded_from_study() -> dict[str, Path]:
    """The imported modules whose files are the study's own, and not those of an installation."""
    study, loaded = Path.cwd(), {}
    installations = (PACKAGE, Path(sys.prefix), Path(sys.base_prefix))
    inside = [folder for folder in installations if not study.is_relative_to(folder)]
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__dict__", {}).get("__file__")
        if isinstance(file, str) and "site-packages" not in file and os.path.isfile(file):
            path = Path(os.path.abspath(file))
            if path.is_relative_to(study) and not any(map(path.is_relative_to, inside)):
                loaded[name] = path.relative_to(study)
    return loaded
