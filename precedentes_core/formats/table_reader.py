"""Reads CSV, TSV and XLSX tables."""

import csv
import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from itertools import chain, islice

import ftfy.bad_codecs  # noqa: F401  # registers sloppy-windows-1252, which decodes every byte
from bs4.dammit import UnicodeDammit

from precedentes_core.errors import TooLarge, Unreadable
from precedentes_core.formats.file_limits import check_expanded_size, check_size
from precedentes_core.formats.folding import to_comparison_key
from precedentes_core.formats.normalization import normalize_text, repair_mojibake
from precedentes_core.messages import Message
from precedentes_core.settings import get_settings

Columns = Mapping[str, Sequence[str]]
_Line = tuple[int, list[str] | None]  # its number and cells; None where quotation marks do not pair up

_SEPARATORS = ",;\t|"
_MAX_ROWS_ABOVE_HEADER = 50
_OLD_OR_ENCRYPTED_EXCEL = b"\xd0\xcf\x11\xe0"


csv.field_size_limit(2**31 - 1)  # one cell may hold a whole ruling


@dataclass(frozen=True, slots=True)
class TableRow:
    """One data row of a table, indexed by canonical column name."""

    line: int  # the 1-based number of its first line
    cells: dict[str, str]  # by canonical name, for the columns that the file has
    others: dict[str, str] = field(default_factory=dict)  # by the file's own heading
    fault: Message | None = None  # the parse error, if any; the cells are then all empty
    short: bool = False  # it has fewer cells than the header

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")


def decode_text(content: bytes, declared_encoding: str | None = None) -> str:
    """Decode `content`. UTF-8 with invalid bytes decodes as Windows-1252, and is then repaired."""
    encodings = ["utf-8", *filter(None, [declared_encoding]), "sloppy-windows-1252"]
    decoded = UnicodeDammit(content, user_encodings=encodings)
    return repair_mojibake(decoded.unicode_markup or "")


def read_table(
    content: bytes, name: str, columns: Columns, required: Sequence[str], max_file_mb: int | None = None
) -> Iterator[TableRow]:
    """Return the rows below the first line that has all `required` columns, from every such sheet.

    `columns` maps a canonical name to its other spellings, in order of preference. Case, accents and
    punctuation are ignored. Cells are trimmed strings; a workbook's dates are formatted as yyyy-mm-dd.
    `max_file_mb` limits the file and a workbook's expanded size; it defaults to the setting.
    """
    max_file_mb = max_file_mb or get_settings().max_file_mb
    check_size(len(content), name, max_file_mb)
    if content.startswith(_OLD_OR_ENCRYPTED_EXCEL):
        raise Unreadable(
            "workbook_unsupported",
            "{file_name} is an old or password-protected workbook. Save it as plain XLSX or CSV.",
            file_name=name,
        )
    if content.startswith(b"PK\x03\x04"):
        return _read_workbook(content, name, columns, required, max_file_mb)
    lines = _parse_delimited_text(content, name, columns, required)
    if not (header := _find_header(lines, columns, required)):
        raise _build_missing_column_error(name, columns, required)
    return _parse_rows(lines, header, columns, name)


def _read_workbook(
    content: bytes, name: str, columns: Columns, required: Sequence[str], max_file_mb: int
) -> Iterator[TableRow]:
    """Return the rows of every sheet, and one error row for each data sheet without the header."""
    tables, faulty_rows = [], []
    for title, sheet_lines in _read_sheets(content, name, max_file_mb).items():
        if header := _find_header(lines := iter(sheet_lines), columns, required):
            tables.append(_parse_rows(lines, header, columns, name))
        elif _has_tabular_data(sheet_lines, columns):
            fault = Message(
                "sheet_header_missing",
                "Sheet {sheet!r} was not read: it has no header line with {columns}. Correct its header, or "
                "delete the sheet.",
                sheet=title,
                columns=_describe_columns(columns, required),
            )
            faulty_rows.append(TableRow(sheet_lines[0][0], dict.fromkeys(columns, ""), fault=fault))
    if not tables:
        raise _build_missing_column_error(name, columns, required)
    return chain(*tables, faulty_rows)


