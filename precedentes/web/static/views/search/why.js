// The contribution of each signal to a hit's score.

import { h } from "../../lib/dom.js";
import { getSignalLabel } from "../../lib/signals.js";
import { formatSigned, t } from "../../lib/translations.js";

const TOP_SIGNAL_COUNT = 2;

/** Renders a summary. The table is built when it is first expanded, so that a list paints sooner. */
export function renderScoreExplanation({ signals, score }) {
  const contributions = Object.entries(signals).sort(([, a], [, b]) => b - a);
  const topSignals = contributions.filter(([, contribution]) => contribution > 0).slice(0, TOP_SIGNAL_COUNT);
  const topSignalNames = topSignals.map(([name]) => getSignalLabel(name).toLowerCase()).join(", ");
  const summary = h(
    "summary",
    t("hit.why"),
    topSignalNames && h("span.muted", ` · ${t("hit.mostly", { signals: topSignalNames })}`),
  );
  summary.addEventListener("click", () => summary.after(...renderContributions(contributions, score)), {
    once: true,
  });
  return h("details.why", summary);
}

function renderContributions(contributions, score) {
  const [min, max] = [Math.min(0, contributions.at(-1)[1]), Math.max(0, contributions[0][1])];
  const toPercentWidth = (value) => `${(100 * value) / (max - min || 1)}%`;
  const renderBar = (contribution) =>
    h("div.bar", {
      class: contribution < 0 ? "against" : null,
      style: {
        "margin-left": toPercentWidth(Math.min(contribution, 0) - min),
        width: toPercentWidth(Math.abs(contribution)),
      },
    });
  const renderRow = (name, bar, value) =>
    h("tr", h("th", { scope: "row" }, name), h("td", bar), h("td.numeric", formatSigned(value)));
  return [
    h(
      "table",
      h(
        "tbody",
        contributions.map(([name, contribution]) =>
          renderRow(getSignalLabel(name), renderBar(contribution), contribution),
        ),
      ),
      h("tfoot", renderRow(t("hit.total"), null, score)),
    ),
    h("p.muted", t("hit.shares"), min < 0 && ` ${t("hit.below")}`),
  ];
}
