"""A digest of our own code that only a change of its meaning can move.

Comments, docstrings, formatting, the order of imports and the names of files do not count.
"""

import ast
import atexit
import json
import os
from contextlib import suppress
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from typing import Any, NamedTuple

from xxhash import xxh3_128_hexdigest

from temporal_degradation.core.digests import digest
from temporal_degradation.core.locations import PACKAGE

# Parsing the package takes a quarter of a second, so the outcome is kept as its bytecode is.
_NOTES = PACKAGE / "__pycache__" / f"code-{xxh3_128_hexdigest(Path(__file__).read_bytes())}.json"


class _Import(NamedTuple):
    block: int  # the number of the block of statements that it stands in
    bound: str
    name: str
    module: str


def _says_nothing(node: ast.AST) -> bool:
    if isinstance(node, ast.If):
        return getattr(node.test, "id", "") == "TYPE_CHECKING" and not node.orelse
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return is_docstring or isinstance(node, ast.Pass)


def _parse(source: bytes) -> tuple[str, list[_Import]]:
    """The digest of all but the imports, and the imports."""
    imports, blocks = list[_Import](), 0

    def statements(nodes: list[Any]) -> list[Any]:
        nonlocal blocks
        block, kept = (blocks := blocks + 1), []
        for node in nodes:
            if isinstance(node, ast.ImportFrom):
                module = "." * node.level + (node.module or "")
                imports.extend(
                    _Import(block, a.asname or a.name, a.name, module) for a in node.names
                )
            elif isinstance(node, ast.Import):
                imports.extend(_Import(block, a.asname or a.name, "", a.name) for a in node.names)
            elif not _says_nothing(node):
                kept.append(plain(node))
        return kept

    def plain(node: Any) -> Any:
        if isinstance(node, list):
            is_block = isinstance(node[0], ast.stmt)
            return statements(node) if is_block else list(map(plain, node))
        if not isinstance(node, ast.AST):
            return repr(node)
        # Python's releases add fields, which are empty in older code.
        fields = {name: plain(v) for name, v in ast.iter_fields(node) if v is not None and v != []}
        return [type(node).__name__, fields]

    return digest(plain(ast.parse(source))), imports


@cache
def _notes() -> dict[str, Any]:
    notes: dict[str, Any] = {}
    with suppress(OSError, ValueError):
        notes = json.loads(_NOTES.read_bytes())
    atexit.register(_save_notes, notes, len(notes))
    return notes


def _save_notes(notes: dict[str, Any], known: int) -> None:
    if len(notes) > known:
        with suppress(OSError):  # an installation may be read-only
            _NOTES.parent.mkdir(exist_ok=True)
            partial = _NOTES.with_suffix(f".{os.getpid()}")
            partial.write_text(json.dumps(notes))
            partial.replace(_NOTES)


def _file(module: str) -> Path | None:
    top, *parts = module.split(".")
    if top != PACKAGE.name:
        return None
    stem = PACKAGE.joinpath(*parts)
    return next(filter(Path.is_file, [stem / "__init__.py", stem.with_suffix(".py")]), None)


@cache
def _module(file: Path) -> tuple[list[Any], list[Path]]:
    """What a module says, and the modules of ours that it imports, in an order of their own."""
    source = file.read_bytes()
    if (key := xxh3_128_hexdigest(source)) not in _notes():
        _notes()[key] = _parse(source)
    body, imports = _notes()[key]
    package = ".".join(file.parent.relative_to(PACKAGE.parent).parts)
    names, imported = [], []
    for block, bound, name, written in sorted(map(tuple, imports)):
        module = resolve_name(written, package)
        whole = _file(f"{module}.{name}") if name else None
        ours = whole or _file(module)
        names.append([block, bound, "" if whole else name, "" if ours else module])
        # A registry only lists its entries: adding one must not rerun the others.
        imported += [ours] if ours and file.stem != "registry" else []
    # Files of the same name, such as a template, belong to the module.
    data = sorted(set(file.parent.glob(f"{file.stem}.*")) - {file})
    return [body, names, [xxh3_128_hexdigest(path.read_bytes()) for path in data]], imported


@cache
def code_digest(*roots: Any) -> str:
    """Of the modules that define these classes or functions, and all of ours that they import.

    A module is known by the order in which it is reached, and not by its name.
    """
    files = [file for root in roots if (file := _file(root.__module__))]
    numbers = {file: number for number, file in enumerate(dict.fromkeys(files))}
    described, waiting = [[root.__qualname__ for root in roots]], list(numbers)
    for file in waiting:
        content, imported = _module(file)
        for other in imported:
            if other not in numbers:
                numbers[other] = len(numbers)
                waiting.append(other)
        described.append([*content, [numbers[other] for other in imported]])
    return digest(described)
