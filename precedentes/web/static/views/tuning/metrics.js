// Metrics of the saved profile and of the draft on the collection's relevance judgements.

import { $, h, setChildren } from "../../lib/dom.js";
import { renderError, renderNotice } from "../../lib/feedback.js";
import { renderMessage } from "../../lib/messages.js";
import { api } from "../../lib/session.js";
import { formatNumber, formatSigned, t } from "../../lib/translations.js";

const METRICS = {
  "ndcg@10": "nDCG@10",
  map: "MAP",
  "p@5": "P@5",
  "recall@10": "Recall@10",
  "judged@10": "Judged@10",
};

const fetchPreview = (body) => api("/tuning/preview", { body });

/** `areDifferentKinds` is true for two different built-in profiles, which are evaluated on disjoint queries. */
export async function showMetrics(saved, draft, areDifferentKinds) {
  const container = $("#metrics");
  container.ariaBusy = true;
  if (!container.hasChildNodes()) setChildren(container, h("p", t("metrics.loading")));
  try {
    const after = await fetchPreview(draft);
    const before = saved.profile === draft.profile ? after : await fetchPreview(saved);
    setChildren(
      container,
      after.queries || before.queries
        ? renderComparison(saved, before, draft, after, areDifferentKinds)
        : h("p.muted", t("metrics.none")),
    );
  } catch (error) {
    setChildren(container, renderError(error));
  }
  container.ariaBusy = false;
}

function renderComparison(saved, before, draft, after, areDifferentKinds) {
  const isComparable = before.queries === after.queries && !areDifferentKinds;
  const renderRow = (title, queries, renderCell) =>
    h(
      "tr",
      h("th", { scope: "row" }, title),
      h("td.numeric", queries),
      Object.keys(METRICS).map((name) => h("td.numeric", renderCell(name))),
    );
  const createMetricFormatter = (values) => (name) => (name in values ? formatNumber(values[name], 3) : "–");
  const headings = [t("metrics.queries"), ...Object.values(METRICS)].map((title) =>
    h("th.numeric", { scope: "col" }, title),
  );
  const rows = [
    renderRow(
      t("saved", { name: saved.profile }),
      before.queries,
      createMetricFormatter(before.metrics_before),
    ),
    renderRow(t("draft", { name: draft.profile }), after.queries, createMetricFormatter(after.metrics)),
    isComparable &&
      renderRow(t("metrics.difference"), null, (name) =>
        renderDifference(after.metrics[name] - before.metrics_before[name]),
      ),
  ];
  const table = h(
    "table.table",
    h("thead", h("tr", h("th", { scope: "col" }, t("metrics.profile")), headings)),
    h("tbody", rows),
  );
  return [
    h("div.scrolls", { tabindex: 0, role: "group", "aria-label": t("metrics.title") }, table),
    !isComparable && h("p.muted.small", t("metrics.other_queries")),
    renderSignificance(draft.profile, after.change),
    after.warning_details.map((warning) => renderNotice("warning", renderMessage(warning))),
  ];
}

const renderDifference = (gain) =>
  h("span", { class: gain > 5e-4 ? "gain" : gain < -5e-4 ? "loss" : "muted" }, formatSigned(gain, 3));

function renderSignificance(name, change) {
  if (!change || !(change.better || change.worse)) return null;
  const [low, high] = change.interval.map((bound) => formatSigned(bound, 3));
  const significance = t(change.significant ? "metrics.significant" : "metrics.unsure");
  return h("p.muted.small", `${t("metrics.change", { ...change, name, low, high })} ${significance}`);
}
