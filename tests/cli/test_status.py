"""`tdeval status` foretells what a run does."""

import re
import shutil

from support import BAYES, SCORES, drifting_rows, write_csv


def counts(status):
    rows = re.findall(r"^t +(\w+) +(\S+) +(\S+) +(\S+) *(.*)", status, re.MULTILINE)
    return {model: tuple(rest) for model, *rest in rows}


def test_status_counts_explains_and_writes_nothing(study):
    study.config["models"]["bayes"] = dict(BAYES)
    assert "t is not partitioned yet" in study.status() and not (study / "results").exists()
    study.config["models"]["svm"]["params"] = {"C": 10}
    study.run(SCORES)
    assert counts(study.status())["svm"] == ("9", "0", "0", "")

    study.config["models"]["svm"]["params"] = {"C": 0.0001}
    study.config["models"]["new"] = BAYES
    shutil.rmtree(study / "results/cells/t/bayes/pretrain=none/train=2016")
    before, status = study.stamps(), study.status()
    assert {model: found[:3] for model, found in counts(status).items()} == {
        "svm": ("0", "9", "0"),
        "bayes": ("6", "0", "3"),
        "new": ("0", "0", "9"),
    }
    assert (
        re.fullmatch(r"\d+ s", counts(status)["svm"][3]) and counts(status)["new"][3] == "unknown"
    )
    assert "svm on t, 9 cells: `params.C` changed from 10 to 0.0001." in status
    assert study.stamps() == before and study.run(SCORES).jobs["score"] == 9 + 3 + 9

    study.config["seeds"] = [0, 1]
    assert counts(study.status())["svm"][:3] == ("9", "0", "9")
    write_csv(study / "data.csv", drifting_rows(drift=2))
    assert "svm on t, 9 cells: the file data.csv changed." in study.status()


def test_status_knows_that_a_new_seed_needs_a_deleted_pretraining(study):
    study.config["models"] = {"lsa": {"backend": "lsa", "pretrain": {"cutoffs": [2015]}}}
    study.run(SCORES)
    shutil.rmtree(study / "results/pretrained")
    assert counts(study.status())["lsa"][:3] == ("9", "0", "0")
    study.config["seeds"] = [0, 1]
    assert counts(study.status())["lsa"][:3] == ("0", "9", "9")
    assert study.run(SCORES).work() == (6, 18, 18)
