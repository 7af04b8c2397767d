// One party's standing result on one charge, as the outcome, sentencing and divergence views show it.

import { renderOutcomeBadge } from "./cases.js";
import { h } from "./dom.js";
import { formatPenaltyWithTerm } from "./sanctions.js";
import { formatDate, formatMoney, formatNumber, t } from "./translations.js";

const formatOnePenalty = (penalty) =>
  formatPenaltyWithTerm({ ...penalty, currency: penalty.currency ?? "BRL" }, penalty.term_months);

function formatPenalties(result) {
  const formatAmount = (key, amount) =>
    amount ? t(key, { amount: formatMoney(amount, result.currency ?? "BRL") }) : null;
  if (result.outcome === "settlement_rejected")
    return formatAmount("sanctions.offered", result.amount_offered);
  if (result.outcome === "settlement_accepted") return formatAmount("sanctions.agreed", result.amount);
  return [result, ...result.additional_penalties].map(formatOnePenalty).filter(Boolean).join(" + ");
}

function renderAdjustedAmount({ adjustment, amount_used, currency }) {
  const values = { factor: formatNumber(adjustment.factor, 6), date: formatDate(adjustment.since) };
  return h(
    "p.muted",
    t("party_result.adjusted"),
    " ",
    h("strong.amount-used", formatMoney(amount_used, currency ?? "BRL")),
    ` (${t("party_result.factor", values)})`,
  );
}

/** Renders the outcome and the penalties of `result`, without its party. */
export function renderPartyResult(result) {
  const before = result.before_appeal && formatOnePenalty(result.before_appeal);
  const isChanged = before && before !== formatOnePenalty({ ...result, amount_shared: false });
  return h(
    "div.party-result.small",
    h(
      "p.row",
      renderOutcomeBadge(result.outcome),
      formatPenalties(result),
      result.payment === "unknown" && h("span.muted", t("party_result.unknown")),
      result.needs_review &&
        h("span.badge.warning", { title: t("party_result.review_reason") }, t("rulings.needs_review")),
    ),
    isChanged && h("p.muted", t("party_result.before_appeal", { penalty: before })),
    result.adjustment && renderAdjustedAmount(result),
  );
}

export const formatValuation = (valuedAt) =>
  valuedAt ? t("party_result.valued_at", { date: formatDate(valuedAt) }) : t("party_result.nominal");
