"""The protocol that isolates time."""

import random
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from partitioning import manifest_text, rows_of, split
from support import drifting_rows, write_csv
from temporal_degradation.core.errors import StudyError
from temporal_degradation.core.files import read_json
from temporal_degradation.partition import export
from temporal_degradation.partition.audit import audit

pytestmark = pytest.mark.usefixtures("here")
DATA = Path("data.csv")


def messy_rows(seed, grouped, presplit):
    """Texts recur within and across years, in either case, under any group and split."""
    draw, rows = random.Random(seed), []
    for _ in range(1500):
        text = draw.choice([str.upper, str.lower])(f"text  number {draw.randrange(2500)}")
        row = {"text": text, "label": draw.choice("aab"), "date": draw.choice([2015, 2016, 2017])}
        group = draw.randrange(600)
        rows.append(row | {"group": group} if grouped else row)
        if presplit:
            rows[-1]["split"] = draw.choice(["train"] * 8 + ["Dev", "TEST"])
    return rows


@settings(max_examples=25)
@given(st.integers(0, 1000), st.booleans(), st.booleans(), st.booleans())
def test_the_protocol_holds_whatever_the_rows_order(seed, grouped, presplit, balance):
    rows = messy_rows(seed, grouped, presplit)
    write_csv(DATA, rows)
    manifest = split(seeds=(0, 1), balance=balance)
    trains = [rows_of(manifest.train(p, s)) for p in manifest.train_periods for s in "01"]
    learnable = pd.concat(trains + [rows_of(manifest.dev(p)) for p in manifest.train_periods])
    tests = [rows_of(test) for test in manifest.test_sets]
    assert len({len(sample) for sample in trains}) == 1
    assert not set(learnable.text.str.lower()) & set(pd.concat(tests).text.str.lower())
    assert not set(learnable.group) & set(pd.concat(tests).group)
    for sample in trains + tests:
        assert sample.text.str.lower().is_unique and sample.id.is_unique
        assert not balance or sample.target.value_counts().nunique() == 1
    assert sum(sum(fates.values()) for fates in manifest.fates.values()) == len(rows)

    write_csv(DATA, random.Random(0).sample(rows, len(rows)))
    again = split(seeds=(0, 1), balance=balance)
    assert again.test_sets == manifest.test_sets and again.fates == manifest.fates
    assert rows_of(again.train("2015", "0")).equals(trains[0])


def test_a_seed_redraws_the_training_sample_alone():
    write_csv(DATA, drifting_rows())
    one, other = split(seeds=[0], train_size=50), split(seeds=[1, 0], train_size=50)
    assert one.test_sets == other.test_sets
    assert one.train("2015", "0") == other.train("2015", "0")
    assert other.train("2015", "0").digest != other.train("2015", "1").digest


def test_shares_are_seventy_ten_and_twenty():
    write_csv(DATA, drifting_rows(years=[2015], count=5000))
    manifest = split()
    sizes = [
        s.rows for s in (manifest.train("2015", "0"), manifest.dev("2015"), manifest.test("2015"))
    ]
    assert sizes == pytest.approx([3500, 500, 1000], abs=90)


def test_a_recurring_text_stays_in_every_period():
    rows = drifting_rows(years=[2015])
    write_csv(DATA, rows + [row | {"date": 2016} for row in rows])
    first, second = split().test_sets
    assert first.digest == second.digest


def test_given_splits_are_kept():
    rows = [
        row | {"split": "test" if i % 7 == 0 else "train"} for i, row in enumerate(drifting_rows())
    ]
    write_csv(DATA, rows)
    tested = {text for test in split().test_sets for text in rows_of(test).text}
    assert tested == {row["text"] for row in rows if row["split"] == "test"}


def test_training_periods_may_differ():
    write_csv(DATA, drifting_rows(range(2014, 2018)))
    manifest = split(train_periods=["2014-2015", "2016-2017"])
    assert manifest.eval_periods == ["2014", "2015", "2016", "2017"]
    assert set(rows_of(manifest.train("2014-2015", "0")).text.str[5:9]) == {"2014", "2015"}


def test_a_short_period_is_named_with_counts_and_remedies():
    write_csv(DATA, drifting_rows() + drifting_rows([2018], count=40))
    with pytest.raises(StudyError, match=r"2018 has 40 rows, under half the median"):
        split()
    with pytest.raises(StudyError) as refusal:
        split(train_size=100, test_size=2)
    for part in ("too few train rows in 2018", "2015: 1", "[2015, 2016, 2017]", "2017-2018"):
        assert part in str(refusal.value)


