"""Tests of the fitted models, on a synthetic collection with known subjects."""

import json
from functools import partial

import numpy as np
import pytest
from pytest import approx

from indexer import fitting
from indexer.fitting import lsa, neighbours, word2vec
from precedentes_core.errors import Unavailable
from precedentes_core.fitted import WEAK_MATCH_THRESHOLD, FittedModels, normalize_rows
from precedentes_core.legal.tokens import extract_terms

SUBJECT_COUNT, DIMENSION = 20, 32

fit_with_word2vec = partial(fitting.fit_models, with_word2vec=True)


def generate_collection(count, seed=0):
    """Return the terms, norms and encoder vectors of `count` synthetic texts.

    Each text has 8 subject terms and 20 boilerplate terms. In its vector, style noise dominates the subject.
    """
    rng, subjects = np.random.default_rng(seed), np.arange(count) % SUBJECT_COUNT
    subject_terms = [[f"s{subject}w{word}" for word in rng.choice(15, 8)] for subject in subjects]
    texts = [rng.permutation([*o, *(f"b{w}" for w in rng.choice(60, 20))]).tolist() for o in subject_terms]
    vectors = np.random.default_rng(1).normal(size=(SUBJECT_COUNT, DIMENSION))[subjects] + 5
    vectors += rng.normal(size=(count, DIMENSION)) * np.where(np.arange(DIMENSION) < 3, 7, 0.3)
    return texts, [["law"]] * count, normalize_rows(vectors)


def embed_texts(models, texts, encoder_vectors):
    return models.embed_encoder_vectors(encoder_vectors) | models.embed_terms(texts)


def compute_precision_at_3(vectors):
    subjects = np.arange(len(vectors)) % SUBJECT_COUNT
    nearest = np.argsort(-vectors @ vectors.T, axis=1)[:, 1:4]
    return (subjects[nearest] == subjects[:, None]).mean()


@pytest.fixture(scope="module")
def models():
    return fit_with_word2vec(*generate_collection(200))


@pytest.mark.parametrize("space", ["whitened", "lsa", "word2vec"])
def test_each_space_finds_the_subjects_of_new_texts_better_than_the_encoder(models, space):
    texts, _, vectors = generate_collection(100, seed=7)
    embedded = embed_texts(models, texts, vectors)[space]
    assert embedded.shape == (100, models.dimensions[space])
    assert np.linalg.norm(embedded, axis=1) == approx(1, abs=1e-5)
    assert compute_precision_at_3(embedded) > max(0.9, compute_precision_at_3(vectors) + 0.1)


def test_words_of_texts_that_the_encoder_finds_alike_are_more_topical_than_boilerplate():
    texts, norms, _ = generate_collection(80)
    fitted = fit_with_word2vec(texts, norms, np.tile(np.eye(SUBJECT_COUNT), (4, 1)))
    subject = fitted.terms.get_rows([f"s0w{word}" for word in range(15)])
    boilerplate = fitted.terms.get_rows([f"b{word}" for word in range(60)])
    assert fitted.topicalities[subject].max() > fitted.topicalities[boilerplate].max()


def test_unknown_texts_are_zero_rows(models):
    embedded = embed_texts(models, [[], ["unheard"]], np.zeros((2, DIMENSION), np.float32))
    assert len(embedded) == 3
    assert not any(rows.any() for rows in embedded.values())


def test_idf_is_lucenes_and_an_unknown_key_is_as_rare_as_any():
    small = fit_with_word2vec([["a", "a", "b"], ["a"], ["c"]], [["law"], ["law"], []], np.eye(3))
    assert (
        small.terms.get_idf("a")
        == small.norms.get_idf("law")
        == approx(np.log(1 + (3 - 2 + 0.5) / (2 + 0.5)))
    )
    assert small.terms.get_idf("unheard") == small.terms.get_idf("b")


def test_fitting_again_and_loading_give_the_same_vectors(models, tmp_path):
    texts, norms, vectors = generate_collection(200)
    fit_with_word2vec(texts, norms, vectors).save_to_directory(tmp_path)
    loaded = FittedModels.from_directory(tmp_path)
    reloaded_vectors = embed_texts(loaded, texts, vectors)
    assert all(
        np.array_equal(rows, reloaded_vectors[space])
        for space, rows in embed_texts(models, texts, vectors).items()
    )
    assert loaded.terms.get_idf("b0") == models.terms.get_idf("b0")
    assert np.array_equal(loaded.topicalities, models.topicalities)


@pytest.mark.parametrize(
    ("texts", "spaces"),
    [
        ([], set()),
        ([["a"]], set()),
        ([[]] * 150, set()),
        ([["a", "b"]] * 150, set()),
        ([[f"only{n}"] for n in range(150)], set()),
        ([["a", f"only{n}"] for n in range(150)], {"whitened", "lsa", "word2vec"}),
        (generate_collection(3)[0], set()),
        (generate_collection(30)[0], {"whitened", "word2vec"}),
    ],
)
def test_small_or_degenerate_collection_fits_only_the_feasible_spaces(texts, spaces, tmp_path):
    vectors = normalize_rows(np.ones((len(texts), DIMENSION)))
    fit_with_word2vec(
        texts, [[]] * len(texts), vectors, normalize_rows(np.ones((2, DIMENSION)))
    ).save_to_directory(tmp_path)
    loaded = FittedModels.from_directory(tmp_path)
    assert set(loaded.dimensions) == spaces
    assert all(np.isfinite(rows).all() for rows in embed_texts(loaded, texts, vectors).values())


