"""Our metrics against scikit-learn and rouge-score."""

from unicodedata import normalize

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer
from sklearn.metrics import accuracy_score, f1_score

from temporal_degradation.presets.task import Task
from temporal_degradation.tasks.metrics import rouge
from temporal_degradation.tasks.metrics.registry import METRICS

labels = st.sampled_from(["a", "b", "NA", "007", "7"])
ENGLISH = "running runs The dying skies U.S. it's it’s “quoted” a—dash 3.5 x² ½ €5 1\ufe0f\u20e3 1"
ACCENTED = "café naïve İstanbul ŒUVRE µm e\u0301t\u00e9 K"


def sentences_of(words):
    return st.lists(st.sampled_from([*words.split(), "\n", "\xa0"]), max_size=90).map(" ".join)


english = sentences_of(ENGLISH) | st.text(st.characters(max_codepoint=0x7F), max_size=60)
any_text = sentences_of(f"{ENGLISH} {ACCENTED}") | st.text()
REFERENCE = RougeScorer(["rougeL"], use_stemmer=True)


def reference_scores(pairs):
    return [REFERENCE.score(*pair)["rougeL"].fmeasure for pair in pairs]


@pytest.mark.filterwarnings("ignore::UserWarning")
@given(st.lists(st.tuples(labels, labels), min_size=1, max_size=50))
def test_classification_equals_scikit_learn(pairs):
    targets, predictions = zip(*pairs, strict=True)
    assert METRICS["accuracy"].measure(targets, predictions).score == accuracy_score(
        targets, predictions
    )
    f1 = METRICS["macro_f1"].measure(targets, predictions)
    assert f1.score == pytest.approx(f1_score(targets, predictions, average="macro"), abs=1e-12)
    assert f1.per_example.mean() == pytest.approx(f1.score)


def test_an_unmatched_answer_is_wrong_but_no_class():
    targets, predictions = ["a", "a", "b"], ["a", "", "b"]
    f1 = METRICS["macro_f1"].measure(targets, predictions)
    assert f1.score == pytest.approx(
        f1_score(targets, predictions, labels=["a", "b"], average="macro")
    )
    assert f1.per_example.mean() == pytest.approx(f1.score)


def test_macro_f1_has_the_standard_error_of_a_bootstrap():
    draw = np.random.default_rng(0)
    targets = draw.choice(list("abc"), 600, p=[0.7, 0.2, 0.1])
    predictions = np.where(draw.random(600) < 0.6, targets, draw.choice(list("abc"), 600))
    samples = draw.integers(600, size=(400, 600))
    spread = np.std([f1_score(targets[i], predictions[i], average="macro") for i in samples])
    ours = METRICS["macro_f1"].measure(list(targets), list(predictions)).per_example
    assert ours.std() / np.sqrt(600) == pytest.approx(spread, rel=0.1)


@given(st.lists(st.tuples(english, english), min_size=1, max_size=8))
def test_rouge_equals_rouge_score_where_every_letter_is_from_a_to_z(pairs):
    rouge.forget()
    assert METRICS["rougeL"].measure(
        *zip(*pairs, strict=True)
    ).per_example.tolist() == reference_scores(pairs)


@given(st.lists(st.tuples(any_text, any_text), min_size=1, max_size=8))
def test_the_rouge_score_tokenizer_equals_it_on_any_text(pairs):
    METRICS["rougeL"].measure(
        *zip(*pairs, strict=True)
    )  # what the other tokenizer remembers must not count
    ours = METRICS["rougeL"].measure(*zip(*pairs, strict=True), rouge_tokenizer="rouge-score")
    assert ours.per_example.tolist() == reference_scores(pairs)


@given(st.lists(st.characters(categories=["Ll", "Lo"]), min_size=2, max_size=2))
def test_every_letter_counts(letters):
    one, other = (normalize("NFKC", letter).casefold() for letter in letters)
    assume(one != other)
    assert METRICS["rougeL"].measure([letters[0]], [letters[0]]).score == 1
    assert METRICS["rougeL"].measure([f"an old b{letters[0]}"], [f"an old b{letters[1]}"]).score < 1


def test_only_the_papers_summaries_keep_rouge_scores_tokenizer():
    assert Task(preset="newsum", source="news").rouge_tokenizer == "rouge-score"
    assert Task(preset="sotu_opening").rouge_tokenizer == "unicode"


@pytest.mark.parametrize(
    ("target", "prediction", "expected"),
    [
        ("sąd łąka", "sęd mąka", 0),
        ("Maße", "Masse", 0),
        ("bà bán cá", "bò bón cá", 1 / 3),
        ("Łódź, ÉTÉ İzmir", "łódź e\u0301te\u0301 izmir", 1),
        ("The α of smoothing", "The β of smoothed", 3 / 4),
        ("2020년 Apple은", "2020 apples", 2 * 2 / (4 + 2)),
        ("Привет, мир", "привет МИР!", 1),
        ("В 2020 году выросли цены", "Матч 2020 отменили вчера вечером", 1 / 5),
        ("我喜欢猫", "我喜欢狗", 3 / 4),
        ("हिंदी भाषा", "हिंदी किताब", 1 / 2),
        ("กินข้าว", "กินน้ำ", 2 * 2 / (5 + 4)),
        ("Apple 发布 phones", "Apple 取消 phone", 2 / 4),
    ],
)
def test_accents_and_other_scripts_are_scored_on_their_words(target, prediction, expected):
    assert METRICS["rougeL"].measure([target], [prediction]).score == pytest.approx(expected)


def test_forgetting_changes_no_score(monkeypatch):
    pairs = [(f"cats {i} ran", f"cat {i % 3} runs") for i in range(2500)]
    monkeypatch.setattr(rouge, "_MOST_REMEMBERED", 10)
    assert METRICS["rougeL"].measure(
        *zip(*pairs, strict=True)
    ).per_example.tolist() == reference_scores(pairs)
