// Renders an outcome estimate as cards: outcomes, settlement, amounts and precedents.

import { renderCaseLink } from "../../lib/cases.js";
import { h } from "../../lib/dom.js";
import { renderEmptyState } from "../../lib/feedback.js";
import { formatValuation } from "../../lib/party_results.js";
import { buildCollectionUrl } from "../../lib/session.js";
import { formatMoney, formatPercent, t } from "../../lib/translations.js";
import { renderAmountWeights, renderProbabilityModel } from "./calculations.js";
import {
  formatChanceBasis,
  formatRange,
  renderCard,
  renderFigures,
  renderShareBar,
  renderStatistic,
  renderWarnings,
} from "./cards.js";
import { renderScatterPlot } from "./plot.js";
import { renderPrecedentTable } from "./precedents.js";
import { renderSettlementCard } from "./settlement.js";
import { renderTable } from "./table.js";

export function renderEstimate(estimate) {
  const precedentsById = new Map(estimate.precedents.map((precedent) => [precedent.id, precedent]));
  return [
    renderWarnings(estimate.warning_details),
    estimate.enough
      ? renderOutcomesCard(estimate)
      : renderEmptyState(t("endings.too_few"), t("endings.too_few_advice")),
    estimate.amounts.map((amounts) =>
      renderAmountsCard(amounts, precedentsById, estimate.settlement?.agreed),
    ),
    estimate.settlement && renderSettlementCard(estimate),
    (precedentsById.size > 0 || estimate.hierarchy) && renderPrecedentsCard(estimate),
  ];
}

function renderHeadline(estimate) {
  const renderChance = (key) =>
    renderStatistic(
      t(`chance.${key}`),
      formatPercent(estimate[key].probability),
      formatChanceBasis(estimate[key]),
    );
  const renderScenario = (key) =>
    estimate[key] && renderStatistic(t(`endings.${key}`), t(`outcome.${estimate[key]}`));
  if (!estimate.penalty) return h("div.stats.words", ["best", "most_likely", "worst"].map(renderScenario));
  // Convictions have several outcomes, so an acquittal can be the likeliest one and still be unlikely.
  return [
    h("div.stats", renderChance("penalty"), estimate.ban.matching_count > 0 && renderChance("ban")),
    h("div.stats.words", ["best", "worst"].map(renderScenario)),
  ];
}

function renderOutcomesCard(estimate) {
  const hasModel = Boolean(estimate.probability_model);
  const headings = [
    h("th", t("endings.outcome")),
    ["results", "share", ...(hasModel ? ["probability"] : [])].map((key) =>
      h("th.numeric", t(`endings.${key}`)),
    ),
  ];
  const rows = estimate.outcomes.map(({ outcome, result_count, share, probability }) => [
    h("th", { scope: "row" }, t(`outcome.${outcome}`)),
    h("td.numeric", result_count),
    hasModel && h("td.numeric", formatPercent(share)),
    h("td.numeric.chance", renderShareBar(probability)),
  ]);
  return renderCard(
    t("endings.heading"),
    t("endings.based_on", { n: estimate.precedents.length }),
    renderHeadline(estimate),
    renderTable(t("endings.heading"), headings, rows),
    h("p.muted.small", t("endings.explained_share"), hasModel && ` ${t("endings.explained")}`),
    hasModel && renderProbabilityModel(estimate),
  );
}

/** `agreed` amounts give a better zone of agreement than judgments do, so with them it is omitted here. */
function renderAmountsCard(amounts, precedentsById, agreed) {
  const { currency, nothing_to_pay, zopa } = amounts;
  const hasZeros = nothing_to_pay > 0;
  const renderAlternative = (label, { id, amount }) =>
    renderStatistic(t(`amounts.${label}`), renderCaseLink(id, formatMoney(amount, currency)));
  return renderCard(
    t(amounts.restitution ? "amounts.restitution" : "amounts.heading", { currency }),
    formatValuation(amounts.valued_at),
    h(
      "div.stats",
      renderAlternative("batna", amounts.batna),
      renderAlternative(hasZeros ? "mlatna_if_paid" : "mlatna", amounts.median_if_paid),
      renderAlternative("watna", amounts.watna),
    ),
    renderFigures([
      !agreed && [t("amounts.zopa"), zopa ? formatRange(zopa, currency) : t("amounts.no_zopa")],
      [t(hasZeros ? "amounts.range_if_paid" : "amounts.range"), formatRange(amounts.range_if_paid, currency)],
      hasZeros && [t("amounts.nothing"), formatPercent(nothing_to_pay)],
      [t("amounts.expected"), formatMoney(amounts.expected, currency)],
    ]),
    renderScatterPlot({ ...amounts, zopa: agreed ? null : zopa }, precedentsById),
    renderAmountWeights(amounts, precedentsById, t("calculation.amounts")),
  );
}

function renderPrecedentsCard({ precedents, hierarchy, category }) {
  const renderHierarchyStep = ({ level, cases }) =>
    h(
      "span.badge",
      { class: level === hierarchy.level ? "info" : null },
      t("endings.step", { level: t(`level.${level}`), n: cases }),
    );
  const renderRule = ({ when, then }) =>
    h(
      "a.chip",
      { href: buildCollectionUrl("/rules") },
      `${when.map(({ label }) => label).join(" + ")} → ${then.kind === "outcome" ? t(`outcome.${then.value}`) : then.label}`,
    );
  return renderCard(
    t("precedents.heading"),
    null,
    hierarchy && h("p.row.small", t("endings.levels"), hierarchy.steps.map(renderHierarchyStep)),
    category && h("p.row.small", t("endings.category"), category.rules.map(renderRule)),
    precedents.length > 0 && renderPrecedentTable(t("precedents.heading"), precedents),
  );
}
