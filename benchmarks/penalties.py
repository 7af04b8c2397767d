"""Benchmark of the outcome estimate on full-length rulings: fines, convictions and agreed amounts.

A query is a ruling's report. Its estimate uses only what was decided before that ruling, in other matters.
The true amounts and results are the parser's own reading of the ruling. Where the product gives no figure,
the baseline's is scored.
"""

import argparse
import datetime
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.stats import bootstrap

from benchmarks.outcomes import AMOUNT_IN_WORDS_PATTERN, compute_interval_scores
from benchmarks.rulings.corpus import Corpus
from benchmarks.stack import SHARED, run_command, start_stack
from precedentes.services.outcomes import build_unindexed_case
from precedentes_core.domain.cases import Case
from precedentes_core.domain.ids import compute_source_key
from precedentes_core.domain.scope import Scope
from precedentes_core.fitted import Floats
from precedentes_core.stores import cases
from precedentes_core.stores.matters import build_own_matter_clause
from search.analytics.outcomes.as_of import restore_own_result
from search.analytics.outcomes.estimate import estimate_outcome
from search.analytics.outcomes.matter_records import iter_case_records
from search.analytics.outcomes.party_results import PartyResult, list_party_results
from search.analytics.outcomes.prices import load_price_index
from search.analytics.outcomes.request import OutcomeOptions
from search.analytics.outcomes.results import Amounts, Outlook
from search.context import SearchContext, load_search_context
from search.query import build_text_query

SET_NAMES = ("cvm-precedents", "crsfn-appeals", "cvm-settlements")
MIN_REPORT_CHARACTERS = 300
RECENT_PERIOD = datetime.timedelta(days=3 * 365)
_SENTENCE_END = re.compile(r"\n|(?<=\w{4}[.;]) ")
# The report of a settlement states the offer and the committee's advice, so these sentences are removed.
_NEGOTIATION = re.compile(
    r"R\$|comit[êe]|aceit|rejei|negocia\w+ com|convenien|oportun|pag(?:ar|amento)", re.I
)


@dataclass(frozen=True, slots=True)
class Decision:
    """One document, with the results that it decided itself."""

    document_id: str
    date: datetime.date
    results: list[PartyResult]


@dataclass(frozen=True, slots=True)
class Task:
    """What is predicted for one set, and where the estimate has it."""

    set_name: str
    amount_name: str
    has_amount: Callable[[PartyResult], bool]
    list_amounts: Callable[[Outlook], Sequence[Amounts | None]]

    def list_log_amounts(self, decisions: Sequence[Decision]) -> Floats:
        results = (result for decision in decisions for result in decision.results)
        return np.log10([r.amount or 1 for r in results if self.has_amount(r) and r.currency_code == "BRL"])


def list_convictions(decisions: Sequence[Decision]) -> Floats:
    """Return 1 for each conviction and 0 for each release."""
    return np.array([r.penalized for d in decisions for r in d.results if r.penalized is not None], float)


TASKS = {
    "fines": Task(
        "cvm-precedents",
        "fine",
        lambda result: result.is_fine,
        lambda estimate: [amounts for amounts in estimate.amounts if not amounts.restitution],
    ),
    "settlements": Task(
        "cvm-settlements",
        "agreed amount",
        lambda result: result.outcome == "settlement_accepted" and bool(result.amount),
        lambda estimate: [estimate.settlement.agreed] if estimate.settlement else [],
    ),
}


def load_decisions(context: SearchContext, corpus: Corpus, set_name: str) -> list[Decision]:
    """Return the indexed documents of `set_name`, dated by the set's listing or else by the parser."""
    listed_dates = {ruling.id: ruling.metadata.get("date") for ruling in corpus.load_all(set_name)}
    cases_by_document: dict[str, list[Case]] = defaultdict(list)
    for case in iter_case_records(context.generation, {"terms": {"document_id": list(listed_dates)}}):
        cases_by_document[case.document_id].append(case)
    decisions = []
    for document_id, members in sorted(cases_by_document.items()):
        listed_date = listed_dates[document_id]
        # The earlier date keeps the ruling's own session out of its precedents.
        dates = [*filter(None, [members[0].date, listed_date and datetime.date.fromisoformat(listed_date)])]
        results = [result for case in members for result in list_party_results(restore_own_result(case))]
        if dates and results:
            decisions.append(Decision(document_id, min(dates), results))
    return decisions


def extract_report(members: Sequence[Case]) -> str:
    """Return the report and defence sections of one ruling that precede its first vote, in order."""
    spans = {
        (max(section.start, fragment.start) - fragment.shift, section.role, case.text[start:end])
        for case in members
        for section in case.sections
        for fragment in case.fragments
        if (start := max(section.start, fragment.start)) < (end := min(section.end, fragment.end))
    }
    first_vote = min((offset for offset, role, _ in spans if role in ("vote", "dissent")), default=np.inf)
    return "\n".join(
        t for offset, role, t in sorted(spans) if role in ("report", "defence") and offset < first_vote
    )


def mask_negotiation(report: str) -> str:
    sentences = _SENTENCE_END.split(report)
    return " ".join(s for s in sentences if not (_NEGOTIATION.search(s) or AMOUNT_IN_WORDS_PATTERN.search(s)))


