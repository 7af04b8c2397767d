// The rows from which the probabilities and the amounts are computed.

import { renderCaseLink } from "../../lib/cases.js";
import { h } from "../../lib/dom.js";
import { formatMoney, formatNumber, formatPercent, formatSigned, t } from "../../lib/translations.js";
import { renderTable } from "./table.js";

const MAX_OPEN_ROW_COUNT = 6;

const renderHeading = (key) => h("th.numeric", t(`calculation.${key}`));

/** The non-zero amounts in ascending order, with cumulative weights: each quantile is one of these rows. */
export function renderAmountWeights(
  { points, currency, nothing_to_pay = 0, weight_exponent },
  precedentsById,
  label,
) {
  const hasZeros = nothing_to_pay > 0;
  let cumulative = 0;
  const rows = points
    .filter(({ amount }) => amount > 0)
    .sort((a, b) => a.amount - b.amount)
    .map(({ id, party, amount, similarity, weight }) => {
      cumulative += weight;
      const withZeros = hasZeros ? [nothing_to_pay + (1 - nothing_to_pay) * cumulative] : [];
      return [
        h("td", renderCaseLink(id, precedentsById.get(id).title), h("p.muted.small", party)),
        h("td.numeric", formatMoney(amount, currency)),
        [similarity, precedentsById.get(id).recency, weight, cumulative, ...withZeros].map((share) =>
          h("td.numeric", formatPercent(share, 1)),
        ),
      ];
    });
  const headings = [
    h("th", t("precedents.case")),
    ["amount_used", "similarity"].map((key) => h("th.numeric", t(`precedents.${key}`))),
    ["recency", "weight", "cumulative", ...(hasZeros ? ["with_zeros"] : [])].map(renderHeading),
  ];
  return h(
    "details.amount-weights",
    { open: rows.length <= MAX_OPEN_ROW_COUNT },
    h("summary", label),
    h(
      "div.stack.tight",
      h("p.muted.small", t("calculation.amounts_formula", { exponent: weight_exponent })),
      hasZeros &&
        h("p.muted.small", t("calculation.zeros_formula", { share: formatPercent(nothing_to_pay, 1) })),
      renderTable(`${label} (${currency})`, headings, rows),
    ),
  );
}

export function renderProbabilityModel({ outcomes, probability_model: { cases, floor, exponent } }) {
  const totalRows = outcomes.flatMap(({ outcome, probability }) => {
    const weights = cases.filter((modelCase) => modelCase.outcome === outcome).map(({ weight }) => weight);
    if (weights.length === 0) return [];
    const total = weights.reduce((sum, weight) => sum + weight);
    const values = [
      formatSigned(total, 3),
      formatNumber(Math.max(floor, total) ** exponent, 3),
      formatPercent(probability),
    ];
    return [
      [h("th", { scope: "row" }, t(`outcome.${outcome}`)), values.map((value) => h("td.numeric", value))],
    ];
  });
  const totalHeadings = [
    h("th", t("endings.outcome")),
    ["total_weight", "score"].map(renderHeading),
    h("th.numeric", t("endings.probability")),
  ];
  const caseRows = cases.map(({ id, title, outcome, weight }) => [
    h("td", renderCaseLink(id, title)),
    h("td", t(`outcome.${outcome}`)),
    h("td.numeric", formatSigned(weight, 4)),
  ]);
  const caseHeadings = [
    h("th", t("precedents.case")),
    h("th", t("endings.outcome")),
    renderHeading("weight"),
  ];
  const values = {
    n: new Set(cases.map(({ id }) => id)).size,
    floor: formatNumber(floor, 2),
    exponent: formatNumber(exponent, 1),
  };
  return h(
    "details.probability-model",
    h("summary", t("calculation.probability")),
    h(
      "div.stack.tight",
      h("p.muted.small", t("calculation.probability_formula", values)),
      renderTable(t("calculation.total_weight"), totalHeadings, totalRows),
      renderTable(t("calculation.probability"), caseHeadings, caseRows),
    ),
  );
}
