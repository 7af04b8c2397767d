"""The OpenSearch client. Outages become `Unavailable`, and a partial reply is never returned."""

import logging
import os
import re
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

import orjson
from opensearchpy import OpenSearch, Transport, exceptions
from opensearchpy.serializer import Serializer

from precedentes_core.errors import InvalidInput, NotFound, TooLarge, Unavailable
from precedentes_core.messages import Message
from precedentes_core.settings import get_settings
from precedentes_core.stores.endpoints import get_opensearch_url, get_outage_advice

Json = dict[str, Any]

LONG_TIMEOUT_SECONDS = 600
READ_RETRY_DELAYS_SECONDS = (0.1, 0.5)
BULK_BATCH_BYTES = 10 * 2**20  # the lowest request limit among hosted clusters
MAX_REQUEST_BYTES = 100 * 2**20  # the default of `http.max_content_length`
MAX_HITS = 10_000  # in one response; the default of `index.max_result_window`
FIXED_REPLICA_PREFERENCE = "precedentes"  # routes every request of a search to the same replicas
_TRANSIENT_STATUSES = {403, 429, 500, 502, 503, 504}  # 403 is how an index block is reported

# At lower levels the library logs request bodies, which hold case text.
logging.getLogger("opensearch").setLevel(logging.CRITICAL)


class _TransientFailure(Unavailable):
    """A node returned a partial response or a transient error."""


class PermissionDenied(Unavailable):
    """The account lacks a permission. Work is retried after the role is fixed, so no document fails."""


class BulkWriteRejected(Unavailable):
    """OpenSearch rejected part of a bulk write. None of its actions is still in flight."""


class MissingIndex(exceptions.NotFoundError, NotFound):
    def __init__(self, *args: Any) -> None:
        NotFound.__init__(
            self,
            Message(
                "index_missing",
                "An index is missing. Unless its collection was just dropped, run `precedentes check`.",
            ),
        )
        self.args = args  # opensearch-py reads the status, error type and response from these

    def __str__(self) -> str:
        return str(self.message)


class _OrjsonSerializer(Serializer):
    mimetype = "application/json"

    def loads(self, s: str) -> Any:
        return orjson.loads(s)

    def dumps(self, data: Any) -> Any:
        return data if isinstance(data, str | bytes) else _serialize_json(data)


class _ErrorTranslatingTransport(Transport):
    def perform_request(self, *args: Any, **kwargs: Any) -> Any:
        try:
            return super().perform_request(*args, **kwargs)
        except exceptions.SSLError:
            raise Unavailable(
                "opensearch_certificate_rejected",
                "OpenSearch's certificate was not accepted. Check PRECEDENTES_OPENSEARCH_CA and the host.",
            ) from None
        except exceptions.ConnectionError:
            raise Unavailable(
                "opensearch_unreachable",
                "OpenSearch is unreachable. {remedy}",
                remedy=get_outage_advice("opensearch"),
            ) from None
        except exceptions.AuthenticationException:
            raise Unavailable(
                "opensearch_authentication_failed",
                "OpenSearch refused the account. Check PRECEDENTES_OPENSEARCH_USER and its password.",
            ) from None
        except exceptions.TransportError as error:
            raise _translate_error(error) from None


def _translate_error(error: exceptions.TransportError) -> Exception:
    """Return the error to raise for OpenSearch's `error`, which is itself if it is unexpected."""
    details = str(error.info)
    if ("too_many_" in details and "clauses" in details) or "expanded to too many terms" in details:
        return InvalidInput(
            "query_too_many_terms", "The query matches too many different words. Make it narrower."
        )
    if error.error == "index_not_found_exception":
        return MissingIndex(*error.args)
    if error.status_code == 413:
        return _build_size_error()
    if error.status_code == 403 and "_block_" not in str(error.error):
        return _build_permission_error(details)
    return _build_unavailable_error(error.error) if error.status_code in _TRANSIENT_STATUSES else error


def get_client() -> OpenSearch:
    """Return the OpenSearch client of the current process."""
    return _create_client(os.getpid())


