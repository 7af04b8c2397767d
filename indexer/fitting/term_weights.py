"""Weights of terms and of adjacent term pairs, by how informative they are about a case."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize

from precedentes_core.fitted.arrays import Floats, Integers, normalize_rows
from precedentes_core.fitted.vocabulary import FIRST_PAIR_CODE, Features, Vocabulary, find_feature_rows

MAX_VOCABULARY_SIZE = 200_000
MAX_FEATURES = 50_000
PAIR_FREQUENCY_FACTOR = 2  # a pair must be found in this many times more texts than a term
PAIR_WEIGHT = 0.4
LONG_TEXT_PAIR_WEIGHT = 2
NUMBER_WEIGHT = 0.6
IDF_POWER = 1.2
COHERENCE_POWER = 0.2
PRIOR_TEXT_COUNT = 3  # estimates for a rare feature are shrunk toward the prior
PRIOR_COHERENCE = 0.02
RARE_TOPICALITY = 0.5  # for a term too rare to estimate


@dataclass(frozen=True, slots=True)
class TermMatrix:
    """The weighted text-by-feature matrix, over the features that occur in several texts."""

    codes: Integers
    topicalities: Floats
    weights: Floats
    texts: csr_array  # weighted, with rows of unit length


def compute_idf(document_frequencies: Integers, text_count: int) -> Floats:
    """Return Lucene's IDF, which is never negative."""
    return np.log1p((text_count - document_frequencies + 0.5) / (document_frequencies + 0.5)).astype(
        np.float32
    )


def build_vocabulary(key_lists: Sequence[Sequence[str]]) -> Vocabulary:
    """Return the most frequent keys with their IDFs. An unknown key has a document frequency of 1."""
    counts = Counter(key for keys in key_lists for key in dict.fromkeys(keys)).most_common(
        MAX_VOCABULARY_SIZE
    )
    document_frequencies = np.array([*(count for _, count in counts), 1])
    return Vocabulary([key for key, _ in counts], compute_idf(document_frequencies, max(len(key_lists), 1)))


def build_term_matrix(
    texts: Sequence[Features], terms: Vocabulary, encoder_vectors: Floats
) -> TermMatrix | None:
    """Return the weighted matrix of `texts`, or None if they share no feature."""
    codes, document_frequencies, occurrences = _select_shared_features(texts)
    if not len(codes):
        return None
    columns, values = zip(*(find_feature_rows(text, codes) for text in texts), strict=True)
    starts = np.cumsum([0, *map(len, columns)])
    matrix = csr_array((np.concatenate(values), np.concatenate(columns), starts), (len(texts), len(codes)))
    topicalities = (
        _compute_burstiness(document_frequencies, occurrences) ** 0.5
        * (_compute_coherence(matrix, document_frequencies, encoder_vectors) / PRIOR_COHERENCE)
        ** COHERENCE_POWER
        * np.exp(-2 / document_frequencies)  # two texts may share a word by chance
        * np.where(_has_number(codes, terms), NUMBER_WEIGHT, 1)
    ).astype(np.float32)
    weights = topicalities * compute_idf(document_frequencies, len(texts)) ** IDF_POWER
    weights[codes >= FIRST_PAIR_CODE] *= PAIR_WEIGHT
    matrix.data *= weights[matrix.indices]
    return TermMatrix(codes, topicalities, weights, normalize(matrix))


def weight_by_idf(matrix: TermMatrix) -> TermMatrix:
    """Return `matrix` with each feature weighted by its IDF alone, which suits long texts."""
    document_frequencies = np.bincount(matrix.texts.indices, minlength=len(matrix.codes))
    weights = compute_idf(document_frequencies, matrix.texts.shape[0])
    weights[matrix.codes >= FIRST_PAIR_CODE] *= LONG_TEXT_PAIR_WEIGHT
    texts = matrix.texts.copy()
    texts.data *= (weights / matrix.weights)[texts.indices]
    return replace(matrix, weights=weights, texts=normalize(texts))


def get_term_topicalities(matrix: TermMatrix | None, terms: Vocabulary) -> Floats:
    topicalities = np.full(len(terms.idfs), RARE_TOPICALITY if matrix else 1, dtype=np.float32)
    if matrix:
        is_single_term = matrix.codes < FIRST_PAIR_CODE
        topicalities[matrix.codes[is_single_term]] = matrix.topicalities[is_single_term]
    return topicalities


def _select_shared_features(texts: Sequence[Features]) -> tuple[Integers, Integers, Integers]:
    """Return the codes, document frequencies and total counts of the most frequent features."""
    all_codes = np.concatenate([text.codes for text in texts])
    codes, inverse_indices, document_frequencies = np.unique(
        all_codes, return_inverse=True, return_counts=True
    )
    occurrences = np.bincount(inverse_indices, np.concatenate([text.counts for text in texts]))
    adjusted_frequencies = np.where(
        codes < FIRST_PAIR_CODE, document_frequencies, document_frequencies / PAIR_FREQUENCY_FACTOR
    )
    best = np.argsort(-adjusted_frequencies, kind="stable")[:MAX_FEATURES]
    kept = np.sort(best[adjusted_frequencies[best] > 1])
    return codes[kept], document_frequencies[kept], occurrences[kept]


def _compute_burstiness(document_frequencies: Integers, occurrences: Integers) -> Floats:
    """Return each feature's smoothed mean count in the texts that contain it.

    A text repeats the words of its subject (Church and Gale, 1995).
    """
    return (occurrences + PRIOR_TEXT_COUNT) / (document_frequencies + PRIOR_TEXT_COUNT)


def _compute_coherence(matrix: csr_array, document_frequencies: Integers, encoder_vectors: Floats) -> Floats:
    """Return for each feature the mean encoder cosine between the texts that contain it.

    Boilerplate scores near zero.
    """
    sums = (matrix > 0).T @ normalize_rows(encoder_vectors - encoder_vectors.mean(axis=0))
    other_text_counts = document_frequencies - 1
    mean_cosine = (
        np.maximum(np.einsum("ij,ij->i", sums, sums) / document_frequencies - 1, 0) / other_text_counts
    )
    shrunk: Floats = (mean_cosine * other_text_counts + PRIOR_COHERENCE * PRIOR_TEXT_COUNT) / (
        other_text_counts + PRIOR_TEXT_COUNT
    )
    return shrunk + PRIOR_COHERENCE / 2


def _has_number(codes: Integers, terms: Vocabulary) -> NDArray[np.bool_]:
    is_number = np.array([*map(str.isdigit, terms.keys), False])
    first, last = np.divmod(codes, FIRST_PAIR_CODE)
    contains_number: NDArray[np.bool_] = is_number[first - 1] | is_number[last]
    return contains_number
