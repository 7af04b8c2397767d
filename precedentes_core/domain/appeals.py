"""What appeals changed in a case's result."""

from collections.abc import Iterable

from precedentes_core.domain.documents import Outcome, Sanction

# The most consequential first. `time_barred` is a change only on appeal.
APPEAL_CHANGES: tuple[Outcome, ...] = (
    "overturned", "time_barred", "remanded", "reduced", "increased", "imposed_on_appeal",
)  # fmt: skip


def list_appeal_changes(outcome: Outcome, standing_rows: Iterable[Sanction]) -> list[Outcome]:
    """Return the distinct changes that appeals made to a case with `outcome` and `standing_rows`."""
    outcomes = {row.outcome for row in standing_rows if row.instance > 1}
    if outcome != "time_barred":  # which a first instance also decides
        outcomes.add(outcome)
    return [change for change in APPEAL_CHANGES if change in outcomes]
