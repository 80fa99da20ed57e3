"""`tdeval init --from`."""

import html
import random
import re
import shutil
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from partitioning import split
from support import drifting_rows, write_csv, write_jsonl
from temporal_degradation import cli
from temporal_degradation.study.loading import read_yaml

pytestmark = pytest.mark.usefixtures("here")


def draft(rows, *options, name="a.jsonl"):
    """The drafted task, once its partition has run."""
    shutil.rmtree("new", ignore_errors=True)
    if rows:
        (write_csv if name.endswith(".csv") else write_jsonl)(Path(name), rows)
    cli.main(["init", "new", "--from", name, *options])
    task = read_yaml("new/config.yaml")["tasks"]["main"]
    with chdir("new"):
        split(**task)
    return task


def years_of(counts):
    return [row for year, count in counts.items() for row in drifting_rows([year], count)]


def test_a_drafted_config_runs(here, capsys):
    rows = [
        {"When": row["date"], "No.": i, "Story: body": row["text"], "Side": row["label"]}
        for i, row in enumerate(drifting_rows() + drifting_rows([2018], count=9))
    ]
    write_csv(here / "my data.csv", [*rows, rows[0] | {"When": "0001-11-30"}])
    cli.main(["init", "new", "--from", "my data.csv"])
    printed = " ".join(capsys.readouterr().out.split())
    assert "2015 200 2016 200 2017 200 2018 9 left out" in printed
    assert read_yaml("new/config.yaml")["tasks"]["main"] == {
        "type": "classification",
        "source": "../my data.csv",
        "columns": {"date": "When", "text": "Story: body", "target": "Side"},
        "periods": [2015, 2016, 2017],
        "train_size": 130,
        "test_size": 35,
    }
    command = [Path(sys.executable).with_name("tdeval"), "run", "new"]
    done = subprocess.run(command, check=True, capture_output=True, text=True)
    note = "1 row was dropped for an unreadable date: '0001-11-30' (../my data.csv, row 611)."
    assert note in (done.stdout + done.stderr).rpartition("Temporal Degradation")[2]
    assert note in html.unescape((here / "new/results/report.html").read_text())
    assert pd.read_csv(here / "new/results/audit.csv").dropped_unreadable_date.sum() == 1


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


def reviews():
    return [
        {
            "user": {"name": f"u{i % 90}", "created_at": "2009-01-01"},
            "closedAt": "2019-01-01",
            "order_id": 1420000001 + i,
            "verified": i % 3 == 0,
            "severity": i % 71 / 10,
            "votes": i % 4,
            "title": row["summary"],
            "words": row["text"],
            "shelf": ("toys", "food", "tools")[i % 3],
            "history": [{"opened": row["date"]}],
        }
        for i, row in enumerate(drifting_rows())
    ]


def test_the_guesses_prefer_creation_and_real_categories_and_name_the_others(capsys):
    task = draft(reviews(), "--text", "words")
    assert task["columns"] == {"date": "history.0.opened", "text": "words", "target": "shelf"}
    printed = capsys.readouterr().out
    assert re.search("target .* Also possible: 'verified'", printed) and "severity" not in printed
    assert "'closedAt'" in printed and "none. Also possible: 'user.name'" in printed


def test_options_set_the_roles():
    options = "--text title words --target Verified --date history.-1.opened --group user.name"
    assert draft(reviews(), *options.split())["columns"] == {
        "date": "history.-1.opened",
        "text": ["title", "words"],
        "target": "verified",
        "group": "user.name",
    }
    with pytest.raises(SystemExit, match=r"--target: .* Did you mean 'shelf'"):
        draft(reviews(), "--target", "shelv")
    with pytest.raises(SystemExit, match="looks like a measurement"):
        draft(reviews(), "--target", "severity")


def test_only_thin_periods_are_merged_or_left_out(capsys):
    counts = {
        1970: 3,
        2010: 300,
        2011: 300,
        2012: 100,
        2013: 700,
        2014: 9000,
        2015: 3000,
        2016: 200,
    }
    task = draft(years_of(counts))
    assert task["periods"] == ["2010-2012", 2013, 2014, 2015] and task["test_size"] >= 100
    printed = " ".join(capsys.readouterr().out.split())
    assert "2011 300 merged into 2010-2012" in printed
    assert "2016 200 left out: under 100 test rows" in printed


@settings(max_examples=15)
@given(
    st.dictionaries(st.integers(2010, 2018), st.sampled_from([1, 8, 60, 200, 700]), max_size=6),
    st.sampled_from([0, 2, 5, 50]),
    st.booleans(),
)
def test_every_draft_runs(counts, groups, presplit):
    draw, rows = random.Random(0), years_of(counts | {2015: 90})
    for row in rows:
        row |= {"group": int(draw.random() ** 3 * groups)} if groups else {}
        row |= {"split": draw.choice(["train"] * 5 + ["test"])} if presplit else {}
    assert draft(rows)["test_size"] >= 1


