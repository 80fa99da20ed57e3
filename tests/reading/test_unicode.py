"""An accent means the same whether it is saved as one character (NFC) or as two (NFD)."""

import json
from unicodedata import normalize

from partitioning import manifest_text, split
from support import SCORES, drifting_rows, write_csv

ECHO_DECOMPOSED = """
from unicodedata import normalize

class Echo:
    def predict(self, texts):
        return [normalize("NFD", " ".join(text.split()[2:4])) for text in texts]
"""


def accented_rows(decomposed_year=None):
    return [
        {
            column: normalize(
                "NFD" if row["date"][:4] == decomposed_year else "NFC", cell.replace("cue", "çüé")
            )
            for column, cell in row.items()
        }
        for row in drifting_rows(drift=0)
    ]


def test_a_year_saved_in_another_form_is_no_drift(study):
    write_csv(study / "data.csv", accented_rows())
    write_csv(study / "mixed.csv", accented_rows("2016"))
    study.config["tasks"]["mixed"] = study.config["tasks"]["t"] | {"source": "mixed.csv"}
    study.run(SCORES, "results/audit.csv")
    assert study.table("scores").score.min() > 0.9
    for table in map(study.table, ("scores", "audit")):
        clean, mixed = (table[table.task == t].drop(columns="task") for t in ("t", "mixed"))
        assert clean.reset_index(drop=True).equals(mixed.reset_index(drop=True))


def test_summaries_and_corpora_are_composed_too(here):
    manifests = []
    for year in (None, "2016"):
        write_csv(here / "data.csv", accented_rows(year))
        split(type="summarization", corpus={"cutoffs": [2016], "source": "data.csv"})
        manifests.append(json.loads(manifest_text()))
    assert manifests[0] == manifests[1]


def test_the_config_may_use_the_other_form(here):
    rows = [row | {"thème": row["label"] + "é"} for row in drifting_rows([2015])]
    write_csv(here / "data.csv", rows)
    manifest = split(columns={"target": "the\u0300me"}, labels={"lefte\u0301": "e\u0301"})
    assert manifest.labels == ("righté", "é")


def test_a_model_may_answer_in_the_other_form(study):
    write_csv(study / "data.csv", accented_rows())
    (study / "echo.py").write_text(ECHO_DECOMPOSED)
    study.config["tasks"]["t"] |= {"type": "summarization", "periods": [2015]}
    study.config["models"] = {"m": {"backend": "python", "class": "echo.py:Echo", "train": False}}
    study.run(SCORES)
    rows = study.predictions("m", train="none")
    assert list(rows.prediction) == list(rows.target + ".")
