"""TfidfVectorizer's features, with each partition tokenized once and not once a cell.

A term is known by a 64-bit hash, so that n-grams are never built as strings. Columns are
in the order of those hashes; otherwise the matrices are scikit-learn's.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import CountVectorizer
from xxhash import xxh3_64_digest

from temporal_degradation.core.errors import StudyError
from temporal_degradation.core.hashing import scramble
from temporal_degradation.core.memo import remembered
from temporal_degradation.models.classical.features import WORDS, Features
from temporal_degradation.store.samples import Texts

Tokenization = tuple[tuple[str, Any], ...]
_MOST_REMEMBERED = 500_000


@dataclass
class Counts:
    terms: np.ndarray  # ascending hashes
    matrix: csr_matrix  # texts × terms

    @property
    def nbytes(self) -> int:
        return int(self.terms.nbytes + 8 * self.matrix.nnz)


class _Hashes(dict[str, bytes]):
    """For a piece of text, the hashes of its terms. Most pieces have been met before."""

    def __init__(self, terms_of: Callable[[str], Iterable[str]]) -> None:
        self._terms_of = terms_of

    def __missing__(self, piece: str) -> bytes:
        if len(self) > _MOST_REMEMBERED:
            self.clear()
        hashes = b"".join([xxh3_64_digest(term.encode()) for term in self._terms_of(piece)])
        return self.setdefault(piece, hashes)


@cache
def _analyser(tokenization: Tokenization) -> tuple[Callable[[Sequence[str]], pa.Array], _Hashes]:
    """How to cut texts into pieces, and a piece into words or character n-grams."""
    options = dict(tokenization)
    if options["analyzer"] == "word":
        del options["ngram_range"]
    analyse = CountVectorizer(**options).build_analyzer()
    if options["analyzer"] == "word" and options["token_pattern"] == WORDS:
        # No word spans a space, and splitting there is many times as fast as the pattern.
        return lambda texts: pc.ascii_split_whitespace(pa.array(texts, pa.large_string())), _Hashes(
            analyse
        )
    pieces = pa.list_(pa.large_string())
    return lambda texts: pa.array(map(analyse, texts), pieces), _Hashes(lambda term: [term])


def _hash_words(texts: Sequence[str], tokenization: Tokenization) -> tuple[np.ndarray, np.ndarray]:
    """All the texts' words in a row, and the text that each is from."""
    cut, hashes = _analyser(tokenization)
    pieces = cut(texts)
    encoded = pieces.values.dictionary_encode()
    distinct = list(map(hashes.__getitem__, encoded.dictionary.to_pylist()))
    _, ends, joined = pa.array(distinct, pa.large_binary()).take(encoded.indices).buffers()
    words_before = np.frombuffer(ends, np.int64)[pieces.offsets.to_numpy()] // 8
    text_of = np.repeat(np.arange(len(texts), dtype=np.int32), np.diff(words_before))
    return np.frombuffer(joined, "<u8", len(text_of)), text_of


def count_texts(texts: Sequence[str], tokenization: Tokenization) -> Counts:
    options = dict(tokenization)
    shortest, longest = options["ngram_range"] if options["analyzer"] == "word" else (1, 1)
    words, text_of = _hash_words(texts, tokenization)
    grams, hashes, rows = words, [], []
    for size in range(1, longest + 1):
        if size > 1:
            grams = scramble(grams[:-1]) + words[size - 1 :]
        if size >= shortest:
            in_one_text = text_of[: len(grams)] == text_of[size - 1 :]
            hashes.append(grams[in_one_text])
            rows.append(text_of[size - 1 :][in_one_text])
    terms, columns = np.unique(np.concatenate(hashes), return_inverse=True)
    cells, counts = np.unique(
        np.concatenate(rows) * np.int64(len(terms)) + columns, return_counts=True
    )
    starts = np.searchsorted(cells, np.arange(len(texts) + 1) * len(terms))
    entries = (counts.astype(np.int32), cells % max(len(terms), 1), starts)
    return Counts(terms, csr_matrix(entries, shape=(len(texts), len(terms))))


@remembered(size=lambda counts: counts.nbytes)
def _count_sample(sample: Texts, tokenization: Tokenization) -> Counts:
    return count_texts(sample.texts(), tokenization)


def count(sample: Texts, features: Features) -> Counts:
    return _count_sample(sample, features.tokenization())


@dataclass
class Tfidf:
    """What is learnt, from training rows only."""

    features: Features
    terms: np.ndarray
    frequencies: np.ndarray  # in how many training texts each term stands
    texts: int

    @classmethod
    def learn(cls, counts: Counts, features: Features) -> "Tfidf":
        texts, matrix = counts.matrix.shape[0], counts.matrix
        frequencies = np.bincount(matrix.indices, minlength=len(counts.terms))
        low, high = (
            x if isinstance(x, int) else x * texts for x in (features.min_df, features.max_df)
        )
        kept = np.flatnonzero((low <= frequencies) & (frequencies <= high))
        if features.max_features:
            totals = frequencies if features.binary else np.bincount(matrix.indices, matrix.data)
            kept = np.sort(kept[np.argsort(-totals[kept], kind="stable")[: features.max_features]])
        if not len(kept):
            raise StudyError("No term is left in the training texts. Check the model's `features`.")
        return cls(features, counts.terms[kept], frequencies[kept].astype(np.int32), texts)

    def transform(self, counts: Counts) -> csr_matrix:
        features, matrix = self.features, counts.matrix
        position = np.searchsorted(self.terms, counts.terms).clip(max=len(self.terms) - 1)
        known = (self.terms[position] == counts.terms)[matrix.indices]
        columns = position[matrix.indices[known]]
        starts = np.concatenate([[0], np.cumsum(known)])[matrix.indptr]
        values = np.ones(len(columns)) if features.binary else matrix.data[known].astype(float)
        if features.sublinear_tf:
            values = np.log(values) + 1
        if features.use_idf:
            smooth = int(features.smooth_idf)
            values *= np.log((self.texts + smooth) / (self.frequencies[columns] + smooth)) + 1
        if features.norm:
            rows = np.repeat(np.arange(matrix.shape[0]), np.diff(starts))
            power = 2 if features.norm == "l2" else 1
            values /= (np.bincount(rows, values**power) ** (1 / power))[rows]
        return csr_matrix((values, columns, starts), shape=(matrix.shape[0], len(self.terms)))
