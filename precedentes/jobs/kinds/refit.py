"""Job that fits the collection's models again and moves it to a new generation."""

from typing import Any

from indexer.maintenance import refit
from indexer.maintenance.requeue import build_outdated_query
from indexer.pipeline import index_sources
from precedentes_core.progress import Progress
from precedentes_core.settings import get_settings
from precedentes_core.stores import catalog
from precedentes_core.stores.catalog import Collection
from precedentes_core.stores.queries import NOT_UP_TO_DATE_QUERY, UP_TO_DATE_QUERY, match_all_of, match_any_of
from precedentes_core.stores.source_registry import get_source_registry
from search.optional_signals import is_word2vec_configured, request_word2vec
from search.text_lengths import classify_text_length

RECENTLY_CHANGED_SINCE = "now-2m"


def is_due(collection: Collection) -> bool:
    """Return whether a refit is due and no load is in progress, or Word2Vec was requested.

    A load would outgrow the new models immediately. It may only be pausing between two of its files.
    """
    if collection.word2vec_requested and not collection.current.with_word2vec:
        return refit.is_refit_due(collection)  # a user is waiting for the Word2Vec model
    recently_changed = (
        {"range": {name: {"gt": RECENTLY_CHANGED_SINCE}}} for name in ("changed_at", "indexed_at")
    )
    loading = match_any_of(*recently_changed, NOT_UP_TO_DATE_QUERY)
    is_outdated = refit.is_refit_due(collection) or _lacks_long_text_models(collection)
    return is_outdated and not get_source_registry(collection.key).count_rows(loading)


def _lacks_long_text_models(collection: Collection) -> bool:
    """Return whether `collection` has long texts and was fitted in a format that treated them as short."""
    generation = collection.current
    return generation.number == collection.migrated_generation and classify_text_length(generation) == "long"


def run(collection: str, progress: Progress, adapted: str | None = None) -> dict[str, Any]:
    if is_word2vec_configured(collection, get_settings()):
        request_word2vec(collection)
    generation = refit.refit_collection(collection, progress, adapted)
    reindex_recent_sources(catalog.load_collection(collection))
    return {"generation": generation.number, "cases": generation.fitted_on, "spaces": generation.dimensions}


def reindex_recent_sources(collection: Collection) -> None:
    """Reconcile in the new generation the sources that were indexed just before the switch.

    This avoids waiting for the requeue task.
    """
    registry = get_source_registry(collection.key)
    registry.refresh_index()
    for page in registry.iter_pages(
        match_all_of(build_outdated_query(collection), UP_TO_DATE_QUERY), size=100
    ):
        index_sources(collection.key, [row.key for row in page])