@cache
def _create_client(pid: int) -> OpenSearch:
    """Create the client for the process `pid`, because connections do not survive a fork."""
    config = get_settings()
    password = config.opensearch_password.get_secret_value() if config.opensearch_password else ""
    if config.opensearch_ca and not config.opensearch_ca.is_file():
        raise Unavailable(
            "opensearch_ca_not_found",
            "PRECEDENTES_OPENSEARCH_CA names {path}, which is not a file.",
            path=config.opensearch_ca,
        )
    return OpenSearch(
        hosts=[url.strip() for url in get_opensearch_url().split(",")],
        http_auth=(config.opensearch_user, password) if config.opensearch_user else None,
        ca_certs=str(config.opensearch_ca) if config.opensearch_ca else None,
        transport_class=_ErrorTranslatingTransport,
        serializer=_OrjsonSerializer(),
        pool_maxsize=48,
        timeout=60,
    )


def search_index(index: str, body: Json, **options: Any) -> Json:
    """Run the search `body` on `index`, retrying transient failures and rejecting partial results."""
    options |= {"index": index, "body": body, "allow_partial_search_results": False}
    return _retry_read(lambda: require_complete_response(get_client().search(**options)))


def search_indexes(requests: Sequence[tuple[str, Json]], **options: Any) -> list[Json]:
    """Run each index's search body in one round trip, failing as `search_index` does if any of them fails."""
    options |= {"allow_partial_search_results": False}
    body = b"".join(
        _serialize_json(line) + b"\n"
        for index, search_body in requests
        for line in ({"index": index, **options}, search_body)
    )

    def send_requests() -> list[Json]:
        responses: list[Json] = get_client().msearch(body=body)["responses"]
        for response in responses:
            if error := response.get("error"):
                raise _translate_error(exceptions.TransportError(response["status"], error["type"], response))
            require_complete_response(response)
        return responses

    return _retry_read(send_requests) if requests else []


def _retry_read[T](read: Callable[[], T]) -> T:
    """Call `read`, and retry it after a transient failure.

    A read fails if a node stops while serving it; the retry goes to a replica.
    """
    for delay_seconds in READ_RETRY_DELAYS_SECONDS:
        with suppress(_TransientFailure):
            return read()
        time.sleep(delay_seconds)
    return read()


def require_complete_response(response: Json) -> Json:
    """Return `response`, or raise `Unavailable` if it reports a timeout or a failure."""
    shards = response.get("_shards", {})
    if response.get("timed_out") or response.get("failures") or shards.get("failed"):
        raise _TransientFailure(
            "opensearch_partial_response",
            "OpenSearch answered only in part. Check the cluster's health and try again.",
        )
    return response


def has_alias(name: str) -> bool:
    # Without `index` the request covers all indexes, and the security plugin refuses it on an empty cluster.
    return bool(get_client().indices.exists_alias(name=name, index=f"{get_settings().prefix}-*"))


def count_documents(index: str, query: Json) -> int:
    return int(
        search_index(index, {"query": query, "size": 0, "track_total_hits": True})["hits"]["total"]["value"]
    )


def iter_hit_pages(index: str, body: Json, *, sort_field: str, size: int = 500) -> Iterator[list[Json]]:
    """Yield all the hits of `body` in pages of `size`, sorted by the unique field `sort_field`."""
    body = body | {"size": size, "sort": [sort_field], "track_total_hits": False}
    while hits := search_index(index, body)["hits"]["hits"]:
        yield hits
        if len(hits) < size:
            return
        body["search_after"] = hits[-1]["sort"]


def get_documents(requests: Sequence[Json]) -> list[Json | None]:
    """Return each requested document in real time, or None if it does not exist.

    A failed read raises an error, so it is never mistaken for a missing document.
    """
    return _retry_read(lambda: _send_multi_get(requests)) if requests else []


def _send_multi_get(requests: Sequence[Json]) -> list[Json | None]:
    documents: list[Json] = get_client().mget(body={"docs": requests})["docs"]
    for document in documents:
        if (cause := document.get("error", {}).get("type")) == "index_not_found_exception":
            raise MissingIndex(404, cause, {})
        if cause:
            raise _build_unavailable_error(cause)
    return [document if document["found"] else None for document in documents]


