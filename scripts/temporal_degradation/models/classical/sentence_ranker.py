"""Ridge regression from a sentence's words and place to its word overlap with the summary."""

import re
from dataclasses import dataclass
from itertools import chain

import numpy as np
from scipy.sparse import csr_matrix, hstack
from sklearn.linear_model import Ridge

from temporal_degradation.core.memo import remembered
from temporal_degradation.core.sentences import split_sentences
from temporal_degradation.models.classical.features import Features
from temporal_degradation.models.classical.tfidf import Counts, Tfidf, count_texts
from temporal_degradation.store.samples import Examples, Texts

CANDIDATES = 50  # the first sentences of a text


@dataclass
class _Sentences:
    by_text: list[list[str]]
    counts: Counts
    layout: csr_matrix


@remembered(size=lambda sentences: 3 * sentences.counts.nbytes)
def _sentences(sample: Texts, features: Features) -> _Sentences:
    by_text = [split_sentences(text)[:CANDIDATES] for text in sample.texts()]
    layout = [
        (place == 0, 1 / (place + 1), place / len(sentences), np.log1p(len(sentence)) / 5)
        for sentences in by_text
        for place, sentence in enumerate(sentences)
    ]
    counts = count_texts(list(chain.from_iterable(by_text)), features.tokenization())
    return _Sentences(by_text, counts, csr_matrix(np.array(layout, float)))


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))


class SentenceRanker:
    def __init__(self, train: Examples, features: Features) -> None:
        sentences = _sentences(train, features)
        overlap = [
            2 * len(words & summary) / (len(words) + len(summary) or 1)
            for text, summary in zip(sentences.by_text, map(_words, train.targets()), strict=True)
            for words in map(_words, text)
        ]
        self.tfidf = Tfidf.learn(sentences.counts, features)
        self.regression = Ridge(alpha=3, solver="sparse_cg").fit(self._matrix(sentences), overlap)

    def _matrix(self, sentences: _Sentences) -> csr_matrix:
        return hstack([self.tfidf.transform(sentences.counts), sentences.layout], format="csr")

    def summarise(self, test: Texts, length: int) -> list[str]:
        sentences = _sentences(test, self.tfidf.features)
        ends = np.cumsum([len(text) for text in sentences.by_text])
        scores = np.split(self.regression.predict(self._matrix(sentences)), ends[:-1])
        return [
            " ".join(text[i] for i in sorted(np.argsort(-score, kind="stable")[:length]))
            for text, score in zip(sentences.by_text, scores, strict=True)
        ]