@pytest.mark.parametrize(
    ("change", "expected", "said"),
    [
        (
            lambda i, row: {"label": row["label"].title() if i % 9 == 0 else row["label"]},
            {"labels": {"Left": "left", "left": "left", "Right": "right", "right": "right"}},
            "other spellings",
        ),
        (
            lambda i, row: {} if i % 9 else {"label": ("NULL", "null")[i % 2]},
            {"labels": {"NULL": None, "null": None}},
            "missing label",
        ),
        (
            lambda i, row: {"split": "train"} if i % 5 else {"split": "test", "label": -1},
            {"labels": {"-1": None}},
            "test labels are hidden",
        ),
        (lambda i, row: {"split": "train"}, {}, "`columns: {split: null}`"),
        (lambda i, row: {"split": "train" if i < 400 else "test"}, {}, "`columns: {split: null}`"),
        (lambda i, row: {"group": "all"}, {}, "`columns: {group: null}`"),
    ],
    ids=["spellings", "null", "hidden", "one split", "split by time", "one group"],
)
def test_a_draft_mends_what_would_stop_the_run_and_says_so(capsys, change, expected, said):
    task = draft([row | change(i, row) for i, row in enumerate(drifting_rows())], name="a.csv")
    assert expected.items() <= task.items() and said in capsys.readouterr().out


def test_a_draft_never_overrules_an_option():
    with pytest.raises(SystemExit, match="too few or too large"):
        draft([row | {"site": "one"} for row in drifting_rows()], "--group", "site")


def test_a_file_without_a_header_and_with_plain_quotation_marks():
    lines = [f'{r["date"]}\t"Go" {r["text"]}\t{r["label"]}\n' for r in drifting_rows()]
    Path("a.tsv").write_text("".join(lines))
    task = draft(None, name="a.tsv")
    assert (task["header"], task["quoting"]) == (False, False)
    assert task["columns"] == {"date": "1", "text": "2", "target": "3"}


def test_sorted_folders_and_awkward_names_are_drafted():
    table = pd.DataFrame(drifting_rows()).assign(year=lambda t: t.date.str[:4])
    name = 'a: "b" #\x1b\u2028'
    table.rename(columns={"text": name})[[name, "label", "year"]].to_parquet(
        "d", partition_cols=["label", "year"]
    )
    assert draft(None, name="d")["columns"] == {"text": name, "target": "label"}


def test_the_draft_says_where_the_records_are_and_how_it_reads_a_number(capsys):
    rows = [row | {"date": 42009 + 366 * (i // 200)} for i, row in enumerate(drifting_rows())]
    draft([{"data": rows, "includes": {"tweets": rows * 2}}])
    printed = capsys.readouterr().out
    assert "these columns of the list 'data'" in printed
    assert re.search(
        r"\((42009 is read as 2015|42375 is read as 2016|42741 is read as 2017)-01\)", printed
    )
    stream = [{"data": row, "includes": {"tweets": rows[:3]}} for row in rows]
    assert draft(stream)["columns"]["text"] == "data.text"


def test_a_record_under_a_roles_name_is_left_aside():
    task = draft([row | {"group": {"size": 3}, "id": [1]} for row in drifting_rows()])
    assert (task["columns"]["group"], task["columns"]["id"]) == (None, None)


def test_a_postcode_is_no_date():
    for year in (2015, 2016, 2017):
        rows = [
            {"text": row["text"], "label": row["label"], "zip": 10_000 + 431 * i}
            for i, row in enumerate(drifting_rows([year]))
        ]
        write_csv(Path(f"d/{year}.csv"), rows)
    assert draft(None, name="d")["columns"] == {"text": "text", "target": "label"}


def test_a_year_takes_its_month():
    rows = [
        {"pub_year": 2015, "pub_month": row.pop("date")[5:7], **row}
        for row in drifting_rows([2015])
    ]
    task = draft(rows)
    assert (task["columns"]["date"], task["periods"]) == (["pub_year", "pub_month"], "quarter")


def test_mysqls_outfile_has_no_header_no_quoting_and_escaped_line_breaks():
    lines = (f'{r["date"]}\t"Go" {r["text"]}\\\nEnd\t{r["label"]}\n' for r in drifting_rows())
    Path("a.txt").write_text("".join(lines))
    task = draft(None, name="a.txt")
    assert (task["header"], task["quoting"], task["backslash_escapes"]) == (False, False, True)


@pytest.mark.parametrize("ending", ["", ' \\"Go,\\" he said'])
def test_sparks_csv_has_no_header_and_its_dates_in_folders(ending):
    for year in (2015, 2016, 2017):
        lines = [
            f'"{r["text"]}{ending * (i == 3)}",{r["label"]}\n'
            for i, r in enumerate(drifting_rows([year]))
        ]
        Path(f"d/year={year}").mkdir(parents=True)
        Path(f"d/year={year}/part-0.csv").write_text("".join(lines))
    task = draft(None, name="d")
    assert (task["header"], task["columns"]) == (False, {"text": "1", "target": "2"})


def test_a_date_of_an_update_is_called_one(capsys):
    draft([{"updated": row.pop("date"), **row} for row in drifting_rows()])
    assert "the date is not when a text was written" in capsys.readouterr().out
