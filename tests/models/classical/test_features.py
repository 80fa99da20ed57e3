"""Our TF-IDF and nearest neighbours against scikit-learn's."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer

from partitioning import split
from support import drifting_rows, write_csv
from temporal_degradation.core.sentences import split_sentences
from temporal_degradation.models.classical.features import Features
from temporal_degradation.models.classical.similarity import Index
from temporal_degradation.models.classical.tfidf import Tfidf, count_texts

WORDS = "The the cat cats, a U.S. café CAFE x_y 12 don't ΟΔΟΣ мир 한국 -"
words = st.sampled_from(WORDS.split())
texts = st.lists(st.lists(words, max_size=12).map(" ".join), min_size=2, max_size=8)
options = st.fixed_dictionaries(
    {},
    optional={
        "analyzer": st.sampled_from(["word", "char", "char_wb"]),
        "ngram_range": st.sampled_from([(1, 2), (2, 2), (1, 3), (2, 4)]),
        "strip_accents": st.sampled_from(["ascii", "unicode"]),
        "stop_words": st.just("english"),
        "token_pattern": st.just(r"\w+ ?\w"),
        "min_df": st.sampled_from([2, 0.3]),
        "max_df": st.sampled_from([3, 0.9]),
        "norm": st.sampled_from(["l1", None]),
        **dict.fromkeys(
            ("lowercase", "binary", "use_idf", "smooth_idf", "sublinear_tf"), st.booleans()
        ),
    },
)


def ours(train, test, chosen):
    features = Features(**chosen)
    counts = [count_texts(sample, features.tokenization()) for sample in (train, test)]
    tfidf = Tfidf.learn(counts[0], features)
    return np.vstack([tfidf.transform(sample).toarray() for sample in counts])


def columns_in_order(matrix):
    return matrix[:, np.lexsort(matrix.round(7))]


@pytest.mark.filterwarnings("ignore::UserWarning")
@settings(max_examples=300)
@given(texts, texts, options)
def test_tfidf_equals_scikit_learn_up_to_column_order(train, test, chosen):
    try:
        reference = TfidfVectorizer(**chosen).fit(train)
    except ValueError:
        assume(False)
    expected = reference.transform(train + test).toarray()
    np.testing.assert_allclose(
        columns_in_order(ours(train, test, chosen)), columns_in_order(expected)
    )


def test_a_script_without_spaces_is_split_into_characters():
    train, test = ["我喜欢猫", "狗很大 iPhone"], ["猫很小"]
    reference = TfidfVectorizer(token_pattern="[a-z]+|[^ ]").fit(train)
    expected = reference.transform(train + test).toarray()
    np.testing.assert_allclose(columns_in_order(ours(train, test, {})), columns_in_order(expected))


def test_max_features_keeps_the_most_frequent():
    train, test = ["aa aa aa bb", "aa bb cc", "bb dd"], ["aa cc bb bb"]
    expected = TfidfVectorizer(max_features=2).fit(train).transform(train + test).toarray()
    found = ours(train, test, {"max_features": 2})
    np.testing.assert_allclose(columns_in_order(found), columns_in_order(expected))


def test_nearest_finds_the_highest_cosine(here):
    write_csv(Path("data.csv"), drifting_rows([1999], count=1500))
    manifest = split(type="summarization")
    train, test = manifest.train("1999", "0"), manifest.test("1999")
    reference = TfidfVectorizer(ngram_range=(1, 2))
    known = reference.fit_transform(train.texts())
    cosines = (reference.transform(test.texts()) @ known.T).toarray()
    best = Index(train, Features(ngram_range=(1, 2))).most_similar(test)
    np.testing.assert_allclose(cosines[np.arange(test.rows), best], cosines.max(axis=1))


def test_sentences():
    text = 'Sen. Smith left the U.S. Senate. "Why?" she asked. It cost 3.5 million!\n\nДа. 好。是'
    assert split_sentences(text) == [
        "Sen. Smith left the U.S. Senate.",
        '"Why?" she asked.',
        "It cost 3.5 million!",
        "Да.",
        "好。",
        "是",
    ]
