import subprocess
import sys
from pathlib import Path

import pytest

from support import ROOT, drifting_rows, write_csv, write_jsonl
from temporal_degradation import cli
from temporal_degradation.study.loading import read_yaml


def test_init_writes_the_default_study_and_overwrites_nothing(here):
    cli.main(["init", "new"])
    assert (here / "new/config.yaml").read_text() == (ROOT / "config.yaml").read_text()
    assert (here / "new/resources/longpre2023_scores.csv").exists()
    with pytest.raises(SystemExit, match="already exists"):
        cli.main(["init", "new"])


def test_a_drafted_config_runs(here, capsys):
    rows = [
        {"When": row["date"], "No.": i, "Story: body": row["text"], "Side": row["label"]}
        for i, row in enumerate(drifting_rows() + drifting_rows([2018], count=9))
    ]
    write_csv(here / "my data.csv", rows)
    cli.main(["init", "new", "--from", "my data.csv"])
    printed = " ".join(capsys.readouterr().out.split())
    assert "2015 200 2016 200 2017 200 2018 9 left out" in printed
    assert read_yaml("new/config.yaml")["tasks"]["main"] == {
        "type": "classification",
        "source": "../my data.csv",
        "columns": {"date": "When", "text": "Story: body", "target": "Side"},
        "periods": [2015, 2016, 2017],
    }
    subprocess.run(
        [Path(sys.executable).with_name("tdeval"), "run", "new", "results/scores.csv"], check=True
    )
    assert (here / "new/results/scores.csv").exists()


def test_one_year_of_summaries_is_drafted_by_quarter(here):
    rows = [
        {"date": r["date"], "text": r["text"], "summary": r["text"][:30], "tags": [1]}
        for r in drifting_rows([2015])
    ]
    write_jsonl(here / "a.jsonl", rows)
    cli.main(["init", ".", "--from", "a.jsonl"])
    task = read_yaml("config.yaml")["tasks"]["main"]
    assert (task["type"], task["periods"], task["source"]) == (
        "summarization",
        "quarter",
        "a.jsonl",
    )


def test_yearly_files_in_another_encoding_are_drafted(here):
    (here / "years").mkdir()
    for year in (2015, 2016, 2017):
        lines = [f"{row['text']} é;{row['label']}" for row in drifting_rows([year])]
        (here / f"years/news_{year}.csv").write_text("\n".join(["text;label", *lines]), "cp1252")
    with pytest.raises(SystemExit, match="use --encoding"):
        cli.main(["init", "new", "--from", "years"])
    cli.main(["init", "new", "--from", "years", "--encoding", "cp1252"])
    task = read_yaml("new/config.yaml")["tasks"]["main"]
    assert (task["source"], task["encoding"], task["periods"]) == ("../years", "cp1252", "year")


def test_a_file_without_a_header_is_not_drafted(here):
    (here / "a.csv").write_text("\n".join(",".join(row.values()) for row in drifting_rows()))
    with pytest.raises(SystemExit, match="the first row holds data"):
        cli.main(["init", "new", "--from", "a.csv"])


@pytest.mark.parametrize("options", [["--profile", "slurm"], ["--profile=profiles/slurm"]])
def test_bundled_profiles_go_by_name(here, options):
    arguments = cli.command.snakemake_arguments(Path("s"), options)
    assert arguments[-1].endswith(str(ROOT / "profiles/slurm")) and "--cores" not in arguments
