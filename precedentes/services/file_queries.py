"""Queries made from a file that is not stored.

The caller keeps the file's infractions, and searches by one at a time.
"""

import datetime
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from indexer.cases.builder import compute_content_hash, get_segments
from indexer.parser.process import parse_members_in_subprocess
from precedentes_core.domain.documents import Document, Infraction
from precedentes_core.domain.excerpts import MAX_ENCODED_CHARACTERS
from precedentes_core.domain.scope import Scope
from precedentes_core.errors import TooLarge
from precedentes_core.legal.cited_norm import CitedNorm
from precedentes_core.stores.generations import Generation
from search import query as queries
from search.context import load_search_context
from search.engine import execute_query
from search.request import MAX_QUERY_CHARACTERS, Options
from search.results import Results

MAX_INFRACTIONS = 500
MAX_RERANKED_INFRACTIONS = 50
MAX_HITS_PER_DOCUMENT = 25_000  # infractions times `top`
MAX_DEPTH_PER_DOCUMENT = 200_000  # infractions times `depth`
MAX_ENCODED_CHARACTERS_PER_FILE = 240_000  # shared by its infractions
MAX_PARTIES = 500
MAX_LABEL_CHARACTERS = 2000

QueryText = Annotated[str, Field(max_length=MAX_QUERY_CHARACTERS)]
ShortText = Annotated[str, Field(max_length=MAX_LABEL_CHARACTERS)]


class NewCase(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    title: ShortText
    text: QueryText
    norms: tuple[CitedNorm, ...] = ()
    pages: tuple[int, ...] = ()
    process_number: ShortText | None = Field(None, description="Cases of this process are excluded.")
    related_process_numbers: tuple[ShortText, ...] = Field(
        (), max_length=MAX_PARTIES, description="Other numbers of the same matter, which is excluded."
    )
    court: ShortText | None = Field(None, description="The body that assigned `process_number`.")
    origin_court: ShortText | None = Field(None, description="The body that assigned the related numbers.")
    date: datetime.date | None = None
    parties: tuple[ShortText, ...] = Field((), max_length=MAX_PARTIES)
    twin: str = Field("", max_length=64, description="The content hash, which identifies an indexed copy.")


def read_new_cases(content: bytes, name: str) -> list[NewCase]:
    """Parse a file or archive into one `NewCase` per infraction.

    The limits are checked after each document, so that an oversized archive is not read to its end.
    """
    new_cases: list[NewCase] = []
    character_count = 0
    for document in parse_members_in_subprocess(content, name, max_characters=MAX_QUERY_CHARACTERS):
        infractions = get_segments(document)
        character_count += sum(len(infraction.text) for infraction in infractions)
        check_query_size(len(new_cases) + len(infractions), character_count)
        new_cases += _build_new_cases(document)
    return new_cases


def search_new_case(scope: Scope, case: NewCase, options: Options) -> Results:
    """Search the current generation for precedents of the unstored `case`."""
    context = load_search_context(scope)
    return execute_query(context, build_new_case_query(context.generation, case), options)


def build_new_case_query(generation: Generation, case: NewCase, case_count: int = 1) -> queries.Query:
    """Build the search query for `case`.

    `case_count` is how many cases of the same request share the encoder's character budget.
    """
    document = Document("", "", **case.model_dump(exclude={"title", "text", "norms", "pages", "twin"}))
    infraction = Infraction(case.title, case.text, case.norms)
    max_characters = min(MAX_ENCODED_CHARACTERS, MAX_ENCODED_CHARACTERS_PER_FILE // case_count)
    return queries.build_new_case_query(generation, document, infraction, case.twin, max_characters)


def _build_new_cases(document: Document) -> list[NewCase]:
    content_hash = compute_content_hash(document)
    return [
        NewCase(
            title=segment.title[:MAX_LABEL_CHARACTERS],
            text=segment.text,
            norms=segment.norms,
            pages=segment.pages,
            process_number=document.process_number,
            related_process_numbers=document.related_process_numbers[:MAX_PARTIES],
            court=document.court,
            origin_court=document.origin_court,
            date=document.date,
            parties=tuple(party[:MAX_LABEL_CHARACTERS] for party in document.parties[:MAX_PARTIES]),
            twin=content_hash,
        )
        for segment in get_segments(document)
    ]


def check_query_size(infraction_count: int, character_count: int = 0) -> None:
    """Raise `TooLarge` if a document has too many infractions or characters to be a query."""
    if infraction_count > MAX_INFRACTIONS or character_count > MAX_QUERY_CHARACTERS:
        raise TooLarge(
            "query_document_too_large",
            "A document used as a query has at most {max_infractions} infractions and {max_characters:,} "
            "characters. Search by its parts.",
            max_infractions=MAX_INFRACTIONS,
            max_characters=MAX_QUERY_CHARACTERS,
        )


def check_search_cost(infraction_count: int, options: Options) -> None:
    """Refuse `options` that are too costly to apply to each of `infraction_count` infractions."""
    if options.rerank and infraction_count > MAX_RERANKED_INFRACTIONS:
        raise TooLarge(
            "rerank_too_many_infractions",
            "`rerank` applies to a document of at most {max_infractions} infractions, and this one has "
            "{infraction_count}. Search without it, or by one infraction at a time.",
            max_infractions=MAX_RERANKED_INFRACTIONS,
            infraction_count=infraction_count,
        )
    for name, value, limit in (
        ("top", options.top, MAX_HITS_PER_DOCUMENT),
        ("depth", options.depth or 0, MAX_DEPTH_PER_DOCUMENT),
    ):
        if infraction_count * value > limit:
            raise TooLarge(
                "query_document_option_too_large",
                "For a document of {infraction_count} infractions, `{option}` is at most {limit}. Lower it, "
                "or search by one infraction at a time.",
                infraction_count=infraction_count,
                option=name,
                limit=limit // infraction_count,
            )
