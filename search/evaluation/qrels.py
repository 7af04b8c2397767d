"""Readers for BEIR directories and TREC qrels files."""

import csv
import gzip
import math
import zlib
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import orjson
from pydantic import ValidationError

from precedentes_core.domain.ids import is_case_id
from precedentes_core.errors import InvalidInput, TooLarge, Unreadable
from precedentes_core.formats.normalization import normalize_text
from precedentes_core.formats.table_reader import decode_text, read_table
from precedentes_core.messages import Message
from search.evaluation.benchmark import Benchmark, Qrels, QueryConstraints, QuerySpec
from search.request import MAX_QUERY_CHARACTERS

_QRELS_COLUMNS = {
    "query-id": ("qid", "query"),
    "corpus-id": ("doc-id", "docno", "document-id"),
    "score": ("relevance", "rel", "grade"),
}


@dataclass(frozen=True, slots=True)
class BeirRecord:
    """A line of `corpus.jsonl` or `queries.jsonl`, without its metadata, which often holds labels."""

    id: str
    title: str
    text: str
    constraints: QueryConstraints | None = None  # of a query


def read_beir(directory: Path, split: str) -> Benchmark:
    splits = {path.name.partition(".")[0]: path for path in sorted((directory / "qrels").glob("*.tsv*"))}
    if split not in splits:
        hint = (
            Message("qrels_available_splits", "Its splits are: {splits}.", splits=", ".join(splits))
            if splits
            else Message("directory_not_beir", "It is not a BEIR directory.")
        )
        raise InvalidInput(
            "qrels_split_not_found",
            "{path} has no qrels/{split}.tsv. {hint}",
            path=directory,
            split=split,
            hint=hint,
        )
    qrels = read_qrels(splits[split])
    texts, constraints = read_queries(find_beir_file(directory, "queries"), qrels)
    name = f"{directory.resolve().name} ({split})"
    return Benchmark(
        name, _build_query_specs(qrels, texts), qrels, {}, by_document=True, constraints=constraints
    )


def read_trec(path: Path, queries_path: Path | None) -> Benchmark:
    """Return the benchmark in the TREC qrels file `path`.

    Without `queries_path`, each query is the case or document that has its id.
    """
    qrels = read_qrels(path)
    texts, constraints = read_queries(queries_path, qrels) if queries_path else ({}, {})
    if queries_path and not texts:
        raise Unreadable(
            "query_ids_all_missing",
            "{file_name} has none of the query ids in the qrels, such as {example}.",
            file_name=queries_path.name,
            example=min(qrels),
        )
    return replace(build_benchmark(path.name, qrels, {}, texts), constraints=constraints)


def build_benchmark(
    name: str, qrels: Qrels, experts: Mapping[str, Qrels], texts: Mapping[str, str]
) -> Benchmark:
    """Build a benchmark from `qrels`, detecting whether its ids name cases or documents."""
    by_case = all(is_case_id(judged_id) for grades in qrels.values() for judged_id in grades)
    questions = _build_query_specs(qrels, texts)
    questions |= {query: QuerySpec(like=query) for query in qrels if is_case_id(query) and query not in texts}
    return Benchmark(name, questions, qrels, experts, by_document=not by_case)


def find_beir_file(directory: Path, stem: str) -> Path:
    """Return the path of the JSONL file `stem` in `directory`, which may be gzipped."""
    for path in (directory / f"{stem}.jsonl", directory / f"{stem}.jsonl.gz"):
        if path.is_file():
            return path
    if stem == "corpus":
        raise InvalidInput(
            "beir_corpus_missing",
            "{path} has no corpus.jsonl. Name the directory that has it with --corpus.",
            path=directory,
        )
    raise InvalidInput("beir_file_missing", "{path} has no {stem}.jsonl.", path=directory, stem=stem)


def read_qrels(path: Path) -> Qrels:
    qrels: Qrels = {}
    for line_number, (query, judged_id, cell) in _iter_qrels_lines(path):
        if (grade := parse_number(cell)) is None or not (query and judged_id):
            raise Unreadable(
                "qrels_line_invalid",
                "Line {line} of {file_name} is not a query id, a document id and a grade.",
                line=line_number,
                file_name=path.name,
            )
        if qrels.setdefault(query, {}).setdefault(judged_id, grade) != grade:
            raise Unreadable(
                "qrels_grade_conflict",
                "Line {line} of {file_name} grades a pair again, differently. Keep one.",
                line=line_number,
                file_name=path.name,
            )
    if not qrels:
        raise Unreadable(
            "qrels_empty",
            "{file_name} has no grades. Each line is a query id, a document id and a grade.",
            file_name=path.name,
        )
    return qrels