def estimate_from_report(context: SearchContext, decision: Decision, task: Task) -> Outlook | None:
    """Return the estimate for `decision` on the day before it, or None if it has no report."""
    members = cases.fetch_document_cases(
        context.scope, context.generation, compute_source_key(decision.document_id)
    )
    report = extract_report(members)
    report = mask_negotiation(report) if task is TASKS["settlements"] else report
    if len(report) < MIN_REPORT_CHARACTERS:
        return None
    query = replace(
        build_text_query(context.generation, report), excluded=(build_own_matter_clause(members[0]),)
    )
    options = OutcomeOptions(as_of=decision.date - datetime.timedelta(1))
    return estimate_outcome(context, build_unindexed_case(query, ""), options)


def iter_scores(
    task: Task, decision: Decision, estimate: Outlook, earlier: Sequence[Decision]
) -> Iterator[tuple[str, Floats]]:
    """Yield each measure's values, with one for each party and charge of `decision`."""
    baselines = {"all": earlier, "recent": [d for d in earlier if d.date >= decision.date - RECENT_PERIOD]}
    if len(truth := task.list_log_amounts([decision])):
        ranges = {name: np.percentile(task.list_log_amounts(d), [10, 90]) for name, d in baselines.items()}
        given = next(
            (a.range_if_paid for a in task.list_amounts(estimate) if a and a.currency == "BRL"), None
        )
        low, high = ranges["product"] = np.log10([given.low, given.high]) if given else ranges["all"]
        yield "covered", ((low <= truth) & (truth <= high)).astype(float)
        yield "declined", np.full(len(truth), float(given is None))
        yield from (
            (f"interval {n}", compute_interval_scores(truth, *bounds)) for n, bounds in ranges.items()
        )
    if task is TASKS["fines"] and len(events := list_convictions([decision])):
        rates = {name: float(list_convictions(decisions).mean()) for name, decisions in baselines.items()}
        rates["product"] = estimate.penalty.probability if estimate.penalty else rates["all"]
        yield from ((f"brier {name}", np.square(rate - events)) for name, rate in rates.items())


def format_ratio(numerators: Floats, denominators: Floats) -> str:
    """Return the ratio of the two sums, with a 95% bootstrap interval that resamples rulings."""

    def compute_ratio(first: Floats, second: Floats, axis: int = -1) -> Floats:
        return np.asarray(first.sum(axis) / second.sum(axis))

    pair = numerators, denominators
    low, high = bootstrap(pair, compute_ratio, paired=True, method="percentile", rng=0).confidence_interval
    return f"{compute_ratio(*pair):.3f} ({low:.3f} to {high:.3f})"


def print_scores(task: Task, scores: dict[str, list[Floats]]) -> None:
    for name, key in ((task.amount_name, "covered"), ("conviction", "brier all")):
        if scores[key]:
            print(f"- {name}: {sum(map(len, scores[key]))} results in {len(scores[key])} rulings")
    print(f"- Rulings with no range: {sum(values.any() for values in scores['declined'])}")
    print("\n| Measure | Each result counts once | Each ruling counts once |\n| --- | --- | --- |")
    measures = [
        (f"80% range of the {task.amount_name}: coverage", "covered", None),
        ("Interval score, over that of all earlier amounts", "interval product", "interval all"),
        ("The same, over that of the last three years", "interval product", "interval recent"),
        ("Brier score of conviction", "brier product", None),
        ("That of the base rate", "brier all", None),
        ("Their ratio", "brier product", "brier all"),
        ("The ratio to the rate of the last three years", "brier product", "brier recent"),
    ]
    for label, key, baseline_key in (measure for measure in measures if scores[measure[1]]):
        pair = scores[key], scores[baseline_key] if baseline_key else list(map(np.ones_like, scores[key]))
        cells = [
            format_ratio(*(np.array(list(map(reduce, v))) for v in pair)) for reduce in (np.sum, np.mean)
        ]
        print(f"| {label} | {' | '.join(cells)} |", flush=True)


def measure_task(collection: str, corpus: Corpus, task: Task, years: range) -> None:
    context = load_search_context(Scope(collection, unrestricted=True))
    if load_price_index(collection).series:
        raise SystemExit(f"Collection {collection} has a price index, and the true amounts are nominal.")
    decisions = load_decisions(context, corpus, task.set_name)
    scores: dict[str, list[Floats]] = defaultdict(list)
    skipped_count = 0
    for decision in (decision for decision in decisions if decision.date.year in years):
        if (estimate := estimate_from_report(context, decision, task)) is None:
            skipped_count += 1
            continue
        for key, values in iter_scores(
            task, decision, estimate, [d for d in decisions if d.date < decision.date]
        ):
            scores[key].append(values)
    print(
        f"\n{task.set_name}, {years[0]} to {years[-1]}; {skipped_count} rulings with no report were skipped\n"
    )
    print_scores(task, scores)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, default=SHARED)
    parser.add_argument("--collection", help=f"A fitted collection that has {', '.join(SET_NAMES)}.")
    parser.add_argument("--years", type=int, nargs=2, default=(2016, 2018), metavar=("FIRST", "LAST"))
    parser.add_argument("--tasks", nargs="+", default=list(TASKS), choices=TASKS)
    arguments = parser.parse_args()
    corpus, years = Corpus(arguments.shared, "test"), range(arguments.years[0], arguments.years[1] + 1)
    with ExitStack() as exit_stack:
        if not (collection := arguments.collection):
            collection, stack = "rulings", exit_stack.enter_context(start_stack())
            stack.ingest_texts(
                collection, {r.id: r.text for name in SET_NAMES for r in corpus.load_all(name)}
            )
            run_command("refit", "--collection", collection)
        for name in arguments.tasks:
            measure_task(collection, corpus, TASKS[name], years)


if __name__ == "__main__":
    main()
