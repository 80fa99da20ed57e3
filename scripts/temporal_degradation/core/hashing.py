"""Hashes that decide splits and samples. None covers a row's position, date or task."""

from collections.abc import Iterable
from unicodedata import normalize

import numpy as np
from xxhash import xxh3_64_intdigest


def normalised(text: str) -> str:
    """Texts that differ only in case, spacing or Unicode form are one text."""
    return " ".join(normalize("NFKC", text).casefold().split())


def hash_strings(strings: Iterable[str]) -> np.ndarray:
    return np.fromiter(map(xxh3_64_intdigest, map(str.encode, strings)), np.uint64)


def scramble(hashes: np.ndarray) -> np.ndarray:
    """SplitMix64's finalizer: a bijection whose output looks independent of its input."""
    hashes = (hashes ^ (hashes >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    hashes = (hashes ^ (hashes >> 27)) * np.uint64(0x94D049BB133111EB)
    return hashes ^ (hashes >> 31)


def lottery(hashes: np.ndarray, purpose: str) -> np.ndarray:
    """A fixed random number for each hash, drawn anew for each purpose."""
    return scramble(hashes ^ hash_strings([purpose])[0])
