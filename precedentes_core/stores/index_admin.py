"""Creation, counting and deletion of a generation's indexes."""

import shutil

from precedentes_core.fitted.models import PASSAGE_SPACE
from precedentes_core.settings import get_settings
from precedentes_core.stores.generations import Generation
from precedentes_core.stores.opensearch import Json, count_documents
from precedentes_core.stores.queries import MATCH_ALL
from precedentes_core.stores.schemas import create_index, drop_index, load_index_definition

# Every writer refreshes. More refreshes would cut a refit's records into segments that must be merged.
REFRESH_INTERVAL = "60s"
CONCURRENT_SEARCH_MIN_CASES = 50_000  # below this, a second search thread costs more than it saves
CONCURRENT_SEARCH_SETTINGS = {
    "search.concurrent_segment_search.mode": "all",
    "search.concurrent.max_slice_count": 2,
}


def create_generation_index(generation: Generation) -> None:
    """Create the indexes and the write aliases of `generation`, unless they exist."""
    create_passage_index(generation)
    body = _load_definition("infractions", generation)
    body["mappings"]["_meta"] |= generation.model_dump(mode="json")
    fields = body["mappings"]["properties"]
    fields["vector_encoder"]["dimension"] = generation.dimensions["encoder"]
    fields["vector_joined"]["dimension"] = (
        sum(generation.dimensions[s] for s in generation.fitted_spaces) or 1
    )
    create_index(generation.index, body, [generation.write_alias])


def create_passage_index(generation: Generation) -> None:
    body = _load_definition("passages", generation)
    body["mappings"]["properties"]["vector"]["dimension"] = generation.dimensions.get(PASSAGE_SPACE, 1)
    create_index(generation.passage_index, body, [generation.passage_write_alias])


def _load_definition(schema: str, generation: Generation) -> Json:
    """Return the definition of the index `schema`, with the settings for the size of `generation`."""
    body = load_index_definition(schema)
    body["settings"] |= {"number_of_shards": get_settings().shards, "refresh_interval": REFRESH_INTERVAL}
    if generation.fitted_on >= CONCURRENT_SEARCH_MIN_CASES:
        body["settings"] |= CONCURRENT_SEARCH_SETTINGS
    else:  # by default, a kNN search is concurrent
        body["settings"]["search.concurrent_segment_search.mode"] = "none"
    return body


def drop_generation(generation: Generation) -> None:
    """Delete the indexes of `generation` and its directory of fitted models."""
    drop_index(",".join(generation.indexes))
    shutil.rmtree(generation.directory, ignore_errors=True)


def count_cases(generation: Generation) -> int:
    """Return the number of cases in `generation`, regardless of access."""
    return count_documents(generation.index, MATCH_ALL)
