"""Construction of a `Document` from the text that a reader extracted."""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import replace

from indexer.charges import decides_charges, split_charges
from indexer.claims import read_dispute
from indexer.parser.submitted import apply_submitted_record
from indexer.ruling_record import add_ruling_record
from indexer.sanctions import find_sanctions, has_headnote_conflict, has_undecided_party
from indexer.structure.body import Body, Extract, Span
from indexer.structure.document_types import SeiLabel, get_document_kind
from indexer.structure.markers import MARKER, get_marker_value, parse_marker
from indexer.structure.metadata import ExtractedMetadata, extract_metadata
from indexer.structure.splitter import Segment
from indexer.structure.titles import RECTIFICATION
from precedentes_core.domain.citations import find_cited_rulings
from precedentes_core.domain.documents import Document, Infraction, Sanction, Section
from precedentes_core.domain.metadata import Metadata
from precedentes_core.formats.normalization import normalize_text
from precedentes_core.legal.cited_norm import CitedNorm
from precedentes_core.legal.norms import find_norms


def extract_document_metadata(
    extract: Extract,
    sections: tuple[Section, ...],
    metadata: Metadata,
    file_label: SeiLabel,
    *,
    is_record: bool = False,
) -> ExtractedMetadata:
    """Return the metadata of `extract`, completed with its record if `sections` show that it is a ruling."""
    extracted_metadata = extract_metadata(extract, metadata, file_label, is_record=is_record)
    return add_ruling_record(extracted_metadata, extract, sections, metadata)


def build_document(
    extract: Extract,
    sections: tuple[Section, ...],
    extracted_metadata: ExtractedMetadata,
    segments: list[Segment],
    metadata: Metadata,
) -> Document:
    """Build the document of `extract`, with its norms, sanctions, infractions and cited rulings."""
    body, title = extract.body, normalize_text(extracted_metadata.title)
    norms = tuple(sorted(find_norms(body.text), key=lambda norm: norm.start))
    parties = tuple(replace(p, name=normalize_text(p.name)) for p in extracted_metadata.party_roles)
    sanctions = find_sanctions(body.text, sections, parties)
    if len(segments) > 1 and sections and decides_charges(sanctions, extracted_metadata.court):
        segments = [Segment("", ((0, len(body.text)),))]  # its lists are not what it decides
    document = Document(
        title=title,
        text=body.text,
        part=extract.part,
        process_number=extracted_metadata.process_number,
        sei_number=extracted_metadata.sei_number,
        number=extracted_metadata.number,
        type=extracted_metadata.type,
        date=extracted_metadata.date,
        parties=tuple(dict.fromkeys(party.name for party in parties)),
        pages=body.get_page_numbers([(0, len(body.text))]),
        page_starts=body.list_page_starts(),
        series=extracted_metadata.build_series_key()
        if _is_complete_notice(body, extracted_metadata, segments)
        else None,
        edition=extracted_metadata.build_edition_key(),
        norms=norms,
        sanctions=sanctions,
        infractions=tuple(_build_infraction(segment, body, norms, title) for segment in segments),
        sections=sections,
        court=extracted_metadata.court,
        chamber=extracted_metadata.chamber,
        rapporteur=extracted_metadata.rapporteur,
        headnote=extracted_metadata.headnote,
        unanimous=extracted_metadata.unanimous,
        party_roles=parties,
        related_process_numbers=extracted_metadata.related_process_numbers,
        origin_court=extracted_metadata.origin_court,
        needs_review=has_headnote_conflict(body.text, sections, sanctions)
        or has_undecided_party(parties, sanctions),
    )
    document = apply_submitted_record(
        _add_charges(_add_labour_claims(document, body, metadata), body), metadata
    )
    return replace(document, cited_rulings=find_cited_rulings(document, body.folded))


def _add_labour_claims(document: Document, body: Body, metadata: Metadata) -> Document:
    """Return `document` with one infraction for each claim, if it is a labour ruling or petition."""
    dispute = read_dispute(body, document.sections, document.party_roles)
    if dispute is None:
        return document
    infractions = (
        replace(
            _build_decided_infraction(document, body, claim.title, claim.spans, filter(None, [claim.result])),
            subjects=claim.subjects,
        )
        for claim in dispute.claims
    )
    title = metadata.title or dispute.extend_title(document.title)
    return replace(
        document, title=normalize_text(title), sanctions=dispute.results, infractions=tuple(infractions)
    )


def _add_charges(document: Document, body: Body) -> Document:
    """Return `document` with one infraction for each charge, if it decides several and is still whole."""
    charges = split_charges(document, body.folded) if len(document.infractions) < 2 else []
    infractions = tuple(
        _build_decided_infraction(document, body, charge.title, charge.spans, charge.rows)
        for charge in charges
    )
    return replace(document, infractions=infractions or document.infractions)


def _build_decided_infraction(
    document: Document, body: Body, title: str, spans: tuple[Span, ...], rows: Iterable[Sanction]
) -> Infraction:
    """Build the infraction of one claim or charge of `document`, with its `spans` and its `rows`."""
    infraction = _build_infraction(Segment(title, spans), body, document.norms, document.title)
    return replace(infraction, spans=spans, sanctions=tuple(rows))


def _is_complete_notice(body: Body, extracted_metadata: ExtractedMetadata, segments: list[Segment]) -> bool:
    """Return whether the document is a notice that lists all its infractions.

    A rectification that does not list them again from the first must not hide the original notice.
    """
    if (
        not segments
        or extracted_metadata.heading is None
        or get_document_kind(extracted_metadata.heading.type) != "notice"
    ):
        return False
    if extracted_metadata.heading.stage < RECTIFICATION:
        return True
    first = MARKER.match(body.folded, segments[0].spans[0][0])
    return bool(segments[0].title) and (first is None or parse_marker(get_marker_value(first)).number == 1)


def _build_infraction(segment: Segment, body: Body, norms: tuple[CitedNorm, ...], title: str) -> Infraction:
    """Build the infraction for `segment`, with the `norms` that fall within its spans.

    `norms` are extracted from the whole document, so that "do mesmo diploma" may refer to text outside the
    segment.
    """
    text = ""
    segment_norms: list[CitedNorm] = []
    for start, end in segment.spans:
        passage = body.text[start:end]
        start, passage = start + len(passage) - len(passage.lstrip()), passage.strip()
        text += "\n" if text else ""
        shift, end = len(text) - start, start + len(passage)
        first, last = (bisect_left(norms, offset, key=lambda norm: norm.start) for offset in (start, end))
        segment_norms += [
            replace(n, start=n.start + shift, end=min(n.end, end) + shift) for n in norms[first:last]
        ]
        text += passage
    return Infraction(
        segment.title or title, text, tuple(segment_norms), body.get_page_numbers(segment.spans)
    )
