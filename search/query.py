"""Construction of queries from text, expressions, indexed cases and new cases."""

import datetime
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from precedentes_core.domain.cases import build_normalized_text, collect_norm_keys
from precedentes_core.domain.documents import Document, Infraction
from precedentes_core.domain.excerpts import MAX_ENCODED_CHARACTERS, RULING_EXCERPT_CHARACTERS, sample_text
from precedentes_core.domain.matters import MatterMember
from precedentes_core.errors import InvalidInput
from precedentes_core.fitted import Floats, normalize_rows
from precedentes_core.formats.folding import fold_text
from precedentes_core.formats.normalization import normalize_text
from precedentes_core.legal.names import anonymize_text
from precedentes_core.legal.norms import find_norms, is_only_citation
from precedentes_core.legal.process_numbers import iter_process_numbers, normalize_process_number
from precedentes_core.legal.tax_ids import list_tax_id_spellings
from precedentes_core.legal.tokens import extract_terms
from precedentes_core.stores.cases import EncodedCase
from precedentes_core.stores.generations import Generation
from precedentes_core.stores.matters import build_own_matter_clause
from precedentes_core.stores.model_bundle import ModelBundle
from precedentes_core.stores.opensearch import Json
from precedentes_core.stores.queries import match_all_of, match_any_of, match_ids, match_processes
from search.caption import read_caption_matter
from search.expression import parse_expression
from search.filters import build_citation_clause
from search.matching import Node
from search.profiles import is_keyword_query, select_profile_name
from search.query_vectors import QueryVectors
from search.synonyms import Synonyms, expand_with_synonyms
from search.text_lengths import classify_text_length

_LONG_NUMBER = re.compile(r"\d[\d./-]{4,40}\d")
_MIN_PROCESS_NUMBER_DIGITS = 6  # a shorter number is a law, a year or an amount


@dataclass(frozen=True, slots=True)
class Query:
    """A query's text, terms, vectors and constraints, ready for comparison with cases."""

    text: str
    terms: list[str]
    vectors: Mapping[str, Floats]  # one row in each space
    profile: str
    norms: tuple[str, ...] = ()
    date: datetime.date | None = None
    expression: Node | None = None  # restricts the results to its matches
    required: tuple[Json, ...] = ()  # clauses that every hit must match
    excluded: tuple[Json, ...] = ()  # these cases are no hits, and their citations do not count
    exact: Json | None = None  # a clause whose matches are ranked first
    keywords: str | None = None  # of a keyword query; they may be a party's name, which a case's terms omit
    own_matter: MatterMember | None = None  # of a case that is not indexed; see `exclude_own_matter`
    collapses_matters: bool = True  # False lists each case of a matter separately


def build_text_query(generation: Generation, text: str, synonyms: Synonyms = ()) -> Query:
    """Build a query from keywords or from the text of a whole case."""
    text = normalize_text(text)
    if not any(character.isalnum() for character in text):
        raise InvalidInput("query_empty", "The query has no words. Type some, or paste a case.")
    norms = collect_norm_keys(find_norms(text))
    if not is_keyword_query(text):
        query = _encode_query(generation, anonymize_text(text), is_keywords=False)
        return replace(query, norms=norms, own_matter=read_caption_matter(text))
    query = _encode_query(generation, text, is_keywords=True)
    return replace(
        query,
        terms=expand_with_synonyms(query.terms, synonyms),
        norms=norms,
        exact=_build_exact_match_clause(text),
        keywords=text,
        collapses_matters=is_only_citation(text) or not _find_process_keys(text),
    )


def build_expression_query(generation: Generation, expression: str, synonyms: Synonyms = ()) -> Query:
    """Build a query in which `expression` selects the matches and its words rank them."""
    parsed = parse_expression(normalize_text(expression), synonyms)
    query = _encode_query(generation, " ".join(parsed.words), is_keywords=True)
    return replace(query, terms=expand_with_synonyms(query.terms, synonyms), expression=parsed.root)


