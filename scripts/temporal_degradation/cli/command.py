"""`tdeval`: a thin command over Snakemake, for an installed package."""

import argparse
import os
import re
import shutil
import sys
from collections.abc import Sequence
from contextlib import chdir
from io import TextIOWrapper
from itertools import takewhile
from pathlib import Path
from typing import Any

from temporal_degradation.core.errors import StudyError
from temporal_degradation.core.locations import WORKFLOW

PROFILES = ("slurm", "cluster")
KEYS = (
    "encoding",
    "sheet",
    "records",
    "header",
    "quoting",
    "backslash_escapes",
    "date_order",
    "date_format",
    "numbers_are_labels",
)
ROLES = {
    "text": "the column with the text, or several to join",
    "target": "the column to predict",
    "date": "the column with the date, or several to join",
    "group": "the column of what rows share, such as their author",
}
_TAKE_SEVERAL = ("sheet", "records", "text", "date")
_SWITCHES = ("header", "quoting", "backslash_escapes", "numbers_are_labels")


def _switch(text: str) -> bool | str:
    return {"true": True, "false": False}.get(text.lower(), text)


def _option(key: str) -> str:
    return f"--{key.replace('_', '-')}"


def _draft(study: Path, given: dict[str, Any]) -> None:
    from temporal_degradation.cli.drafting.draft import draft_task
    from temporal_degradation.cli.drafting.wording import account, config_text

    try:
        draft = draft_task(given)
    except StudyError as error:  # there is no config yet in which to set a key
        options = [_option(key) for key in [*KEYS, *ROLES] if f"`{key}" in str(error)]
        hint = f"\nWith `tdeval init`, use {' or '.join(options)}." if options else ""
        raise StudyError(f"{error}{hint}") from None
    study.mkdir(parents=True, exist_ok=True)
    (study / "config.yaml").write_text(config_text(draft, study), encoding="utf-8")
    print(account(draft))


def init(study: Path, data: Path | None, options: dict[str, Any]) -> None:
    config = study / "config.yaml"
    if config.exists():
        raise StudyError(f"{config} already exists. Choose another folder, or remove it.")
    if data:
        columns = {role: options.pop(role) for role in ROLES if role in options}
        _draft(study, {"source": str(data), **options, "columns": columns})
    elif options:
        raise StudyError(f"{_option(next(iter(options)))} needs --from FILE.")
    else:
        (study / "resources").mkdir(parents=True, exist_ok=True)
        for resource in (WORKFLOW / "resources").iterdir():
            if not (study / "resources" / resource.name).exists():
                shutil.copyfile(resource, study / "resources" / resource.name)
        shutil.copyfile(WORKFLOW / "config.yaml", config)
    print(f"Wrote {config}. Look it over, then: tdeval run {study}")


def snakemake_arguments(study: Path, options: Sequence[str]) -> list[str]:
    options = list(options)
    for position, option in enumerate(options):
        name = option.removeprefix("--profile=")
        if name != option or options[position - 1 : position] == ["--profile"]:
            bundled = name.removeprefix("profiles/")
            if bundled in PROFILES and not Path(name, "config.yaml").exists():
                options[position] = option.removesuffix(name) + str(WORKFLOW / "profiles" / bundled)
    sizing = ("-c", "-j", "--cores", "--jobs", "--profile", "--executor")
    sized = (
        any(option.startswith(sizing) for option in options) or "SNAKEMAKE_PROFILE" in os.environ
    )
    # Each of these takes one value, but --cores must not stand before a target.
    ours = ["--snakefile", str(WORKFLOW / "Snakefile"), "--directory", str(study.absolute())]
    return [*([] if sized else ["--cores", "all"]), *ours, *options]


def _require_study(study: Path) -> None:
    if not study.is_dir():
        raise StudyError(f"There is no folder {study}. `tdeval init {study}` makes a study.")


def status(study: Path, config_files: Sequence[Path]) -> None:
    from temporal_degradation.cli.status import describe_status

    _require_study(study)
    files = [str(path.absolute()) for path in config_files]
    with chdir(study):
        print(describe_status(files or ["config.yaml"]))


def _check_config_files(options: Sequence[str]) -> None:
    """Snakemake reads these before the workflow can, and with no limits."""
    words = [word for option in options for word in re.split("(?<=^--configfile)=", option)]
    for position, word in enumerate(words):
        if word in ("--configfile", "--configfiles"):
            from temporal_degradation.study.loading import read_yaml

            for path in takewhile(os.path.isfile, words[position + 1 :]):
                read_yaml(path)


def run(study: Path, options: Sequence[str]) -> None:
    _require_study(study)
    _check_config_files(options)
    os.execv(
        sys.executable, [sys.executable, "-m", "snakemake", *snakemake_arguments(study, options)]
    )


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        prog="tdeval", description="Measure how fast a language model goes stale."
    )
    commands = parser.add_subparsers(dest="command", required=True)
    starting = commands.add_parser("init", help="write a config into a study's folder")
    starting.add_argument("study", type=Path)
    starting.add_argument(
        "--from",
        dest="data",
        type=Path,
        metavar="FILE",
        help="draft the config from this data file, folder or quoted glob",
    )
    for key, meaning in (ROLES | {key: f"the key `{key}`, for FILE" for key in KEYS}).items():
        starting.add_argument(
            _option(key),
            nargs="+" if key in _TAKE_SEVERAL else None,
            type=_switch if key in _SWITCHES else str,
            metavar="COLUMN" if key in ROLES else "true|false" if key in _SWITCHES else None,
            help=meaning,
        )
    running = commands.add_parser("run", help="run a study with Snakemake")
    running.add_argument("study", type=Path)
    running.add_argument(
        "options",
        nargs=argparse.REMAINDER,
        help="Snakemake's options and targets; --profile also takes slurm and cluster",
    )
    looking = commands.add_parser("status", help="say what a run would redo, and why")
    looking.add_argument("study", type=Path)
    looking.add_argument(
        "--configfile", nargs="+", type=Path, default=[], help="in place of the study's config.yaml"
    )
    given = parser.parse_args(arguments)
    if isinstance(sys.stdout, TextIOWrapper):  # column names may not suit the terminal
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        if given.command == "init":
            options = {key: getattr(given, key) for key in (*KEYS, *ROLES)}
            init(given.study, given.data, {k: v for k, v in options.items() if v is not None})
        elif given.command == "status":
            status(given.study, given.configfile)
        else:
            run(given.study, given.options)
    except (StudyError, OSError) as error:
        sys.exit(str(error))
