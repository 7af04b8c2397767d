"""Creates indexes from their definitions in `mappings/indexes`."""

import json
from collections.abc import Sequence
from importlib.resources import files

from opensearchpy import RequestError

from precedentes_core.errors import Unavailable
from precedentes_core.settings import get_settings
from precedentes_core.stores.opensearch import LONG_TIMEOUT_SECONDS, Json, get_client

# Of a collection. Format 2 adds a ruling's record, sections, citations and sanction rows; 3 adds passages.
FORMAT = 3


def load_index_definition(schema: str) -> Json:
    """Return the settings and mappings of `schema`, with the stop words, replica count and format version."""
    body: Json = json.loads((files("mappings") / "indexes" / f"{schema}.json").read_bytes())
    body.setdefault("settings", {}).update(number_of_replicas=get_settings().replicas, refresh_interval="1s")
    if stop_filter := body["settings"].get("analysis", {}).get("filter", {}).get("stop_keeping_negation"):
        stop_filter["stopwords"] = (files("mappings") / "stopwords.txt").read_text("utf-8").split()
    body["mappings"]["_meta"] = {"format": FORMAT}
    return body


def create_index(name: str, body: Json, aliases: Sequence[str]) -> None:
    """Create the index `name` with `aliases`, unless it exists."""
    try:
        get_client().indices.create(
            index=name,
            body=body | {"aliases": {alias: {} for alias in aliases}},
            request_timeout=LONG_TIMEOUT_SECONDS,
        )
    except RequestError as error:
        if "knn" in str(error.info):
            raise Unavailable(
                "knn_plugin_missing", "This OpenSearch lacks the k-NN plugin. Install `opensearch-knn`."
            ) from None
        if error.error != "resource_already_exists_exception":
            raise


def drop_index(name: str) -> None:
    get_client().indices.delete(index=name, ignore_unavailable=True, request_timeout=LONG_TIMEOUT_SECONDS)


def build_index_name(*parts: str) -> str:
    return "-".join((get_settings().prefix, *parts))
