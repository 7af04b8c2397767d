"""A document's citations of rulings, and the keys under which it can itself be cited."""

import re

from precedentes_core.domain.documents import Document, RulingCitation
from precedentes_core.formats.folding import fold_text
from precedentes_core.legal.cited_norm import CitedNorm
from precedentes_core.legal.footnote_marks import CleanText
from precedentes_core.legal.rule_files import load_rules
from precedentes_core.legal.rulings import (
    build_ruling_key,
    build_series_key,
    find_ruling_mentions,
    list_process_aliases,
)

_MAX_CAPTION_LENGTH = 1500
_STF_THEME = re.compile(r"[^.;]{0,50}?repercussao geral")


def list_own_keys(document: Document) -> tuple[str, ...]:
    """Return the keys under which `document` can be cited, as `RulingCitation.key` spells them.

    They are those of its process, of its own number, and of the appeal or case that its caption names. The
    number of its first instance is not one of them, since that cites the earlier ruling.
    """
    keys: list[str | None] = []
    if document.process_number:
        keys += list_process_aliases(document.process_number, document.court)
    if document.origin_court in (None, document.court):
        keys += _list_related_keys(document)
    if document.number and fold_text(document.type or "").startswith("acordao"):
        keys.append(build_ruling_key(document.number, document.court, document.chamber))
    if document.sections and document.sections[0].role == "heading":
        caption = document.text[: min(document.sections[0].end, _MAX_CAPTION_LENGTH)]
        mentions = find_ruling_mentions(caption, fold_text(caption), document.court)
        keys += [
            mention.key for mention in mentions if not mention.key.startswith(("processo:", "acordao:"))
        ][:1]
    return tuple(dict.fromkeys(filter(None, keys)))


def find_cited_rulings(document: Document, folded: str) -> tuple[RulingCitation, ...]:
    """Return the citations in `document`, in text order, except those of its own numbers and its matter's.

    `folded` is `fold_text(document.text)`.
    """
    own_keys = {*list_own_keys(document), *_list_related_keys(document)}
    clean = CleanText(document.text)
    citations = [
        RulingCitation(key, *clean.locate_span(start, end))
        for key, start, end in find_ruling_mentions(clean.text, fold_text(clean.text), document.court)
    ]
    kinds = load_rules("citations")["norm_kinds"]
    citations += [_convert_norm(norm, folded) for norm in document.norms if norm.kind in kinds]
    unique_citations = dict.fromkeys(citation for citation in citations if citation.key not in own_keys)
    return tuple(sorted(unique_citations, key=lambda citation: citation.start))


def _list_related_keys(document: Document) -> list[str]:
    court = document.origin_court or document.court
    return [key for number in document.related_process_numbers for key in list_process_aliases(number, court)]


def _convert_norm(norm: CitedNorm, folded: str) -> RulingCitation:
    """Return the citation of the theme or constitutional action `norm`. Only themes have several issuers."""
    court = norm.issuer or ("STF" if _STF_THEME.match(folded, norm.start) else None)
    key = build_series_key(norm.kind, norm.number or "", court if norm.kind == "Tema" else None)
    return RulingCitation(key, norm.start, norm.end)