def test_one_huge_text_does_not_make_a_collection_long():
    assert not fitting._has_long_texts([["a"] * 1_000_000, *[["a"] * 100] * 200])
    assert fitting._has_long_texts([["a"] * 3000] * 20 + [["a"] * 100] * 200)


def test_the_training_sample_is_bounded_and_cuts_only_the_longest_texts(monkeypatch):
    monkeypatch.setattr(fitting, "SAMPLE_SIZE", 50)
    monkeypatch.setattr(fitting, "MAX_SAMPLE_TERMS", 2000)
    texts = [["long"] * 1_000_000, *([f"t{n}"] * 20 for n in range(99))]
    sample, rows = fitting._select_short_sample(texts)
    assert len(sample) == len(rows) == 50
    assert sum(map(len, sample)) <= 2000
    assert min(map(len, sample)) == 20


def test_neighbours_found_in_blocks_are_those_of_the_whole_matrix(monkeypatch):
    monkeypatch.setattr(neighbours, "BATCH_SIZE", 7)
    vectors = normalize_rows(np.random.default_rng(0).normal(size=(40, 6)) + 0.5)
    cosines = vectors @ vectors.T - 9 * np.eye(40)
    hubness = np.sort(cosines)[:, -neighbours.DENSITY_NEIGHBOR_COUNT :].mean(axis=1)
    expected = np.argsort(neighbours.HUB_PENALTY * hubness - cosines)[:, :3]
    assert neighbours.find_nearest_neighbors(vectors, 3).tolist() == expected.tolist()


def test_the_contrastive_gradient_matches_finite_differences():
    def compute_loss(rows):
        query_rows, positive_rows = np.split(rows / np.linalg.norm(rows, axis=1, keepdims=True), 2)
        logits = query_rows @ positive_rows.T / lsa.TEMPERATURE
        return lsa.TEMPERATURE * (np.log(np.exp(logits).sum(axis=1)) - np.diag(logits)).sum()

    rows, step = np.random.default_rng(0).normal(size=(2, 8, 5))
    slope = (compute_loss(rows + 1e-6 * step) - compute_loss(rows - 1e-6 * step)) / 2e-6
    assert (lsa.compute_contrastive_gradient(rows) * step).sum() == approx(slope, rel=0.02)


def test_calibration_marks_off_topic_similarity_as_weak(tmp_path):
    texts, norms, cases = generate_collection(10)
    off_topic = normalize_rows(np.random.default_rng(3).normal(size=(40, DIMENSION)) * 6 + 5)
    fit_with_word2vec(texts, norms, cases, off_topic[:20]).save_to_directory(tmp_path)
    calibrate_similarity = FittedModels.from_directory(tmp_path).calibrate_similarity
    assert np.mean(calibrate_similarity((off_topic[20:] @ cases.T).max(axis=1)) < WEAK_MATCH_THRESHOLD) >= 0.8
    assert calibrate_similarity(np.array([-1, 1])).tolist() == [0, 1]


def test_an_unfitted_collection_has_no_spaces_and_even_weights():
    empty = FittedModels.create_empty()
    assert (empty.dimensions, embed_texts(empty, [["a"]], np.ones((1, 4)))) == ({}, {})
    assert empty.terms.get_idf("a") == empty.norms.get_idf("law") == empty.topicalities[-1] == 1


def test_damaged_models_and_other_formats_name_the_remedy(models, tmp_path):
    models.save_to_directory(tmp_path)
    (tmp_path / "lsa-vectors.npy").write_bytes(b"")
    with pytest.raises(Unavailable, match=r"damaged.*refit"):
        FittedModels.from_directory(tmp_path)
    (tmp_path / "models.json").write_text(json.dumps({"format": 0}))
    with pytest.raises(Unavailable, match=r"unsupported format.*refit"):
        FittedModels.from_directory(tmp_path)


def test_a_file_of_word_vectors_is_read_by_term(tmp_path):
    (path := tmp_path / "w.txt").write_text(
        "4 2\nde 9 9\nlicitação 1 0\nlicitações 5 5\nmulta 0 1\n", "utf-8"
    )
    vectors_by_term = {
        term: vector.tolist() for term, vector in word2vec.load_or_train_word_vectors([], path).items()
    }
    assert vectors_by_term == {extract_terms("licitação")[0]: [1, 0], extract_terms("multa")[0]: [0, 1]}


@pytest.mark.parametrize("content", ["", "not vectors at all", "3 2\nmulta 0 1\n"])
def test_a_wrong_file_of_word_vectors_names_the_setting(tmp_path, content):
    (path := tmp_path / "w.txt").write_text(content, "utf-8")
    with pytest.raises(Unavailable, match="PRECEDENTES_WORD_VECTORS"):
        word2vec.load_or_train_word_vectors([], path)
