"""The charges of a dropped document, each with what its precedents are searched by."""

from collections import defaultdict
from dataclasses import dataclass

from indexer.charges.accusations import Accusation, find_accusations
from precedentes.drafting.holdings import find_page
from precedentes.drafting.provisions import select_defining_provisions
from precedentes_core.domain.documents import Document, Infraction
from precedentes_core.errors import TooLarge
from precedentes_core.legal.norms import format_norm_label, get_key_depth, list_level_keys

MAX_CHARGES = 30
_MAX_STATEMENT_CHARACTERS = 600
_MAX_TITLE_PROVISIONS = 4


@dataclass(frozen=True, slots=True)
class Charge:
    title: str
    provisions: list[str]  # norm ids; empty if the document names none
    statement: str | None  # a quotation from the document
    page: int | None
    segment: Infraction  # the text to search by
    description: str  # the text that concerns only this charge


def list_charges(document: Document) -> list[Charge]:
    """Return the infractions of `document`, or the charges that its accusation states, or else itself."""
    accusations = find_accusations(document.text) if len(document.infractions) < 2 else []
    if (count := len(accusations or document.infractions)) > MAX_CHARGES:
        raise TooLarge(
            "precedent_table_too_many_charges",
            "A precedent table has at most {max_count} charges, and this file has {count}. Send it in parts.",
            max_count=MAX_CHARGES,
            count=count,
        )
    if accusations:
        return [_convert_accusation(document, accusation) for accusation in accusations]
    whole = Infraction(document.title, document.text, document.norms)
    return list(map(_convert_infraction, document.infractions or [whole]))


def _convert_infraction(infraction: Infraction) -> Charge:
    decided_ids = [key for row in infraction.sanctions for key in row.norms]
    norm_ids = decided_ids or [norm.id for norm in infraction.norms if norm.role == "broken"]
    provisions = select_defining_provisions([key for key in dict.fromkeys(norm_ids) if get_key_depth(key)])
    page = next(iter(infraction.pages), None)
    return Charge(
        infraction.title, provisions, None, page, infraction, f"{infraction.title}\n{infraction.text}"
    )


def _convert_accusation(document: Document, accusation: Accusation) -> Charge:
    clauses = [" ".join(document.text[start:end].split()) for start, end in accusation.spans]
    description = "\n".join(dict.fromkeys(clauses))
    index = next((i for i, text in enumerate(clauses) if len(text) <= _MAX_STATEMENT_CHARACTERS), 0)
    return Charge(
        title=_format_provisions(accusation.norm_ids),
        provisions=select_defining_provisions(accusation.norm_ids),
        statement=_shorten_clause(clauses[index]),
        page=find_page(document.page_starts, accusation.spans[index][0]),
        segment=Infraction("", f"{description}\n{document.text}", document.norms),
        description=description,
    )


def _format_provisions(norm_ids: list[str]) -> str:
    """Return the labels of `norm_ids` with each norm named once: "Lei 6.404/1976, art. 153; art. 154"."""
    ids_by_norm: dict[str, list[str]] = defaultdict(list)
    for norm_id in norm_ids[:_MAX_TITLE_PROVISIONS]:
        ids_by_norm[list_level_keys(norm_id)[0]].append(norm_id)
    labels = (
        format_norm_label(norm_id).partition(", ")[2] if index else format_norm_label(norm_id)
        for ids in ids_by_norm.values()
        for index, norm_id in enumerate(ids)
    )
    return "; ".join(labels) + "; …" * (len(norm_ids) > _MAX_TITLE_PROVISIONS)


def _shorten_clause(clause: str) -> str:
    """Return `clause`, or its end if it is long: a clause starts with names, and ends with the conduct."""
    if len(clause) <= _MAX_STATEMENT_CHARACTERS:
        return clause
    return "[...] " + clause[-_MAX_STATEMENT_CHARACTERS:].partition(" ")[2]
