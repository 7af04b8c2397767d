// Cards and figures that the outcome and sentencing views share.

import { h } from "../../lib/dom.js";
import { renderNotice } from "../../lib/feedback.js";
import { renderMessage } from "../../lib/messages.js";
import { formatMoney, formatPercent, t } from "../../lib/translations.js";

export const renderCard = (heading, aside, ...content) =>
  h("section.card.stack", h("div.row.spread", h("h2", heading), h("span.muted.small", aside)), content);

export const renderStatistic = (label, value, note = null) =>
  h("div.stat", h("span", label), h("strong", value), h("span", note));

/** Renders pairs of a label and a value, skipping falsy entries. */
export const renderFigures = (entries) =>
  h(
    "dl.figures",
    entries.filter(Boolean).map(([label, value]) => h("div", h("dt.muted.small", label), h("dd", value))),
  );

export const renderWarnings = (messages) =>
  messages.length > 0 &&
  renderNotice(
    "warning",
    messages.map((message) => h("p", renderMessage(message))),
  );

export const renderShareBar = (share) =>
  h("div", h("span.bar", h("span", { style: { width: `${100 * share}%` } })), formatPercent(share));

export const formatRange = ({ low, high }, currency) =>
  t("amounts.between", { low: formatMoney(low, currency), high: formatMoney(high, currency) });

/** Formats the counts and the confidence interval of a chance. */
export const formatChanceBasis = ({ interval, matching_count, result_count }) =>
  t("chance.basis", {
    matching: matching_count,
    n: result_count,
    low: formatPercent(interval.low),
    high: formatPercent(interval.high),
  });
