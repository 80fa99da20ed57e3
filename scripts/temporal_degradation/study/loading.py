"""From YAML files to a checked study, or to a message that names the key and the fix."""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, Any

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from temporal_degradation.core import limits
from temporal_degradation.core.errors import StudyError, suggest
from temporal_degradation.core.settings import UnknownKeyError
from temporal_degradation.study.config import Study


class _Loader(yaml.SafeLoader):
    """YAML that keeps what was typed: 007, 2009_2010 and `no` stay text, and 1e-3 is a number."""

    yaml_implicit_resolvers: dict[Any, Any] = {}

    def __init__(self, stream: IO[bytes]) -> None:
        super().__init__(stream)
        self._depth = 0
        self._extents: dict[int, tuple[int, int]] = {}  # values and depth, with aliases written out

    def compose_node(self, parent: yaml.Node | None, index: Any) -> Any:
        mark = self.peek_event().start_mark
        too_deep = f"it is nested over {limits.CONFIG_DEPTH} deep, or an anchor holds itself"
        self._depth += 1
        if self._depth > limits.CONFIG_DEPTH:
            raise yaml.MarkedYAMLError(problem=too_deep, problem_mark=mark)
        is_alias = self.check_event(yaml.AliasEvent)
        node: Any = super().compose_node(parent, index)
        self._depth -= 1
        if not is_alias:
            inner = [] if isinstance(node, yaml.ScalarNode) else node.value
            nodes = chain.from_iterable(inner) if isinstance(node, yaml.MappingNode) else inner
            extents = [self._extents[id(child)] for child in nodes] or [(0, 0)]
            self._extents[id(node)] = 1 + sum(e[0] for e in extents), 1 + max(e[1] for e in extents)
        values, depth = self._extents.get(id(node), (0, limits.CONFIG_DEPTH + 1))
        if depth > limits.CONFIG_DEPTH:
            raise yaml.MarkedYAMLError(problem=too_deep, problem_mark=mark)
        if max(values, len(self._extents)) > limits.CONFIG_VALUES:
            too_many = f"with its aliases written out, it has over {limits.CONFIG_VALUES:,} values"
            raise yaml.MarkedYAMLError(problem=too_many, problem_mark=mark)
        return node

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(
                    problem=f"the key {key.value!r} stands twice", problem_mark=key.start_mark
                )
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


for _tag, _pattern in {
    "null": r"~|null|Null|NULL|",
    "bool": r"(?i:true|false)",
    "int": r"[-+]?(?:0|[1-9]\d*)",
    "float": r"[-+]?(?:(?:\d+\.\d*|\.\d+)(?:[eE][-+]?\d+)?|\d+[eE][-+]?\d+)",
    "merge": "<<",
}.items():
    _Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"(?:{_pattern})$"), None)


def read_yaml(path: str | Path) -> dict[str, Any]:
    try:
        if os.path.getsize(path) > limits.CONFIG_BYTES:
            raise StudyError(f"{path} has over 5 MB, the limit for a config. Is it the data?")
        with open(path, "rb") as file:
            content = yaml.load(file, _Loader)
    except FileNotFoundError:
        raise StudyError(
            f"There is no {path} in {Path.cwd()}. `tdeval init FOLDER` writes one."
        ) from None
    except yaml.reader.ReaderError as error:
        raise StudyError(f"{path} is not UTF-8 text. Save it as UTF-8.\n{error}") from None
    except yaml.YAMLError as error:
        odd_spaces = re.search(rb"\t|\xc2\xa0", Path(path).read_bytes())
        hint = "\nIt has a tab or a no-break space. Use plain spaces." if odd_spaces else ""
        raise StudyError(f"{path} is not valid YAML: {error}{hint}") from None
    if not isinstance(content, dict):
        raise StudyError(f"{path} must hold keys such as `tasks:` and `models:`.")
    return content


def merged(base: Any, changes: Any) -> Any:
    if isinstance(base, Mapping) and isinstance(changes, Mapping):
        return {**base, **{key: merged(base.get(key), value) for key, value in changes.items()}}
    return changes


def _explain(error: ErrorDetails) -> tuple[str, str]:
    """The key's path, and what is wrong there."""
    # Pydantic puts the members of a union into the path, in brackets or by their type.
    keys = [
        key
        for key in map(str, error["loc"])
        if "[" not in key and key not in ("int", "float", "bool", "str", "constrained-int")
    ]
    context = error.get("ctx", {})
    if cause := context.get("error"):
        if isinstance(cause, UnknownKeyError):
            keys.append(str(cause.key))
        message = str(cause)
    elif error["type"] == "missing":
        message = "this key is required. Add it."
    elif error["type"] == "literal_error":
        choices = re.findall(r"'([^']*)'", context["expected"])
        message = f"{error['input']!r} is not allowed. {suggest(error['input'], choices)}"
    elif error["type"] in ("model_type", "dict_type"):
        message = f"expected keys with values, such as {{key: value}}, not {error['input']!r}."
    else:
        expected = error["msg"].split(", unable")[0].replace("Input should be", "expected")
        message = f"{expected}, not {error['input']!r}."
    return ".".join(keys), message


def validate_study(settings: Mapping[str, Any], origin: str = "config.yaml") -> Study:
    try:
        return Study.model_validate(settings)
    except ValidationError as invalid:
        problems: dict[str, str] = {}
        for key, message in map(_explain, invalid.errors()):
            problems.setdefault(key, f"{key}: {message}" if key else message)
        raise StudyError("\n  ".join([f"Error in {origin}:", *problems.values()])) from None


def check_surroundings(study: Study, conda: bool, origin: str) -> None:
    """Check that the files and packages that the study names are there."""
    checks: dict[str, Callable[[], object]] = {}
    checks |= {f"tasks.{name}.source": task.files for name, task in study.tasks.items()}
    checks |= {f"score_tables.{name}.source": t.files for name, t in study.score_tables.items()}
    checks |= {f"models.{name}": partial(m.check, conda) for name, m in study.models.items()}
    for key, check in checks.items():
        try:
            check()
        except StudyError as error:
            raise StudyError(f"Error in {origin}:\n  {key}: {error}") from None


def load_study(
    files: Iterable[str | Path], overrides: Mapping[str, Any] | None = None, conda: bool = False
) -> Study:
    """Later files, and then `overrides`, change what earlier ones set."""
    paths = list(files)
    settings: dict[str, Any] = {}
    for layer in [*map(read_yaml, paths), overrides or {}]:
        settings = merged(settings, layer)
    origin = " and ".join(Path(path).name for path in paths)
    study = validate_study(settings, origin)
    check_surroundings(study, conda, origin)
    return study