def _iter_qrels_lines(path: Path) -> Iterator[tuple[int, list[str]]]:
    """Yield the line number and the query id, document id and grade of each line in `path`.

    The file has BEIR's header, or else TREC's format `query 0 document grade`, in which the 0 is optional.
    """
    content = _read_content(path)
    try:
        rows = read_table(content, path.name, _QRELS_COLUMNS, required=list(_QRELS_COLUMNS))
    except Unreadable:
        for line_number, line in _iter_lines(content):
            cells = [cell.strip() for cell in line.split("\t" if "\t" in line else None)]
            yield line_number, [cells[0], *cells[-2:]] if len(cells) in (3, 4) else ["", "", ""]
    else:
        yield from ((row.line, [row[column] for column in _QRELS_COLUMNS]) for row in rows)


def read_queries(path: Path, query_ids: Container[str]) -> tuple[dict[str, str], dict[str, QueryConstraints]]:
    """Return the texts and the constraints of the queries in `path` that are in `query_ids`, by id.

    The file is JSONL with `_id`, `text` and optional `constraints`, or has an id, a tab and a text on each
    line.
    """
    if ".jsonl" in path.name.lower():
        records = [record for record in read_records(path) if record.id in query_ids]
        return {r.id: r.text for r in records}, {r.id: r.constraints for r in records if r.constraints}
    texts = {}
    for line_number, line in _iter_lines(_read_content(path)):
        cells = _split_tab_separated(normalize_text(line))
        if len(cells) != 2:
            raise Unreadable(
                "query_line_invalid",
                "Line {line} of {file_name} is not a query id, a tab and a text.",
                line=line_number,
                file_name=path.name,
            )
        if cells[0] in query_ids:
            texts[cells[0]] = cells[1]
    return texts, {}


def _split_tab_separated(line: str) -> list[str]:
    """Return the non-empty cells of `line`, without the quotation marks that a spreadsheet adds."""
    try:
        cells = next(csv.reader([line], delimiter="\t", skipinitialspace=True, strict=True))
    except csv.Error:  # the quotation marks are part of the text
        cells = line.split("\t")
    return [cell.strip() for cell in cells if cell.strip()]


def read_records(path: Path) -> Iterator[BeirRecord]:
    hashes_by_id: dict[str, int] = {}
    for line_number, line in _iter_lines(_read_content(path)):
        try:
            fields = orjson.loads(line)
            identifier = fields["_id"] if "_id" in fields else fields["id"]
            record = BeirRecord(
                str(identifier),
                (fields.get("title") or "").strip(),
                (fields["text"] or "").strip(),
                QueryConstraints.model_validate(fields["constraints"]) if fields.get("constraints") else None,
            )
        except ValidationError:
            raise Unreadable(
                "query_constraints_invalid",
                "In line {line} of {file_name}, `constraints` takes only `date_to` (YYYY-MM-DD) and "
                "`citing_document_id`.",
                line=line_number,
                file_name=path.name,
            ) from None
        except ValueError, KeyError, TypeError, AttributeError:
            raise Unreadable(
                "beir_line_invalid",
                "Line {line} of {file_name} is not JSON with `_id` and `text`.",
                line=line_number,
                file_name=path.name,
            ) from None
        if record.id not in hashes_by_id:
            hashes_by_id[record.id] = hash(record)
            yield record
        elif hashes_by_id[record.id] != hash(record):
            raise Unreadable(
                "beir_id_duplicate",
                "Line {line} of {file_name} repeats an id with another text. Keep one.",
                line=line_number,
                file_name=path.name,
            )


def parse_number(cell: str) -> float | None:
    """Return `cell` as a finite number, accepting a decimal comma, or None if it is not one."""
    try:
        number = float(cell.replace(",", "."))
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def _build_query_specs(qrels: Qrels, texts: Mapping[str, str]) -> dict[str, QuerySpec]:
    if any(len(text) > MAX_QUERY_CHARACTERS for text in texts.values()):
        raise TooLarge(
            "benchmark_query_too_long",
            "A query is longer than {max_characters:,} characters. Shorten it.",
            max_characters=MAX_QUERY_CHARACTERS,
        )
    return {query: QuerySpec(text=texts.get(query) or None) for query in qrels}


def _read_content(path: Path) -> bytes:
    content = path.read_bytes()
    try:
        return gzip.decompress(content) if path.suffix == ".gz" else content
    except OSError, EOFError, zlib.error:
        raise Unreadable(
            "gzip_damaged", "{file_name} is damaged or is not gzip. Copy it again.", file_name=path.name
        ) from None


def _iter_lines(content: bytes) -> Iterator[tuple[int, str]]:
    # Not `splitlines`, which also breaks at separators that JSON leaves unescaped.
    lines = decode_text(content).replace("\r\n", "\n").replace("\r", "\n").split("\n")
    return ((line_number, line.strip()) for line_number, line in enumerate(lines, 1) if line.strip())
