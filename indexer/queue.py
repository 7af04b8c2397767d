"""The Celery app and its queues.

Messages carry only keys. A lost message causes only a delay, because the requeue task sends it again.
"""

import ssl
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from math import ceil
from typing import Any, Literal

import kombu.exceptions
import redis
from celery import Celery

from precedentes_core.domain.excerpts import MAX_ENCODED_CHARACTERS
from precedentes_core.errors import Unavailable
from precedentes_core.settings import get_settings
from precedentes_core.stores.endpoints import get_outage_advice, get_redis_url
from precedentes_core.stores.source_registry import Original, Source

QueueName = Literal["urgent", "bulk", "maintenance"]
QUEUES: tuple[QueueName, ...] = ("urgent", "bulk", "maintenance")  # workers empty them in this order

# About one second of work: enough to amortize an index refresh, and a short wait for an urgent document.
MAX_BATCH_SIZE = 256
MAX_BATCH_TEXT_BYTES = 100_000
FILE_BYTES_PER_TEXT_BYTE = 10
ENCODING_COST_FACTOR = 15  # text that the encoder reads takes this many times longer than the rest
MIN_BATCH_SIZE = 16
SOCKET_TIMEOUT_SECONDS = 3


@cache
def get_celery_app() -> Celery:
    config, url = get_settings(), get_redis_url()
    app = Celery("precedentes", broker=url)
    app.conf.update(
        broker_transport_options={
            "global_keyprefix": f"{config.prefix}:",
            "queue_order_strategy": "priority",
            "priority_steps": [0],
            # With it, an acknowledgement is a Redis write, and one that times out occupies a prefetch slot
            # for ever. The requeue task already replaces the messages of a dead worker.
            "ack_emulation": False,
            "socket_connect_timeout": SOCKET_TIMEOUT_SECONDS,
            "socket_timeout": SOCKET_TIMEOUT_SECONDS,
            "max_retries": 1,
        },
        broker_use_ssl=_build_tls_options() if url.startswith("rediss:") else None,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        task_publish_retry_policy={"max_retries": 1, "interval_start": 0.1},
        task_default_queue="urgent",
        task_ignore_result=True,
        # Acknowledging late stops a busy process from reserving a second batch ahead of urgent work.
        task_acks_late=True,
        worker_prefetch_multiplier=1,
        worker_cancel_long_running_tasks_on_connection_loss=False,
        worker_hijack_root_logger=False,
    )
    return app


def _build_tls_options() -> dict[str, Any]:
    ca_path = get_settings().redis_ca
    return {
        "ssl_cert_reqs": ssl.CERT_REQUIRED,
        "ssl_check_hostname": True,
        "ssl_ca_certs": str(ca_path) if ca_path else None,
    }


@contextmanager
def translate_broker_errors() -> Iterator[None]:
    """Convert Redis and Kombu errors in the block to `Unavailable`."""
    try:
        yield
    except (kombu.exceptions.OperationalError, redis.RedisError) as error:
        raise Unavailable(
            "redis_unavailable",
            "Redis cannot be used ({cause}). {remedy}",
            cause=str(error).rstrip("."),
            remedy=get_outage_advice("redis"),
        ) from None


def send_task(task: str, *args: object, queue: QueueName, **options: Any) -> None:
    with translate_broker_errors():
        get_celery_app().send_task(task, args=args, queue=queue, **options)


def enqueue_sources(collection: str, rows: Sequence[Source], queue: QueueName) -> None:
    for batch in _split_into_batches(rows):
        send_task("index", collection, [row.key for row in batch], queue=queue)


def _split_into_batches(rows: Sequence[Source]) -> Iterator[list[Source]]:
    """Split `rows` into batches limited by count and by estimated text size.

    A source with an earlier attempt gets its own batch, because it may have crashed the previous one.
    """
    batch: list[Source] = []
    text_bytes = 0
    # so workers finish together
    max_count = min(MAX_BATCH_SIZE, max(MIN_BATCH_SIZE, ceil(len(rows) / get_settings().workers)))
    for row in rows:
        if row.attempts:
            yield [row]
            continue
        batch.append(row)
        if row.original:
            text_bytes += _estimate_cost_bytes(row.original)
        if len(batch) == max_count or text_bytes >= MAX_BATCH_TEXT_BYTES:
            yield batch
            batch, text_bytes = [], 0
    if batch:
        yield batch


def _estimate_cost_bytes(original: Original) -> int:
    """Return the size of the short texts that take as long to index as `original`."""
    if original.kind == "file":
        return original.size // FILE_BYTES_PER_TEXT_BYTE
    encoded_size = min(original.size, MAX_ENCODED_CHARACTERS)
    return encoded_size + (original.size - encoded_size) // ENCODING_COST_FACTOR


@cache
def get_redis_client() -> redis.Redis:
    url = get_redis_url()
    tls = _build_tls_options() if url.startswith("rediss:") else {}
    return redis.Redis.from_url(
        url, socket_connect_timeout=SOCKET_TIMEOUT_SECONDS, socket_timeout=SOCKET_TIMEOUT_SECONDS, **tls
    )


def get_queue_length(queue: QueueName) -> int:
    with translate_broker_errors():
        length: Any = get_redis_client().llen(f"{get_settings().prefix}:{queue}")
    return int(length)


def has_backlog() -> bool:
    """Return whether bulk work is waiting for a worker, which is assumed if Redis is unavailable."""
    try:
        return get_queue_length("bulk") > 0
    except Unavailable:
        return True


def acquire_interval_lock(interval_seconds: float, key: str) -> bool:
    """Acquire the lock `key` for `interval_seconds`, and return whether this call got it.

    One caller succeeds in each interval, among all the machines that share this Redis.
    """
    with translate_broker_errors():
        return bool(
            get_redis_client().set(
                f"{get_settings().prefix}:{key}", 1, nx=True, px=max(1, int(interval_seconds * 1000))
            )
        )