def write_bulk(
    actions: Sequence[tuple[Json, Mapping[str, Any] | None]], *, refresh: bool = False
) -> list[bool]:
    """Send `actions` in bulk, and return whether each was applied (False on a version conflict)."""
    serialized = [
        b"".join(_serialize_json(line) + b"\n" for line in action if line is not None) for action in actions
    ]
    # Checked here because the server may reset the connection before its 413 is read, as in an outage.
    if any(len(action) > MAX_REQUEST_BYTES for action in serialized):
        raise _build_size_error()
    return [applied for body in _batch_by_size(serialized) for applied in _send_bulk(body, refresh)]


def _batch_by_size(actions: Sequence[bytes]) -> Iterator[bytes]:
    """Yield bodies of at most BULK_BATCH_BYTES. A larger action has a body of its own."""
    body = bytearray()
    for action in actions:
        if body and len(body) + len(action) > BULK_BATCH_BYTES:
            yield bytes(body)
            body.clear()
        body += action
    if body:
        yield bytes(body)


def _send_bulk(body: bytes, refresh: bool) -> list[bool]:
    # Without `require_alias`, a late write would recreate a deleted index with guessed mappings.
    response = get_client().transport.perform_request(
        "POST",
        "/_bulk",
        params={
            "require_alias": "true",
            "refresh": str(refresh).lower(),
            "filter_path": "items.*.status,items.*.error.type",
            "request_timeout": LONG_TIMEOUT_SECONDS,
        },
        headers={"content-type": "application/x-ndjson"},
        body=body,
    )
    return [_check_bulk_item(*item.values()) for item in response["items"]]


def delete_by_query(index: str, query: Json) -> None:
    """Delete the refreshed documents that match `query`, retrying after version conflicts."""
    while True:
        response = get_client().delete_by_query(
            index=index,
            body={"query": query},
            conflicts="proceed",
            refresh=True,
            ignore_unavailable=True,
            request_timeout=LONG_TIMEOUT_SECONDS,
        )
        if not require_complete_response(response)["version_conflicts"]:
            return
        refresh_index(index)


def refresh_index(index: str) -> None:
    require_complete_response(
        get_client().indices.refresh(
            index=index, ignore_unavailable=True, request_timeout=LONG_TIMEOUT_SECONDS
        )
    )


def _check_bulk_item(item: Json) -> bool:
    """Return whether the bulk `item` was applied, raising on any error except a version conflict."""
    cause = item.get("error", {}).get("type")
    if cause is None or item["status"] == 409:
        return cause is None
    if item["status"] in _TRANSIENT_STATUSES or cause == "index_not_found_exception":
        raise BulkWriteRejected(_build_unavailable_error(cause).message)
    raise ValueError(f"OpenSearch rejected a record: {cause}")


def _build_size_error() -> TooLarge:
    return TooLarge(
        "opensearch_request_too_large",
        "A request exceeds OpenSearch's `http.max_content_length` (100 MB by default). Split the document.",
    )


def _build_permission_error(reason: str) -> PermissionDenied:
    """Return an error with only the action name from `reason`, which also has account attributes."""
    match = re.search(r"no permissions for \[((?:indices|cluster):[\w/]+)", reason)
    action = match[1] if match else "HTTP 403"
    return PermissionDenied(
        "opensearch_permission_denied",
        "OpenSearch denied permission ({action}). Give PRECEDENTES_OPENSEARCH_USER the role "
        "`precedentes_app`, with the index pattern `{prefix}-*`.",
        action=action,
        prefix=get_settings().prefix,
    )


def _build_unavailable_error(cause: str) -> Unavailable:
    if cause == "security_exception":
        return _build_permission_error(cause)
    advice = (
        Message("remedy_check_disk", "Its disk is probably full.")
        if "_block_" in cause
        else Message("remedy_check_cluster", "Check the cluster's health.")
    )
    return _TransientFailure(
        "opensearch_request_rejected",
        "OpenSearch cannot do this now ({error_type}). {remedy}",
        error_type=cause[:60],
        remedy=advice,
    )


def _serialize_json(value: Any) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY)
