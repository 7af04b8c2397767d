"""Fitting the models of a collection on a sample of its records, with no labels but its citations."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from indexer.fitting import lsa
from indexer.fitting.calibration import fit_cosine_scale, load_off_topic_texts
from indexer.fitting.citation_pairs import Citation, list_citations, select_nearest_pairs
from indexer.fitting.neighbours import find_nearest_neighbors, fit_whitening
from indexer.fitting.term_weights import (
    TermMatrix,
    build_term_matrix,
    build_vocabulary,
    get_term_topicalities,
    weight_by_idf,
)
from indexer.fitting.word2vec import load_or_train_word_vectors
from precedentes_core.domain.passages import LONG_TEXT_SHARE
from precedentes_core.fitted.arrays import Floats, Integers, normalize_rows
from precedentes_core.fitted.models import FittedModels
from precedentes_core.fitted.spaces import TermSpace
from precedentes_core.fitted.vocabulary import FIRST_PAIR_CODE, Vocabulary, extract_features

__all__ = ["MAX_LOADED_TERMS", "SAMPLE_SIZE", "fit_models", "list_citations", "load_off_topic_texts"]

SAMPLE_SIZE = 20_000
MAX_LOADED_TERMS = 6_000_000  # a sample of long texts ends here
MAX_SAMPLE_TERMS = 3_000_000  # in the whole sample of short texts
MAX_TERMS_PER_TEXT = 5000
LATE_TERM_POSITION = 1000  # about four pages into a text
MIN_CHUNK_TERMS = 100  # about one passage
MIN_TEXT_COUNT = 12  # distinct texts needed to fit any space
MIN_LSA_TEXT_COUNT = 100  # with fewer, LSA generalizes poorly to later cases
WHITENING_NEIGHBOR_COUNT = 4
TRAINING_NEIGHBOR_COUNT = 7
ENCODER_WEIGHT = 0.8  # in the neighbor search, relative to a weight of 1 for the terms
WHITENED_DIMENSIONS = 128
ENCODER_SHRINKAGE = 0.1
TERM_SHRINKAGE = 1.0
WORD_SHRINKAGE = 0.3


def fit_models(
    term_lists: Sequence[list[str]],
    norm_lists: Sequence[Sequence[str]],
    encoder_vectors: Floats,
    off_topic_vectors: Floats | None = None,
    *,
    citations: Sequence[Citation] = (),
    with_word2vec: bool = False,
    word_vectors_path: Path | None = None,
) -> FittedModels:
    """Fit a collection's vocabularies, whitening and term spaces. Deterministic.

    A space for which the collection is too small is omitted. `off_topic_vectors` are the texts of
    `load_off_topic_texts()`, encoded as queries. `word_vectors_path` is a file to read instead of training
    Word2Vec. `citations` are those among the texts.
    """
    terms = build_vocabulary(term_lists)
    models = FittedModels(terms, build_vocabulary(norm_lists), get_term_topicalities(None, terms))
    if off_topic_vectors is not None and len(encoder_vectors):
        models = replace(models, scale=fit_cosine_scale(encoder_vectors, off_topic_vectors))
    is_long = _has_long_texts(term_lists)
    select_sample = _select_long_sample if is_long else _select_short_sample
    sample, rows = select_sample(term_lists)
    encoded = np.asarray(encoder_vectors[rows], dtype=np.float32)
    if len(sample) < MIN_TEXT_COUNT:
        return models
    matrix = build_term_matrix([extract_features(terms.get_rows(text)) for text in sample], terms, encoded)
    if matrix is None:
        return models

    matrix = weight_by_idf(matrix) if is_long else matrix
    axes = lsa.compute_topic_axes(matrix.texts)
    topics = normalize_rows(matrix.texts @ axes)
    neighbor_indices = _find_training_neighbors(topics, normalize_rows(encoded - encoded.mean(axis=0)))
    whitening_neighbors = neighbor_indices[:, :WHITENING_NEIGHBOR_COUNT]
    whitening = fit_whitening(encoded, whitening_neighbors, ENCODER_SHRINKAGE, WHITENED_DIMENSIONS)
    spaces = {}
    if len(sample) >= MIN_LSA_TEXT_COUNT and is_long:  # training on neighbors would lower the ranking
        axes = lsa.refine_on_citations(axes, matrix.texts, select_nearest_pairs(citations, rows, topics))
        spaces["lsa"] = TermSpace(matrix.codes, axes * matrix.weights[:, None])
    elif len(sample) >= MIN_LSA_TEXT_COUNT:
        # Whitened spaces give more accurate neighbors, which are used to train the term vectors.
        topics = fit_whitening(topics, whitening_neighbors, TERM_SHRINKAGE, lsa.DIMENSIONS).embed_vectors(
            topics
        )
        axes = lsa.refine_feature_vectors(
            axes, matrix.texts, _find_training_neighbors(topics, whitening.embed_vectors(encoded))
        )
        axes = _center_vectors(axes, matrix.texts.sum(axis=0))
        spaces["lsa"] = TermSpace(matrix.codes, axes * matrix.weights[:, None])
    word_vectors = load_or_train_word_vectors(sample, word_vectors_path) if with_word2vec else {}
    if word2vec_space := _fit_word2vec_space(word_vectors, terms, matrix, whitening_neighbors):
        spaces["word2vec"] = word2vec_space
    return replace(
        models, topicalities=get_term_topicalities(matrix, terms), whitening=whitening, term_spaces=spaces
    )


def _has_long_texts(term_lists: Sequence[list[str]]) -> bool:
    # Lengths are capped, so that a few huge documents do not decide.
    lengths = np.minimum([len(terms) for terms in term_lists], MAX_TERMS_PER_TEXT)
    return bool(np.maximum(lengths - LATE_TERM_POSITION, 0).sum() > LONG_TEXT_SHARE * lengths.sum())


def _select_long_sample(term_lists: Sequence[list[str]]) -> tuple[list[list[str]], list[int]]:
    """Return the distinct texts, whole, and their indexes in `term_lists`.

    Too few texts for LSA are cut into chunks.
    """
    rows = list({tuple(terms): row for row, terms in enumerate(term_lists) if terms}.values())
    size = term_count = sum(len(term_lists[row]) for row in rows)
    if len(rows) < MIN_LSA_TEXT_COUNT:
        size = max(term_count // (2 * lsa.DIMENSIONS), MIN_CHUNK_TERMS)
    chunks = [(row, start) for row in rows for start in range(0, len(term_lists[row]), size)]
    return [term_lists[row][start : start + size] for row, start in chunks], [row for row, _ in chunks]


def _select_short_sample(term_lists: Sequence[list[str]]) -> tuple[list[list[str]], list[int]]:
    """Return distinct texts, truncated to bound time and memory, and their indexes in `term_lists`.

    A duplicate gives no training signal as a neighbor.
    """
    rows = list(
        {tuple(text[:MAX_TERMS_PER_TEXT]): row for row, text in enumerate(term_lists) if text}.values()
    )
    if len(rows) > SAMPLE_SIZE:
        rows = [rows[index * len(rows) // SAMPLE_SIZE] for index in range(SAMPLE_SIZE)]
    lengths, max_length = np.array([len(term_lists[row]) for row in rows]), MAX_TERMS_PER_TEXT
    while np.minimum(lengths, max_length).sum() > MAX_SAMPLE_TERMS:
        max_length = max_length * 9 // 10
    return [term_lists[row][:max_length] for row in rows], rows


def _find_training_neighbors(term_vectors: Floats, encoder_vectors: Floats) -> Integers:
    return find_nearest_neighbors(
        np.hstack([term_vectors, ENCODER_WEIGHT * encoder_vectors]), TRAINING_NEIGHBOR_COUNT
    )


def _fit_word2vec_space(
    vectors: Mapping[str, Floats], terms: Vocabulary, matrix: TermMatrix, neighbor_indices: Integers
) -> TermSpace | None:
    columns_by_term = {
        terms.keys[code]: column for column, code in enumerate(matrix.codes) if code < FIRST_PAIR_CODE
    }
    known_terms = [term for term in columns_by_term if term in vectors]
    if not known_terms:
        return None
    columns = np.array([columns_by_term[term] for term in known_terms])
    texts = matrix.texts[:, columns]
    centered = _center_vectors(np.array([vectors[term] for term in known_terms]), texts.sum(axis=0))
    whitening = fit_whitening(
        normalize_rows(texts @ centered), neighbor_indices, WORD_SHRINKAGE, lsa.DIMENSIONS
    )
    return TermSpace(matrix.codes[columns], centered @ whitening.projection * matrix.weights[columns, None])


def _center_vectors(vectors: Floats, weights: Floats) -> Floats:
    """Subtract the weighted mean from `vectors`, so that unrelated texts have a cosine near zero."""
    centered: Floats = vectors - weights @ vectors / weights.sum()
    return centered
