"""Terminal output for outcome estimates and association rules."""

from collections.abc import Iterable, Iterator

from rich.table import Column, Table

from precedentes.cli.output import err, out
from precedentes.cli.search_output import Json, sanitize_text
from precedentes.cli.sentencing_output import format_party_result, format_valuation
from search.analytics.association_rules.curation import Rules
from search.analytics.association_rules.rule import Rule
from search.analytics.outcomes.party_results import PartyResult

_PAYMENT_LABELS = {"unknown": "amount unknown", "not_applicable": "no amount applies"}


def list_case_ids(answer: Json) -> list[str]:
    """Return the id of every case that `answer` discloses."""
    ids = []
    for estimate in answer.get("infractions", [answer]):
        model_cases = (estimate["probability_model"] or {}).get("cases", ())
        offers = (estimate["settlement"] or {}).get("precedents", ())
        ids += [case["id"] for case in (*estimate["precedents"], *offers, *model_cases)]
    return list(dict.fromkeys(ids))


def print_outcome_estimates(answer: Json) -> None:
    for number, estimate in enumerate(answer.get("infractions", [answer]), 1):
        if "infractions" in answer:
            out.print(sanitize_text(f"Infraction {number}: {estimate['title']}", "bold reverse"))
        _print_outcome_estimate(estimate)


def print_rules(rule_list: Rules, top: int) -> None:
    if rule_list.mined_at is None:
        out.print("No rules have been mined yet. Run `precedentes rules --mine`.")
        return
    out.print(f"{len(rule_list.rules):,} rules from {rule_list.cases:,} public cases.")
    kept = [rule for rule in rule_list.rules if rule.decision == "kept"]
    for rule in kept + [rule for rule in rule_list.rules if rule.decision == "undecided"][:top]:
        statistics = f"support {rule.support:.1%} · confidence {rule.confidence:.0%} · lift {rule.lift:.1f}"
        out.print(sanitize_text(_format_rule(rule), "bold"))
        out.print(f"   {statistics} · {rule.decision} · id {rule.id}", style="dim", soft_wrap=True)


def _print_outcome_estimate(estimate: Json) -> None:
    for warning in estimate["warnings"]:
        err.print(sanitize_text(warning, "yellow"))
    for rule in (estimate["category"] or {}).get("rules", ()):
        out.print(sanitize_text(f"Kept rule: {_format_rule(Rule.model_validate(rule))}", "dim"))
    for key, name in (("penalty", "Chance of a penalty"), ("ban", "Chance of a ban or suspension")):
        if estimate[key] and (key == "penalty" or estimate[key]["matching_count"]):
            out.print(f"{name}: {_format_chance(estimate[key])}", style="bold")
    if estimate["enough"]:
        columns = (Column(name, justify="right") for name in ("Results", "Weighted share", "Probability"))
        table = Table("Outcome", *columns, box=None, pad_edge=False)
        for row in estimate["outcomes"]:
            table.add_row(
                row["outcome"], str(row["result_count"]), f"{row['share']:.0%}", f"{row['probability']:.0%}"
            )
        out.print(table, "")
    if estimate["best"]:
        out.print(f"For the {estimate['side']}: at best {estimate['best']}, at worst {estimate['worst']}.\n")
    for amounts in estimate["amounts"]:
        _print_rows(_format_amounts_heading(amounts), _format_amount_rows(amounts))
        _print_amount_weights(amounts, estimate["precedents"])
    _print_precedents(estimate["precedents"])
    if estimate["probability_model"]:
        _print_probability_model(estimate["probability_model"])
    if settlement := estimate["settlement"]:
        out.print()
        for warning in settlement["warnings"]:
            err.print(sanitize_text(warning, "yellow"))
        heading = f"Settlement, from {len(settlement['precedents'])} decisions on offers"
        _print_rows(heading, _format_settlement_rows(settlement, estimate["amounts"]))
        _print_precedents(settlement["precedents"])


def _print_rows(heading: str, rows: Iterable[tuple[str, str]]) -> None:
    out.print(sanitize_text(heading, "bold"))
    out.print(*(f"  {name:<34}{value}" for name, value in rows), "", sep="\n")


def _print_precedents(precedents: list[Json]) -> None:
    for number, case in enumerate(precedents, 1):
        out.print(sanitize_text(f"{number:>3}. {case['similarity']:.3f}  {case['title']}"))
        for result in map(PartyResult.model_validate, case["results"]):
            out.print(sanitize_text(f"     {format_party_result(result)} · {_describe_amount_used(result)}"))
        source = f"{case['document_id']} · recency {case['recency']:.3f} · id {case['id']}"
        out.print(sanitize_text(f"     {source}", "dim"))


