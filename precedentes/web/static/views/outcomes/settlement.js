// The terms of a settlement, beside the expected result of a judgment.

import { h } from "../../lib/dom.js";
import { formatValuation } from "../../lib/party_results.js";
import { formatMoney, formatPercent, t } from "../../lib/translations.js";
import { renderAmountWeights } from "./calculations.js";
import { formatRange, renderCard, renderFigures, renderStatistic, renderWarnings } from "./cards.js";
import { renderPrecedentTable } from "./precedents.js";

const countPaying = ({ points }) =>
  new Set(points.filter(({ amount }) => amount > 0).map(({ id }) => id)).size;

export function renderSettlementCard(estimate) {
  const { agreed, rejected, precedents, warning_details } = estimate.settlement;
  const unit = agreed ?? rejected;
  const fines = estimate.amounts.find((a) => !a.restitution && a.currency === (unit ?? a).currency);
  const label = t("settlement.precedents", { n: precedents.length });
  const precedentsById = new Map(precedents.map((precedent) => [precedent.id, precedent]));
  return renderCard(
    t("settlement.heading"),
    unit && formatValuation(unit.valued_at),
    h("div.alternatives", renderAgreement(estimate.settlement), renderJudgment(estimate, fines)),
    h("p.muted.small", t("settlement.explained")),
    renderWarnings(warning_details),
    h("details", h("summary", label), renderPrecedentTable(label, precedents)),
    agreed && renderAmountWeights(agreed, precedentsById, t("settlement.agreed_calculation")),
    rejected && renderAmountWeights(rejected, precedentsById, t("settlement.rejected_calculation")),
  );
}

function renderAgreement({ agreed, rejected, zone }) {
  const formatZone = () => (zone ? formatRange(zone, agreed.currency) : t("amounts.no_zopa"));
  return h(
    "div.stack.tight",
    h("h3", t("settlement.agreement")),
    renderStatistic(
      t("settlement.zone"),
      agreed ? formatZone() : t("settlement.too_few"),
      agreed && t("settlement.agreement_count", { n: countPaying(agreed) }),
    ),
    renderFigures([
      agreed && [t("settlement.agreed"), formatMoney(agreed.median_if_paid.amount, agreed.currency)],
      agreed && [t("settlement.agreed_range"), formatRange(agreed.range, agreed.currency)],
      rejected && [t("settlement.rejected"), formatMoney(rejected.median, rejected.currency)],
    ]),
  );
}

function renderJudgment({ penalty, ban }, fines) {
  const formatAmount = (amount) => formatMoney(amount, fines.currency);
  return h(
    "div.stack.tight",
    h("h3", t("settlement.judgment")),
    renderStatistic(
      t("amounts.expected"),
      fines ? formatAmount(fines.expected) : t("settlement.too_few"),
      fines && t("settlement.judgment_count", { n: countPaying(fines) }),
    ),
    renderFigures([
      fines && [t("amounts.median_if_paid"), formatAmount(fines.median_if_paid.amount)],
      fines && [t("amounts.range_if_paid"), formatRange(fines.range_if_paid, fines.currency)],
      penalty && [t("chance.penalty"), formatPercent(penalty.probability)],
      ban && [t("chance.ban"), formatPercent(ban.probability)],
    ]),
  );
}
