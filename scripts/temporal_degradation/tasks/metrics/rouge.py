"""Common subsequences of rouge-score's tokens, extended to the letters that it drops."""

from collections.abc import Sequence
from functools import cache
from types import SimpleNamespace

import numpy as np
import regex
from nltk.stem.porter import PorterStemmer
from rapidfuzz.distance import LCSseq
from rapidfuzz.process import cpdist
from rouge_score.tokenize import tokenize

from temporal_degradation.core.labels import composed

_UNSPACED = (
    r"[\p{Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]"
)
_LATIN = rf"[[\p{{L}}\p{{Nd}}]&&[\p{{Latin}}\p{{Common}}]--{_UNSPACED}]"
_OTHER = rf"[[\p{{L}}\p{{N}}]--[\p{{Latin}}\p{{Common}}\p{{Inherited}}]--{_UNSPACED}]"
_ACCENT = r"[\p{Mn}--\p{Variation_Selector}]"  # not what makes a digit an emoji
_WITHIN_OTHER = r"[\p{M}\u200c\u200d\u02bc\u0640]"  # marks, joiners, an apostrophe, the tatweel
# A change of script ends a word: Korean joins its particles to names and numbers.
_TOKEN = regex.compile(
    rf"(?:{_LATIN}{_ACCENT}*)+|(?:{_OTHER}{_WITHIN_OTHER}*)+|"
    rf"[[\p{{L}}\p{{N}}]&&{_UNSPACED}]\p{{M}}*",
    regex.V1,
)
_MOST_REMEMBERED = 200_000  # far enough below Unicode's million characters for one more chunk
_CHUNK = 1000


class _Symbols(dict[str, str]):
    """One character for each token, because rapidfuzz is fastest on strings."""

    def __missing__(self, token: str) -> str:
        symbol = self[token] = chr(len(self))
        return symbol


class _Words(dict[str, str]):
    """The tokens of a run of characters between spaces."""

    def __init__(self, every_letter: bool) -> None:
        self.every_letter = every_letter
        self.symbols = _Symbols()
        self.stemmer = SimpleNamespace(stem=cache(PorterStemmer().stem))

    def _tokens(self, word: str) -> list[str]:
        if word.isascii() or not self.every_letter:
            return list(tokenize(word, self.stemmer))
        plain = composed(word).replace("i\u0307", "i")  # the lower case of Turkish İ
        return [
            token
            for part in _TOKEN.findall(plain)
            for token in (self._tokens(part) if part.isascii() else [part])
        ]

    def __missing__(self, word: str) -> str:
        encoded = self[word] = "".join(map(self.symbols.__getitem__, self._tokens(word)))
        return encoded


class _Encoder(dict[str, str]):
    """Texts as strings of symbols, memoized by text and by word."""

    def __init__(self, tokenizer: str) -> None:
        self.words = _Words(every_letter=tokenizer == "unicode")

    def __missing__(self, text: str) -> str:
        encoded = self[text] = "".join(map(self.words.__getitem__, text.lower().split()))
        return encoded

    def is_full(self) -> bool:
        return max(len(self), len(self.words), len(self.words.symbols)) > _MOST_REMEMBERED


_encoder = cache(_Encoder)


def forget() -> None:
    _encoder.cache_clear()


def _f_measures(targets: Sequence[str], predictions: Sequence[str], tokenizer: str) -> np.ndarray:
    if _encoder(tokenizer).is_full():
        forget()
    encode = _encoder(tokenizer).__getitem__
    wanted, given = list(map(encode, targets)), list(map(encode, predictions))
    common = cpdist(wanted, given, scorer=LCSseq.similarity, dtype=np.int32)
    recall, precision = (
        common / np.fromiter(map(len, x), int).clip(min=1) for x in (wanted, given)
    )
    return 2 * precision * recall / np.where(common > 0, precision + recall, 1)


def f_measures(targets: Sequence[str], predictions: Sequence[str], tokenizer: str) -> np.ndarray:
    return np.concatenate(
        [
            _f_measures(targets[i : i + _CHUNK], predictions[i : i + _CHUNK], tokenizer)
            for i in range(0, len(targets), _CHUNK)
        ]
    )
