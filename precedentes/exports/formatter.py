"""Localized formatting of a case's metadata."""

import datetime

from precedentes.drafting.references import has_number_label
from precedentes.web.translations import Language, load_translations
from precedentes_core.domain.documents import Outcome, PenaltyKind, StandingSanction
from precedentes_core.legal.norms import format_norm_label
from search.results import CaseView, CaseWithLinks, LinkedRuling

DAYS_PER_MONTH = 30


class CaseFormatter:
    """A formatter of case metadata in one language, callable to translate a key."""

    def __init__(self, language: Language) -> None:
        self.language = language
        self._words = load_translations(language, "common", "rulings", "drafting", "exports")

    def __call__(self, key: str, **values: object) -> str:
        """Translate `key`. The value `n` selects the form of a "singular|plural" entry."""
        forms = self._words[key].split("|")
        return forms[0 if values.get("n") == 1 else -1].format(**values)

    def format_citation(self, case: CaseView) -> str:
        """Return the citation of `case`.

        For example: "Autuação nº 2/14, Processo 1/2014, 12/03/2014, p. 3. Atraso. Penalidade mantida."
        """
        document_name = self._format_document_name(case.type, case.number) or case.document_title
        source = (
            case.court,
            document_name,
            self.format_process(case.process_number),
            case.sei_number and self("cite.sei", number=case.sei_number),
            case.rapporteur and self("case.rapporteur", name=case.rapporteur),
            self.format_date(case.date) if case.date else None,
            self.format_page_range(case) and f"p. {self.format_page_range(case)}",
        )
        sentences = (
            ", ".join(filter(None, source)),
            case.title if case.title != document_name else "",
            self.format_outcome(case) if case.outcome != "pending" else "",
        )
        return " ".join(f"{' '.join(sentence.split()).rstrip('.')}." for sentence in sentences if sentence)

    def format_process(self, number: str | None) -> str | None:
        return self("case.process", number=number) if number and not has_number_label(number) else number

    def format_outcome(self, case: CaseView) -> str:
        penalty = self._format_penalty(
            case.penalty_kind, case.amount, case.currency, is_shared=case.amount_shared
        )
        return self._join_outcome(case.outcome, penalty)

    def format_standing_result(self, row: StandingSanction) -> str:
        if row.outcome == "settlement_accepted" and row.amount_final is not None:
            amount = self.format_amount(row.amount_final, row.currency)
            return self._join_outcome(row.outcome, self("sanctions.agreed", amount=amount))
        penalty = self._format_penalty(
            row.penalty_kind, row.amount_final, row.currency, row.term_months, is_shared=row.amount_shared
        )
        return self._join_outcome(row.outcome, penalty) if row.outcome else penalty

    def format_first_instance_penalty(self, row: StandingSanction) -> str:
        """Return the penalty that an appeal reviewed, or an empty string if `row` was not appealed."""
        if row.instance == 1:
            return ""
        return self._format_penalty(
            row.penalty_kind_first_instance,
            row.amount_first_instance,
            row.currency,
            row.term_months_first_instance,
        )

    def format_history(self, case: CaseWithLinks) -> str:
        """Return the other rulings of the matter of `case`, one on each line."""
        return "\n".join(map(self._format_linked_ruling, case.history))

    def _format_linked_ruling(self, ruling: LinkedRuling) -> str:
        fields = (
            ruling.court,
            self._format_document_name(ruling.type, ruling.number) or ruling.title,
            self.format_process(ruling.process_number),
            self.format_date(ruling.date) if ruling.date else None,
        )
        reference = ", ".join(filter(None, fields))
        outcomes = "; ".join(self(f"outcome.{outcome}") for outcome in ruling.outcomes)
        return f"{reference}: {outcomes}" if outcomes else reference

    def _format_document_name(self, document_type: str | None, number: str | None) -> str | None:
        return (
            self("cite.numbered", type=document_type, number=number)
            if document_type and number
            else document_type
        )

    def _join_outcome(self, outcome: Outcome, penalty: str) -> str:
        label = self(f"outcome.{outcome}")
        return f"{label} ({penalty})" if penalty else label

    def _format_penalty(
        self,
        kind: PenaltyKind | None,
        amount: float | None,
        currency: str | None,
        term_months: float | None = None,
        *,
        is_shared: bool = False,
    ) -> str:
        penalty = self.format_penalty_kind(kind)
        if amount is not None:
            money = self.format_amount(amount, currency)
            penalty = self("case.penalty_of", kind=penalty, amount=money) if penalty else money
            penalty = self("case.shared_fine", penalty=penalty) if is_shared else penalty
        if penalty and term_months:
            return self("sanctions.with_term", penalty=penalty, term=self._format_term(term_months))
        return penalty

    def _format_term(self, months: float) -> str:
        if months % 12 == 0:
            unit, count = "years", months / 12
        else:
            unit, count = ("months", months) if months % 1 == 0 else ("days", months * DAYS_PER_MONTH)
        return self(f"sanctions.{unit}", n=round(count))

    def format_penalty_kind(self, kind: PenaltyKind | None) -> str:
        return "" if kind in (None, "none") else self(f"penalty.{kind}")

    def format_amount(self, amount: float, currency: str | None) -> str:
        number = f"{amount:,.2f}".translate(str.maketrans(",.", self("separators")))
        return f"R$ {number}" if currency == "BRL" else f"{number} {currency or ''}".strip()

    def format_date(self, date: datetime.date) -> str:
        return date.strftime(self("date_format"))

    def format_page_range(self, case: CaseView) -> str:
        return "-".join(map(str, dict.fromkeys((*case.pages[:1], *case.pages[-1:]))))

    def format_list_fields(self, case: CaseView) -> dict[str, str]:
        """Return the multi-valued fields of `case` as joined strings, by translated heading."""
        values = {
            "parties": case.parties,
            "subjects": case.subjects,
            "norms": dict.fromkeys(format_norm_label(norm.id) for norm in case.norms),
            "revoked": [norm.label for norm in case.revoked_norms],
        }
        return {self(f"heading.{name}"): "; ".join(items) for name, items in values.items()}
