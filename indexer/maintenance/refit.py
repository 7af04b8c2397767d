"""Builds a collection's next generation and switches to it, while searches and ingestion go on."""

import math
import secrets
import sys
from dataclasses import replace
from datetime import timedelta
from itertools import islice

import numpy as np

from indexer.maintenance.generation_copy import GenerationCopier
from indexer.maintenance.generation_switch import convert_records
from precedentes_core.encoding import Encoder, load_encoder
from precedentes_core.errors import Conflict
from precedentes_core.fitted.distilled_model import DISTILLED_SPACE
from precedentes_core.messages import Message
from precedentes_core.progress import Progress, ignore_progress
from precedentes_core.settings import Settings, get_settings
from precedentes_core.stores import cases, catalog, index_admin
from precedentes_core.stores.cases import EncodedCase
from precedentes_core.stores.catalog import Collection, get_catalog
from precedentes_core.stores.generations import Generation, delete_adapted_encoder, resolve_encoder_model
from precedentes_core.stores.originals import sync_to_disk
from precedentes_core.stores.queries import MATCH_ALL
from precedentes_core.stores.repository import get_utc_now
from precedentes_core.stores.selected_model import load_selected_model

REFIT_GROWTH_FACTOR = 1.5  # a collection this many times larger than when it was fitted is due another refit
MAX_CATCH_UP_ROUNDS = 5
SAMPLE_PAGE_SIZE = 100  # cases; a page of 500 full-length rulings takes over 200 MB
GRACE_REQUEUE_INTERVALS = 3  # for the searches and batches that resolved a generation before it retired


def is_refit_due(collection: Collection) -> bool:
    """Return whether `collection` has grown by `REFIT_GROWTH_FACTOR` or lacks a needed Word2Vec model."""
    size = index_admin.count_cases(collection.current)
    lacks_word2vec = collection.needs_word2vec and not collection.current.with_word2vec
    return size > 0 and (lacks_word2vec or size >= REFIT_GROWTH_FACTOR * collection.current.fitted_on)


def refit_collection(
    collection_name: str, progress: Progress = ignore_progress, adapted: str | None = None
) -> Generation:
    """Build the collection's next generation, activate it and return it."""
    return activate_generation(build_next_generation(collection_name, progress, adapted))


def build_next_generation(collection_name: str, progress: Progress, adapted: str | None) -> Generation:
    """Fit the next generation and copy the records into it, without activating it.

    `adapted` names the adapted encoder to use, and "" selects the pretrained one. With None, an adapted
    encoder stays in use.
    """
    settings, collection = get_settings(), catalog.load_collection(collection_name)
    old_generation = collection.current
    if adapted is None and old_generation.encoder_name == settings.encoder:
        adapted = old_generation.adapted
    encoder = load_encoder(resolve_encoder_model(collection_name, adapted))
    progress(Message("stage_fitting", "Fitting"), 0)
    new_generation = _fit_next_generation(
        old_generation, encoder, adapted or None, collection.needs_word2vec, settings
    )
    # another refit may have ended meanwhile; no other can from here on
    old_generation = catalog.load_collection(collection_name).current
    copier = GenerationCopier(old_generation, new_generation, encoder)
    for _ in range(MAX_CATCH_UP_ROUNDS):
        if not copier.copy_remaining_sources(progress):
            break
    return new_generation


def sample_records(generation: Generation, size: int, max_terms: float = math.inf) -> list[EncodedCase]:
    """Return the first `size` records of `generation` in id order, or fewer once they have `max_terms` terms.

    Ids are hashes, so the sample is unbiased and deterministic.
    """
    records: list[EncodedCase] = []
    term_count = 0
    for record in islice(cases.iter_cases(generation, MATCH_ALL, SAMPLE_PAGE_SIZE), size):
        # Interned, because a copy of a term for each occurrence would take eight times the memory.
        records.append(replace(record, terms=list(map(sys.intern, record.terms))))
        if (term_count := term_count + len(record.terms)) >= max_terms:
            break
    return records