def test_spellings_of_one_group_or_accent_are_one():
    def spelled(i):
        group = (f"{i % 50}", f"{i % 50}.0")[i // 50 % 2]
        return {"group": group, "label": ("é", "e\u0301", "x")[i % 3]}

    write_csv(DATA, [row | spelled(i) for i, row in enumerate(drifting_rows([2015]))])
    manifest = split()
    assert manifest.labels == ("x", "é")
    assert set(rows_of(manifest.test("2015")).groupby("group").size()) == {4}


def test_repeated_ids_are_made_unique():
    write_csv(DATA, [row | {"id": "x"} for row in drifting_rows()])
    assert list(rows_of(split().test("2015")).id[:3]) == ["x", "x#2", "x#3"]


def test_a_small_buffer_writes_the_same_rows(monkeypatch):
    write_csv(DATA, drifting_rows(count=6000))
    whole = rows_of(split().train("2016", "0"))
    monkeypatch.setattr(export, "BUFFER_BYTES", 1)
    assert rows_of(split().train("2016", "0")).equals(whole)


def test_shuffled_dates_mix_the_years_and_keep_the_sizes():
    write_csv(DATA, drifting_rows())
    real, control = split(), split(shuffle=True)
    assert control.fates == real.fates
    assert rows_of(control.train("2015", "0")).text.str[5:9].value_counts().min() > 25


def test_the_audit_accounts_for_every_row():
    rows = drifting_rows()
    rare = [rows[0] | {"text": f"rare {i}", "label": "rare", "split": "test"} for i in range(2)]
    rows = [row | {"split": "test" if i % 5 == 0 else "train"} for i, row in enumerate(rows)]
    flawed = [
        rows[1] | change
        for change in ({"text": " "}, {"label": ""}, {}, {"date": 1999}, {"date": ""})
    ]
    write_csv(DATA, rows + rare + flawed)
    split(periods=[2015, 2016, 2017])
    audit("t", "audit.json")
    table = pd.DataFrame(read_json("audit.json")["audit"]).set_index("period")
    assert (table.read == table.kept + table.dropped).all() and table.read.sum() == 607
    assert list(
        table.loc["2015", ["dropped_empty_text", "dropped_no_label", "dropped_duplicate"]]
    ) == [1, 1, 1]
    assert list(table.loc["outside", ["dropped_outside_periods", "dropped_no_date"]]) == [1, 1]
    assert list(table.loc["2015", ["train", "test", "median_words"]]) == [160, 42, 11]
    assert table.labels_never_in_training["2015"] == '["rare"]'
    assert table.train_label_shares["2016"] == '{"left": 0.5, "right": 0.5}'
    assert table.vocabulary_overlap_first["2017"] < table.vocabulary_overlap_previous["2017"]


def test_corpora_are_equal_in_size_recent_and_free_of_test_text():
    write_csv(DATA, drifting_rows())
    manifest = split(test_size=10, corpus={"cutoffs": [2015, 2017], "size": 100})
    tested = {text for test in manifest.test_sets for text in rows_of(test).text}
    for cutoff in ("2015", "2017"):
        texts = rows_of(manifest.corpus("m", cutoff)).text
        assert len(texts) == 100 and set(texts.str[5:9]) == {cutoff} and not tested & set(texts)
    with pytest.raises(StudyError, match=r"too few documents up to 2015(?s:.*)2017: 4\d\d"):
        split(corpus={"cutoffs": [2015, 2017], "size": 300})


def test_an_outside_corpus_loses_documents_that_quote_a_test_text():
    rows = drifting_rows()
    write_csv(DATA, rows)
    quoting = [{"text": f"As said: {row['text'].upper()} Indeed.", "date": 2010} for row in rows]
    write_csv(Path("corpus.csv"), [*quoting, {"text": "Too late.", "date": 2011}])
    manifest = split(corpus={"cutoffs": [2010], "source": "corpus.csv"})
    assert manifest.corpus("m", "2010").rows == len(rows) - sum(t.rows for t in manifest.test_sets)


def test_labels_can_be_renamed_and_merged():
    write_csv(DATA, drifting_rows())
    with pytest.raises(StudyError, match=r"no row has the label 'lef'\. Did you mean 'left'"):
        split(labels={"lef": "L"})
    split(labels={"left": "L"})
    clean = manifest_text()
    write_csv(
        DATA, [r | {"label": "Left"} if i % 4 == 0 else r for i, r in enumerate(drifting_rows())]
    )
    assert split(labels={"left": "L", "Left": "L"}).labels == ("L", "right")
    assert manifest_text() == clean
