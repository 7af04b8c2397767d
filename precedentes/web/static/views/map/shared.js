// Functions shared by the map, backlog and divergences views.

import { formatPenalty, renderCaseLink, renderOutcomeBadge } from "../../lib/cases.js";
import { $$, h } from "../../lib/dom.js";
import { renderNotice } from "../../lib/feedback.js";
import { pollJob } from "../../lib/jobs.js";
import { renderMessage } from "../../lib/messages.js";
import { api } from "../../lib/session.js";
import { formatDate, t } from "../../lib/translations.js";

/** Returns the non-empty `data-filter` fields of `form` as API filters. */
export const readFilters = (form) =>
  Object.fromEntries(
    $$("[data-filter]", form)
      .filter(({ value }) => value.trim())
      .map(({ name, value, dataset }) => [name, dataset.filter === "list" ? [value] : value]),
  );

/**
 * Clusters a subset of the collection, showing progress in `element`. Resolves to the subset's `part` key.
 */
export async function groupPart(options, element) {
  const { part } = await api("/groups/parts", { body: options });
  await pollJob("part_groups", element);
  return part;
}

/** `result` replaces the outcome and the penalty of the case as a whole. */
export function renderCaseSummary(caseSummary, result = null) {
  const process = caseSummary.process_number
    ? t("case.process", { number: caseSummary.process_number })
    : caseSummary.document_id;
  const fields = [process, caseSummary.date && formatDate(caseSummary.date)].filter(Boolean);
  return h(
    "div.case-line",
    renderCaseLink(caseSummary.id, caseSummary.title),
    h(
      "p.facts",
      fields.map((field) => h("span", field)),
    ),
    result ?? h("p.row.small", renderOutcomeBadge(caseSummary.outcome), formatPenalty(caseSummary)),
  );
}

export const renderWarnings = (messages) =>
  messages.map((message) => renderNotice("warning", renderMessage(message)));

/** Calls `handler` when `form` is submitted, ignoring submissions while it is running. */
export function bindSubmit(form, handler) {
  let isBusy = false;
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (isBusy) return;
    isBusy = true;
    await handler().finally(() => (isBusy = false));
  });
}
