"""Find the most similar training text, by the cosine of TF-IDF vectors."""

import numpy as np
from scipy.sparse import csr_matrix

from temporal_degradation.core.memo import remembered
from temporal_degradation.models.classical.features import Features
from temporal_degradation.models.classical.tfidf import Tfidf, count
from temporal_degradation.store.samples import Examples, Texts

SIMILARITIES_AT_ONCE = 200_000
COMMON_TERMS = 64


def _dense_product(left: csr_matrix, right: csr_matrix) -> np.ndarray:
    """As (left @ right).toarray(), without building a sparse matrix that is nearly full."""
    terms = right[left.indices]
    terms.data *= np.repeat(left.data, np.diff(terms.indptr))
    entries = (terms.data, terms.indices, terms.indptr[left.indptr])
    return np.asarray(csr_matrix(entries, (left.shape[0], right.shape[1])).toarray())


class Index:
    """A few common terms cause most of a sparse product's work, and a dense one is faster there."""

    def __init__(self, train: Examples, features: Features) -> None:
        counts = count(train, features)
        self._tfidf = Tfidf.learn(counts, features)
        self._rare = self._tfidf.transform(counts).T.tocsr()
        frequencies = self._tfidf.frequencies
        self._common = np.argpartition(-frequencies, min(COMMON_TERMS, len(frequencies) - 1))[
            :COMMON_TERMS
        ]
        self._dense = self._rare[self._common].toarray()
        is_common = np.zeros(len(frequencies), bool)
        is_common[self._common] = True
        self._rare.data[np.repeat(is_common, np.diff(self._rare.indptr))] = 0
        self._rare.eliminate_zeros()
        self.nbytes = 16 * len(frequencies) + 12 * self._rare.nnz + self._dense.nbytes

    def most_similar(self, test: Texts) -> list[int]:
        queries = self._tfidf.transform(count(test, self._tfidf.features))
        step, best = max(SIMILARITIES_AT_ONCE // self._tfidf.texts, 16), []
        for start in range(0, test.rows, step):
            some = queries[start : start + step]
            similarity = _dense_product(some, self._rare)
            similarity += some[:, self._common].toarray() @ self._dense
            best += similarity.argmax(axis=1).tolist()
        return best


@remembered(size=lambda index: index.nbytes)
def index_of(train: Examples, features: Features) -> Index:
    return Index(train, features)