def _has_tabular_data(lines: Sequence[_Line], columns: Columns) -> bool:
    """Return whether `lines` have several columns or a known heading, unlike a cover or notes."""
    rows = [cells for _, cells in lines[:_MAX_ROWS_ABOVE_HEADER] if cells]
    return any(sum(map(bool, cells)) > 1 or _find_column_positions(cells, columns) for cells in rows)


def _build_missing_column_error(name: str, columns: Columns, required: Sequence[str]) -> Unreadable:
    expected = _describe_columns(columns, required)
    return Unreadable(
        "table_column_missing",
        "{file_name} lacks a column. It needs a header line with {columns}.",
        file_name=name,
        columns=expected,
    )


def _describe_columns(columns: Columns, required: Sequence[str]) -> str:
    def join_or(first: str, second: str) -> str:
        return Message("list_or", "{first} or {second}", first=first, second=second)

    def join_and(first: str, second: str) -> str:
        return Message("list_and", "{first} and {second}", first=first, second=second)

    def list_names(column: str) -> list[str]:
        return [
            Message("column_name", "`{column}`", column=name) for name in _list_spellings(column, columns)[:3]
        ]

    choices = [reduce(join_or, list_names(column)) for column in required]
    return reduce(join_and, choices) if choices else Message("known_columns", "known names")


def _list_spellings(column: str, columns: Columns) -> list[str]:
    return list(dict.fromkeys((column, *columns.get(column, ()))))


def _find_column_positions(header: Sequence[str], columns: Columns) -> dict[str, int]:
    present = {
        to_comparison_key(heading): index for index, heading in enumerate(header) if len(heading) < 200
    }
    positions = {}
    for column in columns:
        keys = (to_comparison_key(spelling) for spelling in _list_spellings(column, columns))
        if (index := next((present[key] for key in keys if key and key in present), None)) is not None:
            positions[column] = index
    return positions


def _find_header(lines: Iterator[_Line], columns: Columns, required: Sequence[str]) -> list[str] | None:
    """Consume `lines` up to the header and return its cells, or None if there is no header."""
    for _, cells in islice(lines, _MAX_ROWS_ABOVE_HEADER):
        positions = _find_column_positions(cells or (), columns)
        if positions and all(column in positions for column in required):
            return cells
    return None


def _parse_rows(lines: Iterator[_Line], header: list[str], columns: Columns, name: str) -> Iterator[TableRow]:
    positions = _find_column_positions(header, columns)
    keys = [to_comparison_key(heading) for heading in header]
    for column, index in positions.items():
        if keys.count(keys[index]) > 1:
            raise Unreadable(
                "table_column_duplicate",
                "{file_name} has two `{column}` columns. Remove or rename one.",
                file_name=name,
                column=column,
            )
    width = max(index for index, heading in enumerate(header) if heading) + 1
    unknown = [index for index in range(len(header)) if index not in positions.values()]
    blank = dict.fromkeys(positions, "")
    for line, cells in lines:
        if cells is None:
            yield TableRow(
                line,
                blank,
                fault=Message(
                    "row_quote_unclosed", "A quotation mark is not closed. Write one inside a cell twice."
                ),
            )
        elif any(cells[len(header) :]):
            yield TableRow(
                line,
                blank,
                fault=Message(
                    "row_too_many_cells", "It has more cells than the header. Quote cells with separators."
                ),
            )
        elif cells != header:  # repeated where exports were joined
            padded_cells = cells + [""] * (len(header) - len(cells))
            known = {column: padded_cells[index] for column, index in positions.items()}
            others = {
                header[index] or f"#{index + 1}": padded_cells[index]
                for index in unknown
                if padded_cells[index]
            }
            yield TableRow(line, known, others, short=len(cells) < width)


