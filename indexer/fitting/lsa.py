"""Latent semantic analysis (Deerwester and others, 1990), refined by contrastive training.

Texts are multiplied in CSC format. A product then reads each feature's vector once, instead of once for each
text that has the feature.
"""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csc_array, csr_array
from sklearn.utils.extmath import randomized_svd

from precedentes_core.fitted.arrays import Floats, Integers

DIMENSIONS = 256
BATCH_SIZE = 384
EPOCH_COUNT = 20
MAX_STEPS = 400
FEATURE_KEEP_RATE = 0.4  # of a text's features, in each step
TEMPERATURE = 0.2
LEARNING_RATE = 0.75

MIN_CITATION_PAIRS = 500  # with fewer, training gains nothing
CITATION_BATCH_SIZE = 128
CITATION_EPOCH_COUNT = 3
MAX_CITATION_STEPS = 200
CITATION_TEMPERATURE = 0.1
CITATION_LEARNING_RATE = 0.1


def compute_topic_axes(texts: csr_array) -> Floats:
    """Return one vector for each feature of `texts`, by truncated SVD."""
    _, singular_values, axes = randomized_svd(texts.tocsc(), DIMENSIONS, n_iter=2, random_state=0)
    return np.ascontiguousarray(axes[singular_values > 1e-4 * singular_values[0]].T, dtype=np.float32)


def refine_feature_vectors(vectors: Floats, texts: csr_array, neighbor_indices: Integers) -> Floats:
    """Train the feature `vectors` so that part of a text retrieves one of its neighbors in a batch."""
    rng, text_count = np.random.default_rng(0), texts.shape[0]
    batch_size = min(BATCH_SIZE, text_count)

    def iter_batches() -> Iterator[Integers]:
        for _ in range(min(EPOCH_COUNT * text_count // batch_size, MAX_STEPS)):
            anchors = rng.choice(text_count, batch_size, replace=False)
            positives = neighbor_indices[anchors, rng.integers(neighbor_indices.shape[1], size=batch_size)]
            yield np.concatenate([anchors, positives])

    return _train_vectors(vectors, texts, iter_batches(), rng, LEARNING_RATE, TEMPERATURE)


def refine_on_citations(vectors: Floats, texts: csr_array, pairs: Integers) -> Floats:
    """Train the feature `vectors` so that part of either text of each of `pairs` retrieves the other."""
    if len(pairs) < MIN_CITATION_PAIRS:
        return vectors
    rng = np.random.default_rng(0)
    step_count = min(CITATION_EPOCH_COUNT * len(pairs) // CITATION_BATCH_SIZE, MAX_CITATION_STEPS)
    pairs = np.concatenate([pairs, pairs[:, ::-1]])
    batches = (rng.choice(pairs, CITATION_BATCH_SIZE, replace=False).T.ravel() for _ in range(step_count))
    return _train_vectors(vectors, texts, batches, rng, CITATION_LEARNING_RATE, CITATION_TEMPERATURE)


def _train_vectors(
    vectors: Floats,
    texts: csr_array,
    batches: Iterator[Integers],
    rng: np.random.Generator,
    learning_rate: float,
    temperature: float,
) -> Floats:
    """Return `vectors` trained on `batches`, which each list rows of `texts` and then their positives.

    The loss is InfoNCE (van den Oord and others, 2018), and the optimizer is Adagrad, with one rate for each
    feature.
    """
    vectors = vectors.copy()
    rate = learning_rate * float(np.linalg.norm(vectors, axis=1).mean())
    squared_gradient_sums = np.full(len(vectors), 1e-8, dtype=np.float32)
    for rows in batches:
        used_columns, pairs = _apply_feature_dropout(texts[rows], rng)
        current = vectors[used_columns]
        gradient = pairs.T @ compute_contrastive_gradient(pairs @ current, temperature)
        squared_gradient_sums[used_columns] += np.einsum("ij,ij->i", gradient, gradient)
        gradient *= rate / np.sqrt(squared_gradient_sums[used_columns, None])
        vectors[used_columns] = current - gradient
    return vectors


def compute_contrastive_gradient(rows: Floats, temperature: float = TEMPERATURE) -> Floats:
    """Return the gradient of the InfoNCE loss with respect to `rows`, times the temperature.

    The first half of `rows` is paired with the second half, in order.
    """
    row_norms = np.linalg.norm(rows, axis=1, keepdims=True) + 1e-3
    unit_vectors = rows / row_norms
    anchors, positives = np.split(unit_vectors, 2)
    errors = np.exp(anchors @ positives.T / temperature)
    errors /= errors.sum(axis=1, keepdims=True)
    errors[np.diag_indices_from(errors)] -= 1
    unit_gradient = np.vstack([errors @ positives, errors.T @ anchors])
    gradient: Floats = (
        unit_gradient - unit_vectors * (unit_gradient * unit_vectors).sum(axis=1, keepdims=True)
    ) / row_norms
    return gradient


def _apply_feature_dropout(pairs: csr_array, rng: np.random.Generator) -> tuple[Integers, csc_array]:
    """Drop random features from the first half of the rows of `pairs`.

    Return the indices of the columns still in use, and the matrix reduced to those columns.
    """
    half = pairs.indptr[pairs.shape[0] // 2]
    pairs.data[:half] *= rng.random(half) < FEATURE_KEEP_RATE
    pairs.eliminate_zeros()
    columns = pairs.tocsc()
    used_columns = np.flatnonzero(np.diff(columns.indptr))
    return used_columns, columns[:, used_columns]
