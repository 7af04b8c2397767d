"""Tests of smoothing and of the choice of K, on synthetic vectors."""

import numpy as np
from sklearn.metrics import adjusted_rand_score

from precedentes_core.fitted import normalize_rows
from search.analytics.groups.clustering import cluster_vectors, smooth_vectors


def add_noise(vectors, scale, seed=0):
    return normalize_rows(vectors + np.random.default_rng(seed).normal(scale=scale, size=vectors.shape))


def test_smoothing_moves_each_vector_toward_its_subject():
    subjects = np.repeat(np.eye(32)[:4], 50, axis=0)
    vectors = add_noise(subjects, 0.1)
    smoothed = smooth_vectors(vectors, np.eye(len(vectors), dtype=bool))
    assert ((smoothed * subjects).sum(axis=1) > (vectors * subjects).sum(axis=1)).all()


def test_outliers_do_not_take_the_groups_of_two_close_subjects():
    axes = np.eye(64)
    subjects = np.repeat([axes[0] + axes[1], axes[0] + axes[2]], 40, axis=0)
    groups = cluster_vectors(add_noise(np.vstack([subjects, axes[10:13]]), 0.03), "linkage", 2).groups
    assert adjusted_rand_score(np.repeat([0, 1], 40), groups[:80]) == 1


def test_the_charges_of_one_ruling_do_not_count_as_a_subject():
    rulings = add_noise(np.repeat(np.eye(64)[:3], 10, axis=0), 0.1)
    charges, ruling_indexes = add_noise(np.repeat(rulings, 4, axis=0), 0.01, 1), np.repeat(np.arange(30), 4)
    assert cluster_vectors(charges, "linkage", None).groups.max() + 1 > 20
    assert cluster_vectors(charges, "linkage", None, ruling_indexes).groups.max() + 1 == 3
