"""Brings a generation's indexes to the current stored format, in place."""

from opensearchpy import NotFoundError

from precedentes_core.stores.generations import Generation
from precedentes_core.stores.index_admin import create_passage_index
from precedentes_core.stores.opensearch import LONG_TIMEOUT_SECONDS, get_client
from precedentes_core.stores.schemas import FORMAT, load_index_definition

_checked_indexes: set[tuple[str, str]] = set()  # the name and uid of each generation


def ensure_current_mapping(generation: Generation) -> None:
    """Add the passage index and the fields that `generation` lacks. Each process checks a generation once.

    The mapping is strict, so this must precede every write. It rewrites no record and blocks no search.
    """
    if (generation.index, generation.uid) in _checked_indexes:
        return
    try:
        (index,) = get_client().indices.get_mapping(index=generation.index).values()
    except NotFoundError:  # not created yet, or dropped: the request that follows reports it
        return
    mapping = index["mappings"]
    fields = load_index_definition("infractions")["mappings"]["properties"]
    missing_fields = {name: field for name, field in fields.items() if name not in mapping["properties"]}
    if mapping["_meta"]["format"] < FORMAT:
        create_passage_index(generation)
    if mapping["_meta"]["format"] < FORMAT or missing_fields:
        get_client().indices.put_mapping(
            index=generation.index,
            body={"_meta": mapping["_meta"] | {"format": FORMAT}, "properties": missing_fields},
            request_timeout=LONG_TIMEOUT_SECONDS,
        )
    _checked_indexes.add((generation.index, generation.uid))
