"""The charges found in a ruling's report, and the citations of its vote that resolve."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from benchmarks.rulings.corpus import Corpus, Ruling
from benchmarks.rulings.scores import Score
from indexer.charges.accusations import find_accusations
from precedentes.drafting.provisions import select_defining_provisions, share_provision
from precedentes_core.domain.citations import find_cited_rulings, list_own_keys
from precedentes_core.domain.sections import get_section_spans, get_section_text
from precedentes_core.formats.folding import fold_text
from precedentes_core.legal.norms import format_norm_label, get_key_depth

_SETS = ("cvm-precedents", "crsfn-appeals", "cvm-settlements")


def measure_charges(corpus: Corpus) -> Iterator[Score]:
    """Compare the charges in the reports since 2014 with the provisions that their operative parts name.

    The provisions are the parser's, so both sides have errors. A ruling counts if all its rows name some.
    """
    found = Score("cvm-precedents, decided provisions that are among the report's charges")
    confirmed = Score("cvm-precedents, charges of the report that the ruling decides")
    for ruling in _select_since(corpus, "2014"):
        document = ruling.document
        row_ids = [[key for key in row.norms if get_key_depth(key)] for row in document.sanctions]
        spans = get_section_spans(document.sections, "report")
        if not (spans and row_ids and all(row_ids)):
            continue
        starts = (s.start for s in document.sections if s.role == "vote" and s.start > spans[0][0])
        report = document.text[spans[0][0] : next(starts, spans[-1][1])]  # with its footnotes
        decided = sorted({tuple(select_defining_provisions(ids)) for ids in row_ids})
        charged = [select_defining_provisions(charge.norm_ids) for charge in find_accusations(report)]
        for score, items, others in ((found, decided, charged), (confirmed, charged, decided)):
            for item in items:
                is_shared = any(share_provision(item, other) for other in others)
                score.add_comparison(is_shared, ruling.id, _format_first([item]), _format_first(others))
    yield from (found, confirmed)


def measure_draft_citations(corpus: Corpus) -> Iterator[Score]:
    """Resolve the numbers that the votes of 2018 cite against the rulings of all three sets."""
    if not (rulings := _select_since(corpus, "2018")):
        return
    keys = {key for name in _SETS for other in corpus.load_all(name) for key in list_own_keys(other.document)}
    resolved = Score("cvm-precedents, cited numbers that resolve")
    for ruling in rulings:
        vote = get_section_text(ruling.document.text, ruling.document.sections, "vote")
        draft = replace(ruling.document, text=vote, sections=(), norms=())
        for key, citation in {c.key: c for c in find_cited_rulings(draft, fold_text(vote))}.items():
            context = vote[max(citation.start - 50, 0) : citation.end + 40]
            resolved.add_comparison(key in keys, ruling.id, key, context)
    yield resolved


def _select_since(corpus: Corpus, year: str) -> list[Ruling]:
    return [ruling for ruling in corpus.select_rulings("cvm-precedents") if ruling.metadata["date"] >= year]


def _format_first(norm_lists: Iterable[Iterable[str]]) -> list[str]:
    return [format_norm_label(next(iter(norm_ids))) for norm_ids in norm_lists]
