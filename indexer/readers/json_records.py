"""Reads the objects of a JSON table: JSONL, an array, or an object that wraps arrays. Any may be gzipped."""

import gzip
import io
import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from indexer.parser_config import ParserConfig
from indexer.readers.record_fields import match_field
from indexer.readers.table_detection import GZIP_SIGNATURE, UTF16_BOMS
from precedentes_core.errors import TooLarge
from precedentes_core.formats.file_limits import MEGABYTE, check_expanded_size
from precedentes_core.formats.table_reader import decode_text

DECOMPRESSION_ERRORS = (EOFError, zlib.error, gzip.BadGzipFile, UnicodeError)

_WRAPPER_KEY = "(wrapper)"
_BLANK = "\ufeff\x1a \t\r\n"


def open_source(source: Path | bytes) -> io.BufferedReader:
    return source.open("rb") if isinstance(source, Path) else io.BufferedReader(io.BytesIO(source))


def parse_json(text: str) -> object:
    """Return the value in `text`, or None if it is not valid JSON."""
    try:
        return json.loads(text.strip(_BLANK), parse_constant=lambda _: None, strict=False)
    except ValueError, RecursionError:
        return None


def read_json_values(source: Path | bytes, name: str, config: ParserConfig) -> Iterator[tuple[int, object]]:
    """Yield each value with its line number, or with its 1-based index if the file is one JSON document."""
    if (document := _parse_document(source, name, config)) is not None:
        yield from enumerate(_unwrap_records(document), 1)
        return
    for line_number, line in enumerate(_read_lines(source, name, config), 1):
        if line.strip(_BLANK):
            yield line_number, parse_json(line)


def _parse_document(source: Path | bytes, name: str, config: ParserConfig) -> object:
    """Return the file as one JSON value, or None for JSONL, which is streamed and has no size limit."""
    lines: list[str] = []
    size = 0
    with suppress(*DECOMPRESSION_ERRORS):
        for line in _read_lines(source, name, config):
            if not line.strip(_BLANK):
                continue
            if len(lines) == 1 and parse_json(lines[0]) is not None:
                return None
            lines.append(line)
            if (size := size + len(line)) > config.max_file_mb * MEGABYTE:
                if lines[0].lstrip(_BLANK).startswith("["):
                    raise TooLarge(
                        "json_array_too_large",
                        "{file_name} is a JSON array of over {limit_mb} MB. Use JSONL.",
                        file_name=name,
                        limit_mb=config.max_file_mb,
                    )
                return None
        return parse_json("".join(lines))
    return None


def _unwrap_records(document: object) -> list[object]:
    """Return the records in `document`, which is an array, one record or an object that wraps arrays.

    A wrapper's other keys are copied into each record, so that an access level among them applies.
    """
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    arrays = {
        key: value
        for key, value in document.items()
        if isinstance(value, list) and any(isinstance(item, dict) for item in value)
    }
    has_text = any((field := match_field(key)) and field[1] == "text" for key in document)
    if has_text or not arrays:
        return [document]
    wrapper = {_WRAPPER_KEY: {key: value for key, value in document.items() if key not in arrays}}
    return [item | wrapper if isinstance(item, dict) else item for items in arrays.values() for item in items]


@contextmanager
def _open_decompressed(source: Path | bytes) -> Iterator[io.BufferedReader | gzip.GzipFile]:
    with open_source(source) as file:
        yield gzip.GzipFile(fileobj=file) if file.peek(2).startswith(GZIP_SIGNATURE) else file


def _read_lines(source: Path | bytes, name: str, config: ParserConfig) -> Iterator[str]:
    max_line_length, total_length = config.max_file_mb * MEGABYTE, 0
    with _open_decompressed(source) as file:
        # Latin-1 passes bytes through, for `decode`. UTF-16 cannot be cut into lines before it is decoded.
        is_utf16 = file.peek(2).startswith(UTF16_BOMS)
        with io.TextIOWrapper(file, "utf-16" if is_utf16 else "latin-1") as lines:
            while line := lines.readline(max_line_length + 1):
                total_length += len(line)
                if len(line) > max_line_length:
                    raise TooLarge(
                        "table_line_too_large",
                        "{file_name} has a line of over {limit_mb} MB. Split it.",
                        file_name=name,
                        limit_mb=config.max_file_mb,
                    )
                if isinstance(file, gzip.GzipFile):
                    check_expanded_size(total_length, name, config.max_archive_mb)
                yield line if is_utf16 else decode_text(line.encode("latin-1"))
