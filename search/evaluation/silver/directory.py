"""Silver labels as a BEIR directory."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Literal, get_args

import orjson
from pydantic import BaseModel, ValidationError

from precedentes_core.errors import Unreadable
from search.evaluation.benchmark import Qrels
from search.evaluation.silver.citations import CitationQuery, build_citation_benchmark, split_by_date
from search.evaluation.silver.provisions import ProvisionDataset
from search.evaluation.silver.query_texts import QueryKind

MANIFEST_NAME = "precedentes.json"


class Manifest(BaseModel):
    """The collection that a directory of citation labels refers to, in place of a `corpus.jsonl`."""

    format: Literal[1] = 1
    collection: str


def write_provision_labels(dataset: ProvisionDataset, directory: Path) -> None:
    """Write `dataset` to `directory` with its masked corpus, alternating queries between test and train."""
    for stem, ids in (("corpus", dataset.texts), ("queries", dataset.qrels)):
        _write_records(directory / f"{stem}.jsonl", ({"_id": i, "text": dataset.texts[i]} for i in ids))
    for offset, split in enumerate(("test", "train")):
        _write_qrels(directory, split, {q: dataset.qrels[q] for q in sorted(dataset.qrels)[offset::2]})


def write_citation_labels(
    collection: str, queries: Sequence[CitationQuery], directory: Path
) -> dict[str, int]:
    """Write `queries` to `directory`, and return the number of queries in each split that has any.

    Besides `train` and `test`, each kind of query has its own splits, such as `test-point`.
    """
    _write_records(
        directory / "queries.jsonl",
        ({"_id": q.id, "text": q.text, "constraints": q.constraints.model_dump()} for q in queries),
    )
    (directory / MANIFEST_NAME).write_text(Manifest(collection=collection).model_dump_json())
    splits = split_by_date(queries)
    splits |= {
        f"{split}-{kind}": [query for query in members if query.kind == kind]
        for split, members in splits.items()
        for kind in get_args(QueryKind.__value__)
    }
    splits = {split: members for split, members in splits.items() if members}
    for split, members in splits.items():
        _write_qrels(directory, split, build_citation_benchmark(split, members).qrels)
    return {split: len(members) for split, members in splits.items()}


def read_manifest(directory: Path) -> Manifest | None:
    """Return the manifest of `directory`, or None if it has none."""
    if not (path := directory / MANIFEST_NAME).is_file():
        return None
    try:
        return Manifest.model_validate_json(path.read_bytes())
    except ValidationError:
        raise Unreadable(
            "labels_manifest_invalid",
            "{path} is damaged, or was written by a newer Precedentes. Run `silver` again.",
            path=path,
        ) from None


def _write_records(path: Path, records: Iterable[Mapping[str, object]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.writelines(orjson.dumps(record) + b"\n" for record in records)


def _write_qrels(directory: Path, split: str, qrels: Qrels) -> None:
    (directory / "qrels").mkdir(exist_ok=True)
    with (directory / "qrels" / f"{split}.tsv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        writer.writerow(("query-id", "corpus-id", "score"))
        writer.writerows((query, judged_id, 1) for query, grades in qrels.items() for judged_id in grades)