def build_indexed_case_query(generation: Generation, record: EncodedCase) -> Query:
    """Build a query from the indexed case in `record`, excluding the case's own matter."""
    case = record.case
    return Query(
        text=case.text,
        terms=record.terms,
        vectors=ModelBundle(generation).compute_spaces([record.terms], record.embedding[None]),
        profile=select_profile_name(
            case.text, is_keywords=False, has_long_texts=classify_text_length(generation) == "long"
        ),
        norms=case.norms,
        date=case.date,
        excluded=(build_own_matter_clause(case), match_ids([case.id])),
    )


def build_new_case_query(
    generation: Generation,
    document: Document,
    infraction: Infraction,
    content_hash: str,
    max_encoded_characters: int = MAX_ENCODED_CHARACTERS,
) -> Query:
    """Build a query from `infraction`, excluding the matter of `document`.

    `content_hash` identifies the document itself, in case it was ingested without a process number.
    """
    text = build_normalized_text(infraction.title, infraction.text, document.parties)
    return replace(
        _encode_query(generation, text, max_encoded_characters, is_keywords=False),
        norms=collect_norm_keys(infraction.norms),
        date=document.date,
        excluded=(match_processes([content_hash]),),
        own_matter=MatterMember.from_record(document, content_hash)
        if document.process_number or document.related_process_numbers
        else None,
    )


def apply_relevance_feedback(
    generation: Generation, query: Query, relevant: Sequence[EncodedCase], irrelevant: Sequence[EncodedCase]
) -> Query:
    """Move the vectors of `query` toward `relevant` and slightly away from `irrelevant`.

    This is Rocchio's (1971) relevance feedback. The `irrelevant` cases are also excluded.
    """
    vectors = dict(query.vectors)
    for records, weight in ((relevant, 0.75), (irrelevant, -0.25)):
        if records:
            spaces = ModelBundle(generation).compute_spaces(
                [r.terms for r in records], np.stack([r.embedding for r in records])
            )
            vectors = {name: row + weight * spaces[name].mean(axis=0) for name, row in vectors.items()}
    vectors = {name: normalize_rows(row) for name, row in vectors.items()}
    irrelevant_clause = match_ids([record.case.id for record in irrelevant])
    return replace(query, vectors=vectors, excluded=(*query.excluded, irrelevant_clause))


def _encode_query(
    generation: Generation,
    text: str,
    max_encoded_characters: int = MAX_ENCODED_CHARACTERS,
    *,
    is_keywords: bool,
) -> Query:
    query_terms = extract_terms(text)
    models, is_long = ModelBundle(generation), classify_text_length(generation) == "long"
    profile = select_profile_name(text, is_keywords=is_keywords, has_long_texts=is_long)
    if is_long:
        max_encoded_characters = min(max_encoded_characters, RULING_EXCERPT_CHARACTERS)
    vectors = QueryVectors(models, query_terms, sample_text(text, max_encoded_characters))
    return Query(text, query_terms, vectors, profile)


def _find_process_keys(text: str) -> list[str]:
    numbers = [
        n for n in _LONG_NUMBER.findall(text) if sum(map(str.isdigit, n)) >= _MIN_PROCESS_NUMBER_DIGITS
    ]
    keys = [normalize_process_number(number) for number in numbers]
    return keys + [number.key for number in iter_process_numbers(fold_text(text))]


def _build_exact_match_clause(text: str) -> Json | None:
    """Return a clause for exact matches of a citation, number or name in `text`, or None."""
    if is_only_citation(text):
        return match_all_of(*(build_citation_clause(norm.id) for norm in find_norms(text)))
    keys, fields = _find_process_keys(text), ("process_key", "process_keys", "sei_number")
    match_clauses: list[Json] = [{"terms": {field: keys}} for field in fields if keys]
    if not extract_terms(anonymize_text(text)):  # only a name, a tax id or similar, which the terms omit
        match_clauses += [{"match_phrase": {field: text}} for field in ("text.exact", "parties.words")]
    match_clauses += [{"match_phrase": {"text.exact": spelling}} for spelling in list_tax_id_spellings(text)]
    return match_any_of(*match_clauses) if match_clauses else None
