"""The five published tasks, on small files in their real formats."""

import gzip
import hashlib
import json
import os
from functools import partial
from http.server import SimpleHTTPRequestHandler
from pathlib import Path

import pandas as pd
import pytest

from partitioning import rows_of, split
from support import ROOT, SVM, copy_checkout, drifting_rows, serving, write_csv, write_jsonl
from temporal_degradation.core.errors import StudyError
from temporal_degradation.presets import aic
from temporal_degradation.study.loading import read_yaml

NEWS = ["2009_2010", "2011_2012", "2013_2014", "2015_2016"]
AIC = ["2006-2008", "2009-2011", "2012-2014", "2015-2017", "2018-2020"]
HOSTS = ["www.nytimes.com", "www.washingtonpost.com", "www.foxnews.com", "www.example.org"]
FIRST_ID = 1234567890123456789


def write_luu(folder, periods, fields, train="train/indivs", infix=""):
    """`fields` takes a generated row, its number and its period."""
    for period in periods:
        rows = [
            fields(row, i, str(period))
            for i, row in enumerate(drifting_rows([int(str(period)[:4])], 96))
        ]
        write_jsonl(folder / f"{train}/{period}{infix}.train.indivs.forlabels.scores", rows[:54])
        write_jsonl(folder / f"dev/{period}{infix}.dev.forlabels.scores", rows[54:66])
        write_jsonl(folder / f"test/{period}{infix}.test.forlabels.scores", rows[66:])


def write_aic(folder):
    def fields(row, i, period):
        return {
            "id": f"{period}-{i}",
            "text": row["text"],
            "year": min(int(period[:4]) + i % 3, 2019),  # as in the release
            "label": 1 + i % 2,
            "authors": [{"ids": []}],
        }

    write_luu(folder, AIC, fields)


def tweet_id(year, number):
    return str(FIRST_ID + int(year) * 1000 + number)


def write_poliaff(folder):
    write_luu(
        folder / "poliaff",
        range(2015, 2021),
        lambda row, i, year: {"id": tweet_id(year, i), "label": str(i % 2)},
        infix=".poli_tweets",
    )
    for year in (2012, 2013, 2014, 2021):
        rows = [
            {
                "id": tweet_id(year, i),
                "label": str(i % 2),
                "author": "a",
                "date": row["date"],
                "text": row["text"],
            }
            for i, row in enumerate(drifting_rows([year], 30))
        ]
        write_jsonl(folder / f"poliaff/test/{year}.poli_tweets.test.forlabels.scores", rows)
    texts = [
        {"id": tweet_id(year, i), "text": row["text"]}
        for year in range(2015, 2021)
        for i, row in enumerate(drifting_rows([year], 96))
        if i % 32
    ]
    write_csv(folder / "tweets.csv", texts)


def write_newsroom(folder):
    articles = [
        {
            "url": f"http://{HOSTS[i % 4]}/{row['date'][:4]}/story{i}",
            "date": (str, int)[i % 2](row["date"].replace("-", "") + "120000"),
            "text": row["text"],
            "summary": row["summary"],
            "density": 1.5,
        }
        for i, row in enumerate(drifting_rows(range(2008, 2018), 100))
    ]
    good = articles[200]
    articles += [
        good | {"url": "http://www.nytimes.com/2003/old"},
        good | {"summary": "Due in 2011."},
    ]
    write_jsonl(folder / "dev.jsonl", articles[::2])
    (folder / "train.jsonl.gz").write_bytes(
        gzip.compress("\n".join(map(json.dumps, articles[1::2])).encode())
    )


def write_conll(folder):
    folder.mkdir(parents=True)
    for year in range(2014, 2020):
        tweets = [
            f"New B-LOC\nYork I-LOC\nAcme{i}\tB-ORG\n# O\n{year} O\nAda B-PER\nBob{i} B-PER\n"
            for i in range(40)
        ]
        (folder / f"{year}.conll").write_text("\n".join(tweets))


def test_luus_layout_runs_to_a_report_and_keeps_its_splits(study):
    write_luu(
        study / "pubcls", NEWS, lambda row, i, p: {"text": row["text"], "label": i % 3, "year": p}
    )
    write_luu(
        study / "newsum", NEWS, lambda row, i, p: {"text": row["text"], "summary": row["summary"]}
    )
    write_luu(
        study / "twierc",
        range(2014, 2020),
        lambda row, i, p: {"text": f"x [SEP] {row['text']}", "labels": i % 3, "year": p},
        "train/indiv",
    )
    write_aic(study / "aic")
    write_poliaff(study.folder)
    names = ("pubcls", "newsum", "twierc", "aic", "poliaff")
    study.config["tasks"] = {name: {"preset": name, "source": name} for name in names}
    study.config["tasks"]["poliaff"]["texts"] = "tweets.csv"
    study.config["models"]["nearest"] = {"backend": "nearest"}
    study.run()
    audit = study.table("audit").query("period != 'outside'")
    assert audit.groupby("task").size().to_dict() == dict(zip(names, (4, 4, 6, 5, 6), strict=True))
    sizes = audit.set_index("task")[["train", "dev", "test", "dropped_tweet_gone"]]
    assert (sizes.drop("poliaff") == [54, 12, 30, 0]).all(axis=None)
    assert (sizes.loc["poliaff"] == [52, 11, 30, 3]).all(axis=None)
    assert set(study.predictions("svm", task="poliaff").target) == {"Republican", "Democrat"}
    assert set(study.predictions("svm", task="twierc").target) == {"PER", "LOC", "ORG"}
    assert "ICMLC" in (study / "results/report.html").read_text()


