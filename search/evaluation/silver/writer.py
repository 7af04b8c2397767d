"""The choice between the two kinds of silver labels, and their export."""

from pathlib import Path

from pydantic import BaseModel

from precedentes_core.domain.scope import Scope
from precedentes_core.errors import InvalidInput
from precedentes_core.messages import Message
from precedentes_core.progress import Progress, ignore_progress
from search.evaluation.silver.citations import CitationGraph, CitationQuery
from search.evaluation.silver.directory import write_citation_labels, write_provision_labels
from search.evaluation.silver.provisions import build_provision_dataset

MIN_CITING_RULINGS = 30  # held out, for citation labels to be the default


class SilverSummary(BaseModel):
    """What was written. For citation labels, `cases` counts the citing rulings that were read."""

    labels: str
    cases: int
    queries: int
    splits: dict[str, int] = {}


def write_silver_labels(
    scope: Scope,
    directory: Path,
    labels: str | None,
    max_cases: int,
    any_citation: bool = False,
    progress: Progress = ignore_progress,
) -> SilverSummary:
    """Write the `labels` ("citations" or "provisions") of a sample of `max_cases` to `directory`.

    The default is citations if at least `MIN_CITING_RULINGS` held-out rulings cite an earlier one.
    `any_citation` applies to provision labels, and selects them.
    """
    if directory.exists() and any(directory.iterdir()):
        raise InvalidInput(
            "directory_not_empty", "{path} is not empty. Name a new directory.", path=directory
        )
    if any_citation and labels == "citations":
        raise InvalidInput("silver_options_conflict", "--any-citation goes with `--labels provisions`.")
    if labels != "provisions" and not any_citation:
        graph = CitationGraph.from_collection(scope)
        rulings = graph.list_citing_rulings()
        if labels or len(rulings) >= MIN_CITING_RULINGS:
            sample = rulings[:max_cases]
            queries: list[CitationQuery] = []
            for done_count, ruling in enumerate(sample):
                progress(
                    Message("stage_reading_citations", "Reading the citations"), done_count / len(sample)
                )
                queries += graph.iter_queries(ruling)
            if not queries:
                raise InvalidInput(
                    "no_cited_rulings",
                    "Too few votes cite an earlier ruling of this collection. Try `--labels provisions`.",
                )
            splits = write_citation_labels(scope.collection, queries, directory)
            return SilverSummary(labels="citations", cases=len(sample), queries=len(queries), splits=splits)
    dataset = build_provision_dataset(scope, max_cases, any_citation)
    write_provision_labels(dataset, directory)
    return SilverSummary(labels="provisions", cases=len(dataset.texts), queries=len(dataset.qrels))
