import pytest

from indexer import queue
from indexer.intake import dispatch
from indexer.intake.models import Submission
from precedentes_core.errors import Unavailable
from precedentes_core.stores.repository import get_utc_now
from precedentes_core.stores.source_registry import Original, Source


def raise_unavailable(name):
    raise Unavailable("redis_unavailable", "Redis is away.")


@pytest.mark.parametrize(
    ("waiting", "sizes"),
    [(lambda name: 0, [32, 64, 128, 256, 120]), (lambda name: 3, [512, 88]), (raise_unavailable, [512, 88])],
)
def test_submissions_start_in_small_batches_only_for_idle_workers(waiting, sizes, monkeypatch):
    monkeypatch.setattr(queue, "get_queue_length", waiting)
    submissions = (Submission(str(number), b"text", "name") for number in range(600))
    assert list(map(len, dispatch._split_into_batches(submissions))) == sizes


@pytest.mark.parametrize(
    ("count", "size", "sizes"),
    [
        (10, 300, [10]),
        (100, 300, [50, 50]),
        (600, 300, [256, 256, 88]),
        (50, 4000, [25, 25]),
        (30, 64_000, [13, 13, 4]),
    ],
)
def test_rows_are_split_evenly_between_two_workers_within_the_limits(count, size, sizes):
    original = Original(file="f", name="n", kind="text", size=size)
    row = Source(key="k", document_id="d", sha256="", original=original, changed_at=get_utc_now())
    assert list(map(len, queue._split_into_batches([row] * count))) == sizes


def test_ingestion_does_not_count_its_own_batches_as_backlog(monkeypatch):
    sizes = []
    monkeypatch.setattr(queue, "get_queue_length", lambda name: len(sizes))
    for batch in dispatch._split_into_batches(
        Submission(str(number), b"text", "name") for number in range(224)
    ):
        sizes.append(len(batch))
    assert sizes == [32, 64, 128]
