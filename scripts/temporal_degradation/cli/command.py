"""`tdeval`: a thin command over Snakemake, for an installed package."""

import argparse
import os
import shutil
import sys
from collections.abc import Sequence
from contextlib import chdir
from io import TextIOWrapper
from pathlib import Path
from typing import Any

from temporal_degradation.core.errors import StudyError
from temporal_degradation.core.locations import WORKFLOW

PROFILES = ("slurm", "cluster")
READING_KEYS = ("encoding", "sheet", "quoting", "date_order", "date_format")


def init(study: Path, data: Path | None, reading: dict[str, Any]) -> None:
    config = study / "config.yaml"
    if config.exists():
        raise StudyError(f"{config} already exists. Choose another folder, or remove it.")
    if data:
        from temporal_degradation.cli.drafting import draft_config

        try:
            text, counts = draft_config(data, study, reading)
        except StudyError as error:  # there is no config yet in which to set a key
            options = [
                f"--{key.replace('_', '-')}" for key in READING_KEYS if f"`{key}" in str(error)
            ]
            hint = f"\nWith `tdeval init`, use {' or '.join(options)}." if options else ""
            raise StudyError(f"{error}{hint}") from None
        study.mkdir(parents=True, exist_ok=True)
        config.write_text(text, encoding="utf-8")
        print(counts)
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


def run(study: Path, options: Sequence[str]) -> None:
    _require_study(study)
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
    for key in READING_KEYS:
        values = "+" if key == "sheet" else None
        starting.add_argument(
            f"--{key.replace('_', '-')}", nargs=values, help=f"the key `{key}`, for FILE"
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
            reading = {key: value for key in READING_KEYS if (value := getattr(given, key))}
            init(given.study, given.data, reading)
        elif given.command == "status":
            status(given.study, given.configfile)
        else:
            run(given.study, given.options)
    except (StudyError, OSError) as error:
        sys.exit(str(error))