def _format_chance(chance: Json) -> str:
    return (
        f"{chance['probability']:.0%} ({chance['interval']['low']:.0%} to {chance['interval']['high']:.0%}); "
        f"{chance['matching_count']} of {chance['result_count']} results"
    )


def _format_interval(interval: Json | None) -> str:
    return f"{interval['low']:,.2f} to {interval['high']:,.2f}" if interval else "none within the limits"


def _format_settlement_rows(settlement: Json, judgment_amounts: list[Json]) -> Iterator[tuple[str, str]]:
    agreed, rejected = settlement["agreed"], settlement["rejected"]
    if unit := agreed or rejected:
        yield "Amounts", f"{unit['currency']}, {format_valuation(unit['valued_at'])}"
    if agreed:
        yield "Zone of agreement", _format_interval(settlement["zone"])
        yield "Agreed: median", f"{agreed['median_if_paid']['amount']:,.2f}"
        yield "Agreed: 80% range", _format_interval(agreed["range"])
    if rejected:
        yield "Rejected offers: median", f"{rejected['median']:,.2f}"
        yield "Rejected offers: 80% range", _format_interval(rejected["range"])
    for amounts in judgment_amounts:
        if unit and amounts["currency"] == unit["currency"] and not amounts["restitution"]:
            yield "Expected fine at judgment", f"{amounts['expected']:,.2f}"


def _print_amount_weights(amounts: Json, precedents: list[Json]) -> None:
    numbers = {case["id"]: number for number, case in enumerate(precedents, 1)}
    zero_share, cumulative = amounts["nothing_to_pay"], 0.0
    headings = ["Precedent", "Amount used", "Weight", "Cumulative", *(["With zeros"] if zero_share else [])]
    table = Table(*(Column(name, justify="right") for name in headings), box=None)
    for point in sorted((p for p in amounts["points"] if p["amount"]), key=lambda p: p["amount"]):
        cumulative += point["weight"]
        shares = (point["weight"], cumulative, zero_share + (1 - zero_share) * cumulative)
        cells = [str(numbers[point["id"]]), f"{point['amount']:,.2f}", *(f"{share:.1%}" for share in shares)]
        table.add_row(*cells[: len(headings)])
    note = (
        f"Weight is proportional to (similarity × recency)^{amounts['weight_exponent']}, divided among a "
        "precedent's amounts. "
        "The median is at a cumulative 50%, and a range runs from 10% to 90%."
    )
    out.print(table, sanitize_text(note, "dim"), "", sep="\n")


def _describe_amount_used(result: PartyResult) -> str:
    if result.amount_used is None:
        return _PAYMENT_LABELS[result.payment]
    return f"amount used {result.amount_used:,.2f}"


def _print_probability_model(model: Json) -> None:
    out.print(
        f"\nProbability is proportional to max({model['floor']:g}, total weight)^{model['exponent']:g}. "
        "Regression weights of the nearest decided cases (--json names them):"
    )
    for outcome in dict.fromkeys(case["outcome"] for case in model["cases"]):
        weights = [case["weight"] for case in model["cases"] if case["outcome"] == outcome]
        terms = " ".join(f"{weight:+.3f}" for weight in weights)
        out.print(sanitize_text(f"  {outcome}: {sum(weights):.3f} = {terms}", "dim"))


def _format_amounts_heading(amounts: Json) -> str:
    kind, count = "Restitution" if amounts["restitution"] else "Amounts", len(amounts["points"])
    return f"{kind} in {amounts['currency']}, {format_valuation(amounts['valued_at'])}, from {count} results"


def _format_amount_rows(amounts: Json) -> Iterator[tuple[str, str]]:
    condition = ", if something is paid" if amounts["nothing_to_pay"] else ""
    if condition:
        yield "Nothing to pay", f"{amounts['nothing_to_pay']:.0%}"
    yield f"Median{condition}", f"{amounts['median_if_paid']['amount']:,.2f}"
    yield f"80% range{condition}", _format_interval(amounts["range_if_paid"])
    yield "Expected amount", f"{amounts['expected']:,.2f}"
    for key, name in (("batna", "Best"), ("watna", "Worst")):
        yield f"{name} ({key.upper()})", f"{amounts[key]['amount']:,.2f}"
    for key, name in (("accepts_at_least", "Accepts at least"), ("pays_at_most", "Pays at most")):
        if amounts["limits"][key] is not None:
            yield name, f"{amounts['limits'][key]:,.2f}"
    yield "Zone of possible agreement", _format_interval(amounts["zopa"])


def _format_rule(rule: Rule) -> str:
    return f"{' + '.join(item.label for item in rule.when)} → {rule.then.label}"
