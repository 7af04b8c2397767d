"""The factors that the rulings of some matters state, with one quotation from each matter."""

import datetime
from collections import defaultdict
from collections.abc import Sequence
from itertools import batched

from precedentes_core.domain.cases import Case
from precedentes_core.domain.passages import get_page_number, get_section_role
from precedentes_core.stores import cases
from search.analytics.sentencing.factors import UNNAMED_FACTOR, Direction, FactorMention, find_factors
from search.analytics.sentencing.models import FactorQuotation, RulingReference, StatedFactor
from search.context import SearchContext

FETCH_BATCH_SIZE = 50
QUOTATION_MARGIN = 260  # characters on each side of the factor


def collect_stated_factors(context: SearchContext, records: Sequence[Case]) -> list[StatedFactor]:
    """Fetch the text of `records` and return its factors. Each matter is quoted from its first mention."""
    quotations: dict[tuple[Direction, str], dict[str, FactorQuotation]] = defaultdict(dict)
    ids = [record.id for record in records if any(s.role in ("vote", "operative") for s in record.sections)]
    for batch in batched(ids, FETCH_BATCH_SIZE, strict=False):
        for case in cases.fetch_cases(context.scope, context.generation, batch).values():
            for mention in find_factors(case):
                by_matter = quotations[mention.direction, mention.factor]
                if case.family not in by_matter:
                    by_matter[case.family] = _build_quotation(case, mention)
    factors = [
        StatedFactor(
            direction=direction,
            factor=factor,
            quotations=sorted(
                by_matter.values(), key=lambda q: q.case.date or datetime.date.min, reverse=True
            ),
        )
        for (direction, factor), by_matter in quotations.items()
    ]
    return sorted(
        factors, key=lambda f: (f.factor == UNNAMED_FACTOR, -len(f.quotations), f.direction, f.factor)
    )


def _build_quotation(case: Case, mention: FactorMention) -> FactorQuotation:
    start, end = mention.sentence_start, mention.sentence_end
    if mention.start - start > QUOTATION_MARGIN:
        start = max(case.text.find(" ", mention.start - QUOTATION_MARGIN, mention.start) + 1, start)
    if end - mention.end > QUOTATION_MARGIN:
        end = max(case.text.rfind(" ", mention.end, mention.end + QUOTATION_MARGIN), mention.end)
    return FactorQuotation(
        case=RulingReference.model_validate(case, from_attributes=True),
        text=case.text[start:end],
        start=start,
        end=end,
        highlight=(mention.start - start, mention.end - start),
        section=get_section_role(case, mention.start),
        page=get_page_number(case, mention.start),
    )
