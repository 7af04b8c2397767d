"""The file that an analyst drops, and the search for precedents by it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from math import log

from pydantic import BaseModel, ConfigDict, Field

from indexer.cases.builder import compute_content_hash
from indexer.charges.grouping import get_article_key
from indexer.parser.process import parse_members_in_subprocess
from precedentes.services.file_queries import check_query_size
from precedentes_core.domain.cases import Case
from precedentes_core.domain.documents import Document, Infraction
from precedentes_core.domain.excerpts import sample_text
from precedentes_core.domain.metadata import Label
from precedentes_core.errors import InvalidInput
from precedentes_core.legal.names import anonymize_text
from precedentes_core.legal.tokens import extract_terms
from search.caption import read_caption_matter
from search.context import SearchContext
from search.engine import exclude_own_matter, rank_query
from search.hits import fetch_strong_cases
from search.query import Query, build_new_case_query
from search.request import MAX_QUERY_CHARACTERS, Filters, Options

_MAX_SEARCHED_CHARACTERS = 60_000
_MAX_WEIGHTED_TERMS = 40


class FileOptions(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    process_number: Label | None = Field(
        None, description="Of the file's own matter, which is left out. Default: the number in its heading."
    )
    filters: Filters = Field(Filters(), description="Which cases are searched.")


def read_document(content: bytes, name: str, options: FileOptions) -> Document:
    """Parse the file `content`, which must hold one document."""
    documents = parse_members_in_subprocess(content, name, max_characters=MAX_QUERY_CHARACTERS)
    document = next(documents, None)
    if document is None or next(documents, None):
        raise InvalidInput(
            "file_not_one_document",
            "{file_name} must hold exactly one document. Send only the report or the draft.",
            file_name=name,
        )
    check_query_size(len(document.infractions), len(document.text))
    if not options.process_number:
        return document
    others = filter(None, (document.process_number, *document.related_process_numbers))
    return replace(document, process_number=options.process_number, related_process_numbers=tuple(others))


def build_document_query(
    context: SearchContext, document: Document, segment: Infraction, provisions: Sequence[str] = ()
) -> Query:
    """Build the query for `segment` of `document`, among other matters that cite one of `provisions`."""
    segment = replace(segment, text=sample_text(segment.text, _MAX_SEARCHED_CHARACTERS))
    query = build_new_case_query(context.generation, document, segment, compute_content_hash(document))
    articles = sorted(set(map(get_article_key, provisions)))
    required = ({"terms": {"norms": articles}},) if articles else ()
    own_matter = query.own_matter or read_caption_matter(document.text)
    return exclude_own_matter(context, replace(query, required=required, own_matter=own_matter))


def fetch_closest_cases(context: SearchContext, query: Query, filters: Filters, count: int) -> list[Case]:
    """Return the best `count` cases for `query`, in rank order."""
    options = Options(top=count, filters=filters)
    return fetch_strong_cases(context, query, rank_query(context, query, options), options)


def compute_term_weights(context: SearchContext, text: str, parties: Sequence[str] = ()) -> dict[str, float]:
    """Return the most distinctive terms of `text` by TF-IDF, with weights that sum to 1."""
    vocabulary = context.models.get_fitted_models().terms
    counts = Counter(term for term in extract_terms(anonymize_text(text, parties)) if term.isalpha())
    weights = Counter(
        {
            term: (1 + log(count)) * vocabulary.get_idf(term)
            for term, count in counts.items()
            if vocabulary.get_row(term) >= 0 or not vocabulary.keys
        }
    ).most_common(_MAX_WEIGHTED_TERMS)
    total = sum(weight for _, weight in weights) or 1
    return {term: weight / total for term, weight in weights}