def test_the_example_runs_on_what_users_hold(study):
    write_newsroom(study / "data/newsroom")
    write_conll(study / "data/twierc")
    write_aic(study / "data/aic")
    write_poliaff(study / "data")
    study.config = read_yaml(ROOT / "examples/five-tasks/config.yaml")
    study.config["tasks"]["aic"]["source"] = "data/aic"
    study.config["models"] = {"svm": SVM, "lead": {"backend": "lead"}}
    study.run()
    periods = study.table("scores").groupby("task")[["train_period", "eval_period"]].nunique()
    assert periods.T.to_dict("list") == {
        "aic": [3, 6],
        "newsum": [0, 4],
        "poliaff": [4, 10],
        "pubcls": [4, 4],
        "twierc": [3, 6],
    }


def test_each_aic_period_is_dated_by_the_papers_that_it_holds(here):
    write_aic(here / "aic")
    manifest = split(preset="aic", source="aic")
    assert manifest.eval_periods == manifest.train_periods == [*AIC[:-1], "2018-2019"]
    assert manifest.test("2018-2019").rows == 30 and "outside" not in manifest.fates


def test_newsroom_is_filtered_as_luu_did(here):
    write_newsroom(here / "newsroom")
    manifest = split(preset="pubcls", source="newsroom")
    assert manifest.fates["2009-2010"] == {
        "kept": 150,
        "other_publisher": 50,
        "year_not_in_url": 1,
        "later_year_in_text": 1,
    }
    assert set(manifest.labels) == set(HOSTS[:3])
    assert (
        len(
            {
                n
                for period in manifest.train_periods
                for n in manifest.train_labels(period)[0].values()
            }
        )
        == 1
    )
    by_year = split(preset="newsum", source="newsroom", periods="year")
    assert by_year.eval_periods == list(map(str, range(2009, 2017))) and by_year.fates["2011"] == {
        "kept": 100
    }


def test_conll_mentions_are_whole_separate_and_stay_with_their_tweet(here):
    write_conll(here / "twierc")
    manifest = split(preset="twierc", source="twierc")
    test, train = rows_of(manifest.test("2014")), rows_of(manifest.train("2014", "0"))
    mentions = pd.concat([test, train]).text.str.partition(" [SEP] ")
    kinds = dict(
        zip(mentions[0].str.rstrip("0123456789"), pd.concat([test, train]).target, strict=True)
    )
    assert kinds == {"New York": "LOC", "Acme": "ORG", "Ada": "PER", "Bob": "PER"}
    assert set(test.groupby("group").size()) == {4} and not set(test.group) & set(train.group)
    assert split(preset="twierc", source="twierc", train_size=100).train("2014", "0").rows == 100


def test_data_without_text_says_what_to_get(here):
    write_poliaff(here)
    with pytest.raises(StudyError, match="set `texts` to a file"):
        split(preset="poliaff", source="poliaff")
    write_csv(Path("tweets.csv"), [{"id": "1.23457E+18", "text": "x"}])
    with pytest.raises(StudyError, match=r"tweets\.csv, row 2: .* no tweet id"):
        split(preset="poliaff", source="poliaff", texts="tweets.csv")
    write_luu(here / "news", NEWS, lambda row, i, p: {"label": 0, "url": "x"})
    with pytest.raises(StudyError, match=r"no text\. Request the Newsroom corpus"):
        split(preset="pubcls", source="news")
    for path in here.glob("news/*/*.scores"):
        path.write_text("version https://git-lfs.github.com/spec/v1\n")
    with pytest.raises(StudyError, match="git lfs pull"):
        split(preset="pubcls", source="news")


def test_aic_is_downloaded_checked_and_cached(study, tmp_path):
    release = tmp_path / "release"
    write_aic(release)
    files = {str(path.relative_to(release)): path for path in release.rglob("*.scores")}
    assert set(files) == set(aic.CHECKSUMS.read_text().split()[1::2])
    study.checkout = copy_checkout(tmp_path / "checkout")
    checksums = [
        f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {name}" for name, path in files.items()
    ]
    (study.checkout / os.path.relpath(aic.CHECKSUMS, ROOT)).write_text("\n".join(checksums))
    study.config["tasks"] = {"aic": {"preset": "aic"}}
    target, damaged = (
        "results/partitions/aic/manifest.json",
        files["test/2012-2014.test.forlabels.scores"],
    )

    with serving(partial(SimpleHTTPRequestHandler, directory=release)) as server:
        env = {
            "TDEVAL_AIC_URL": server.url,
            "TDEVAL_CACHE": str(tmp_path / "cache"),
        }
        whole = damaged.read_bytes()
        damaged.write_bytes(whole[:-99])
        assert "does not match the known hash" in study.run(target, env=env, fails=True).output
        damaged.write_bytes(whole)
        assert "100%" in study.run(target, env=env).output
    assert study.run(target, "--forceall", env=env).jobs["partition"] == 1
