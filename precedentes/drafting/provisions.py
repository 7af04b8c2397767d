"""Comparison of the provisions of a charge with those that a ruling applied."""

from collections.abc import Iterable, Sequence

from precedentes_core.domain.cases import Case
from precedentes_core.domain.documents import StandingSanction
from precedentes_core.domain.passages import get_section_role
from precedentes_core.legal.norms import get_key_depth, list_level_keys
from search.analytics.outcomes.party_results import list_standing_rows

_COMPARED_LEVELS = 3  # the norm, its article, and the article's paragraph or item
_MIN_CITATION_SHARE = 0.2  # a provision with a smaller share of a text's citations is mentioned in passing


def select_defining_provisions(norm_ids: Sequence[str]) -> list[str]:
    """Return `norm_ids` without the general clauses of a norm that has no articles.

    In Instrução CVM 8/1979, item I forbids every conduct, and only item II, "b" tells which one is charged.
    """
    specific = {list_level_keys(key)[0] for key in norm_ids if "!art" not in key and get_key_depth(key) > 1}
    return [key for key in norm_ids if get_key_depth(key) > 1 or list_level_keys(key)[0] not in specific]


def share_provision(first_ids: Iterable[str], second_ids: Sequence[str]) -> bool:
    """Return whether two of the ids name one article, and do not name different parts of it."""
    return any(
        min(get_key_depth(first), get_key_depth(second)) > 0
        and all(
            one == other or one.endswith("_cpt") or other.endswith("_cpt")
            for one, other in zip(
                list_level_keys(first)[:_COMPARED_LEVELS], list_level_keys(second), strict=False
            )
        )
        for first in first_ids
        for second in second_ids
    )


def select_charge_rows(case: Case, provisions: Sequence[str]) -> list[StandingSanction]:
    """Return the standing rows of `case` that decide a charge under one of `provisions`.

    A row that names no provision, as most acquittals do, is under those of its case, unless its party has
    another row under them.
    """
    rows = list_standing_rows(case)
    if not provisions:
        return rows
    named = [row for row in rows if share_provision(select_defining_provisions(row.norms), provisions)]
    if all(row.norms for row in rows) or not (named or _is_case_under(case, rows, provisions)):
        return named
    parties = {row.party for row in named}
    return [row for row in rows if row in named or not (row.norms or row.party in parties)]


def _is_case_under(case: Case, rows: Sequence[StandingSanction], provisions: Sequence[str]) -> bool:
    """Return whether the text of `case` is about `provisions`, if none of its `rows` names a provision."""
    if any(row.norms for row in rows):
        return False
    charged = [n for n in case.citations if get_key_depth(n.id) and (n.role == "broken" or not case.sections)]
    decided = [norm for norm in charged if get_section_role(case, norm.start) in ("headnote", "operative")]
    norm_ids = select_defining_provisions([norm.id for norm in decided or charged])
    match_count = sum(share_provision([norm_id], provisions) for norm_id in norm_ids)
    return match_count > (0 if decided else _MIN_CITATION_SHARE * len(norm_ids))
