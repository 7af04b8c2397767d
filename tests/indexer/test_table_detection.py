"""Tests that a table of records is detected by its content, regardless of its file name."""

import gzip
import json

import pytest

from indexer.readers.records import BadRecord, read_records
from indexer.readers.table_detection import is_table
from precedentes_core.errors import TooLarge, Unreadable
from tests.support.dms_client import build_zip
from tests.support.documents import LATE_CLAIM, make_notice_html
from tests.support.table_writers import TABLE_WRITERS

ROWS = [
    {"id": "r1", "conteúdo": "Ação um", "nível de acesso": "publico", "unidades": ""},
    {"id": "r2", "conteúdo": "Ação dois", "nível de acesso": "restrito", "unidades": "COFIS"},
    {"id": "r3", "conteúdo": "Ação três", "nível de acesso": "sigiloso", "unidades": ""},
]


@pytest.mark.parametrize("table_format", TABLE_WRITERS)
def test_every_format_gives_the_same_records(table_format):
    content = TABLE_WRITERS[table_format](ROWS)
    assert is_table(content)
    public, restricted, refused = read_records(content, "file.bin")
    assert (public.text, public.metadata.access) == ("Ação um", "publico")
    assert (restricted.metadata.access, restricted.metadata.units) == ("restrito", ("COFIS",))
    assert isinstance(refused, BadRecord)


@pytest.mark.parametrize(
    "content",
    [
        b"",
        LATE_CLAIM.encode(),
        b"EMENTA\nAcesso negado, texto ausente; id desconhecido.",
        b"[1] Nota de rodape",
        b'{"name": "package"}',
        b"%PDF-1.7\nid;texto\n",
        make_notice_html("1/24", "\nid;texto\n"),
        build_zip({"a.csv": "id;texto\n1;a"}),
        gzip.compress(b"texto simples"),
    ],
    ids=range(9),
)
def test_other_files_are_not_tables(content):
    assert not is_table(content)


@pytest.mark.parametrize(
    "content",
    [
        b"texto;acesso\nsegredo;sigiloso",
        b"id;corpo;acesso\n1;segredo;sigiloso",
        json.dumps(ROWS).encode()[:-30],
    ],
    ids=["no id", "no text", "truncated"],
)
def test_an_incomplete_table_is_refused_rather_than_read_as_text(content):
    assert is_table(content)
    with pytest.raises(Unreadable):
        list(read_records(content, "a.txt"))


@pytest.mark.parametrize("first_line", ["```json", "// exported 2024-04-25", "/* export */"])
def test_json_after_a_comment_or_fence_is_not_read_as_text(first_line):
    assert is_table(f"{first_line}\n{json.dumps(ROWS, indent=1)}".encode())


def test_the_access_level_of_a_wrapper_applies_to_its_records():
    content = json.dumps({"acesso": "sigiloso", "registros": ROWS[:1]}).encode()
    (refused,) = read_records(content, "a.json")
    assert "sigiloso" in refused.reason


def test_an_array_past_the_size_limit_is_refused(override_settings):
    override_settings(max_file_mb=1)
    content = json.dumps([{"id": index, "text": "a" * 1000} for index in range(1100)], indent=1).encode()
    with pytest.raises(TooLarge):
        list(read_records(content, "a.json"))


@pytest.mark.parametrize("table_format", ["xlsx", "gzipped jsonl"])
def test_a_table_that_expands_past_the_size_limit_is_refused(override_settings, table_format):
    override_settings(max_file_mb=1, max_archive_mb=1)
    content = TABLE_WRITERS[table_format]([{"id": str(n), "text": f"{n} {'a' * 30_000}"} for n in range(40)])
    with pytest.raises(TooLarge, match="expands past 1 MB"):
        list(read_records(content, "table"))