def _fit_next_generation(
    old_generation: Generation, encoder: Encoder, adapted: str | None, with_word2vec: bool, settings: Settings
) -> Generation:
    # Imported lazily, because ingestion does not need scikit-learn.
    from indexer.fitting import (
        MAX_LOADED_TERMS,
        SAMPLE_SIZE,
        fit_models,
        list_citations,
        load_off_topic_texts,
    )
    from indexer.fitting.privacy_filter import remove_identifying_terms

    records = convert_records(
        sample_records(old_generation, SAMPLE_SIZE, MAX_LOADED_TERMS), old_generation, encoder
    )
    embeddings = np.array([r.embedding for r in records], np.float32).reshape(-1, encoder.dimension)
    off_topic = encoder.encode_queries(load_off_topic_texts())
    sampled = [record.case for record in records]
    term_lists = remove_identifying_terms(sampled, [record.terms for record in records])
    norm_lists = remove_identifying_terms(sampled, [case.norms for case in sampled])
    models = (
        fit_models(
            term_lists,
            norm_lists,
            embeddings,
            off_topic,
            citations=list_citations(sampled),
            with_word2vec=with_word2vec,
            word_vectors_path=settings.word_vectors,
        )
        if records
        else None
    )
    dimensions = {"encoder": encoder.dimension, **(models.dimensions if models else {})}
    if embedding_model := load_selected_model(old_generation.collection, encoder.identity):
        dimensions[DISTILLED_SPACE] = embedding_model.dimension
    planned = Generation(
        collection=old_generation.collection,
        number=0,
        uid=secrets.token_hex(4),
        encoder_name=settings.encoder,
        encoder_identity=encoder.identity,
        adapted=adapted,
        dimensions=dimensions,
        fitted_on=max(index_admin.count_cases(old_generation), len(records)) if models else 0,
        with_word2vec=with_word2vec,
    )
    new_generation = _register_building_generation(planned)
    if models:
        models.save_to_directory(new_generation.directory)
    if embedding_model:
        embedding_model.save_to_directory(new_generation.directory)
    if new_generation.directory.exists():
        sync_to_disk(
            [
                *new_generation.directory.rglob("*"),
                new_generation.directory,
                *new_generation.directory.parents[:2],
            ]
        )
    index_admin.create_generation_index(new_generation)
    return new_generation


def _register_building_generation(planned: Generation) -> Generation:
    """Number `planned` and record it in the catalog as the generation being built.

    Any generation that another refit is building, or left incomplete, is retired.
    """

    def set_building(row: Collection) -> Collection:
        building = planned.model_copy(update={"number": row.last_number + 1})
        retired = (*row.retired, row.building) if row.building else row.retired
        return row.copy_with_changes(
            building=building, last_number=building.number, retired=retired, retired_at=get_utc_now()
        )

    (collection,) = get_catalog().update_rows([planned.collection], set_building)
    assert collection.building
    return collection.building


def activate_generation(new_generation: Generation) -> Generation:
    """Make `new_generation` current, or raise `Conflict` if a later refit has superseded it."""

    def set_current(row: Collection) -> Collection:
        if row.building != new_generation:
            raise Conflict("refit_superseded", "A later refit superseded this one.")
        return row.copy_with_changes(
            current=new_generation,
            building=None,
            retired=(*row.retired, row.current),
            retired_at=get_utc_now(),
        )

    get_catalog().update_rows([new_generation.collection], set_current)
    catalog.update_dashboards_alias(catalog.load_collection(new_generation.collection))
    return new_generation


def abandon_generation(new_generation: Generation) -> None:
    """Retire `new_generation` if it is still the one being built."""

    def retire_building(row: Collection) -> Collection | None:
        is_building = row.building == new_generation
        return (
            row.copy_with_changes(
                building=None, retired=(*row.retired, new_generation), retired_at=get_utc_now()
            )
            if is_building
            else None
        )

    get_catalog().update_rows([new_generation.collection], retire_building)


def drop_retired_generations(collection: Collection) -> None:
    """Delete the retired generations and their unused encoders once the grace period has passed."""
    grace_period = timedelta(seconds=max(GRACE_REQUEUE_INTERVALS * get_settings().sweep_seconds, 10))
    if not collection.retired or (
        collection.retired_at and get_utc_now() - collection.retired_at < grace_period
    ):
        return
    catalog.update_dashboards_alias(collection)
    in_use = {g.adapted for g in collection.generations if g not in collection.retired}
    for generation in collection.retired:
        index_admin.drop_generation(generation)
        if generation.adapted and generation.adapted not in in_use:
            delete_adapted_encoder(collection.key, generation.adapted)
    get_catalog().update_rows(
        [collection.key],
        lambda row: row.copy_with_changes(
            retired=tuple(g for g in row.retired if g not in collection.retired)
        ),
    )