def _parse_delimited_text(
    content: bytes, name: str, columns: Columns, required: Sequence[str]
) -> Iterator[_Line]:
    """Split `content` with its declared separator, or the one that matches the most columns."""
    text = decode_text(content)
    if not text.strip():
        raise Unreadable("table_empty", "{file_name} is empty.", file_name=name)
    if text[:200].count("\x00") > 3:
        raise Unreadable(
            "table_format_unknown",
            "{file_name} is not a table. Save it as XLSX or as CSV in UTF-8.",
            file_name=name,
        )
    lines = io.StringIO(text, newline=None).readlines()

    def score_separator(separator: str) -> tuple[int, int]:
        header = _find_header(
            _split_lines(lines[: _MAX_ROWS_ABOVE_HEADER * 4], separator, name), columns, required
        )
        return (len(_find_column_positions(header, columns)), len(header)) if header else (0, 0)

    declared = re.match(r'"?sep=(.)', text, re.IGNORECASE)
    return _split_lines(
        lines, declared[1] if declared and declared[1] != '"' else max(_SEPARATORS, key=score_separator), name
    )


def _split_lines(lines: list[str], separator: str, name: str) -> Iterator[_Line]:
    """Yield the line number and cells of each CSV row in `lines`.

    After an unbalanced quotation mark, parsing resumes on the next line, so only one row is lost.
    """
    start = reread_line_count = 0
    while start < len(lines):
        first = start
        rest = (lines[index] for index in range(first, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            for cells in reader:
                if any(cells := [_trim_cell(cell) for cell in cells]):
                    yield start + 1, cells
                start = first + reader.line_num
        except csv.Error:
            reread_line_count += first + reader.line_num - start
            if reread_line_count > 10 * len(lines) + 50_000:
                raise Unreadable(
                    "csv_quotes_unclosed",
                    "{file_name} has too many unclosed quotation marks to be read as CSV.",
                    file_name=name,
                ) from None
            has_balanced_quotes = lines[start].count('"') % 2 == 0
            lenient_cells = next(csv.reader([lines[start]], delimiter=separator, skipinitialspace=True))
            yield start + 1, [_trim_cell(cell) for cell in lenient_cells] if has_balanced_quotes else None
            start += 1


def _read_sheets(content: bytes, name: str, max_file_mb: int) -> dict[str, list[_Line]]:
    from openpyxl import load_workbook

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            check_expanded_size(sum(member.file_size for member in archive.infolist()), name, max_file_mb)
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions
            book = load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            for sheet in visible:
                sheet.reset_dimensions()  # some writers state a wrong size
            return {sheet.title: _to_sheet_lines(sheet.values) for sheet in visible}
    except TooLarge:
        raise
    except Exception:  # openpyxl lets every error of zipfile and of the XML parser through
        raise Unreadable(
            "workbook_damaged",
            "{file_name} is damaged or is not an XLSX workbook. Save it again as XLSX.",
            file_name=name,
        ) from None


def _to_sheet_lines(rows: Iterable[Sequence[object]]) -> list[_Line]:
    texts = ((line, [_format_cell(value) for value in row]) for line, row in enumerate(rows, 1))
    filled = [(line, cells) for line, cells in texts if any(cells)]
    width = max((len(cells) for _, cells in filled), default=0)
    return [(line, cells + [""] * (width - len(cells))) for line, cells in filled]


def _format_cell(value: object) -> str:
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, float):
        digits = str(int(value)) if value.is_integer() else f"{value:.15g}"
        return digits + "0" if re.search(r"\.\d{3}$", digits) else digits  # 1.234 would read as thousands
    return "" if value is None else _trim_cell(str(value).replace("_x000D_", ""))


def _trim_cell(cell: str) -> str:
    return normalize_text(cell).strip()
