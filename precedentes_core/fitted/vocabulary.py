"""Vocabularies of terms and norms, and the weighted unigram and bigram features of a text."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat

import numpy as np

from precedentes_core.fitted.arrays import Floats, Integers

FIRST_PAIR_CODE = 1 << 32


@dataclass(frozen=True)
class Vocabulary:
    """The terms or norm keys of a collection, with their inverse document frequencies."""

    keys: Sequence[str]
    idfs: Floats  # one more than the keys: the last serves every unknown key

    @cached_property
    def _row_by_key(self) -> dict[str, int]:
        return {key: row for row, key in enumerate(self.keys)}

    def get_row(self, key: str) -> int:
        """Return the row index of `key`, or -1 if it is unknown."""
        return self._row_by_key.get(key, -1)

    def get_idf(self, key: str) -> float:
        return float(self.idfs[self.get_row(key)])

    def get_rows(self, keys: Sequence[str]) -> Integers:
        """Return the row index of each of `keys`, or -1 for an unknown key."""
        return np.fromiter(map(self._row_by_key.get, keys, repeat(-1)), np.int64, len(keys))


def compute_position_weights(length: int) -> Floats:
    """Return `length` position weights: about 7 for the 1st term, 3 for the 15th, 1 for the 60th.

    Weights decay because a case states its subject first.
    """
    weights: Floats = 1 + 6 * np.exp(-np.arange(length) / 15)
    return weights


@dataclass(frozen=True, slots=True)
class Features:
    """The distinct features of one text. A term's code is its row; a bigram's combines two rows."""

    codes: Integers  # ascending
    counts: Integers
    weights: Floats  # sublinear in the count, and higher near the start


def extract_features(term_rows: Integers) -> Features:
    """Return the weighted unigrams and bigrams of `term_rows`, skipping unknown terms."""
    first, second = term_rows[:-1], term_rows[1:]
    positions = compute_position_weights(len(term_rows))
    codes = np.concatenate([term_rows, (first + 1) * FIRST_PAIR_CODE + second])
    known = np.concatenate([term_rows >= 0, (first >= 0) & (second >= 0)])
    distinct, inverse_indexes, counts = np.unique(codes[known], return_inverse=True, return_counts=True)
    sums = np.bincount(inverse_indexes, np.concatenate([positions, positions[:-1]])[known])
    return Features(distinct, counts, np.sqrt(sums).astype(np.float32))


def find_feature_rows(features: Features, known_codes: Integers) -> tuple[Integers, Floats]:
    """Return the indexes in the sorted `known_codes` of the known `features`, and their weights."""
    rows = np.minimum(np.searchsorted(known_codes, features.codes), len(known_codes) - 1)
    is_known = known_codes[rows] == features.codes
    return rows[is_known], features.weights[is_known]
