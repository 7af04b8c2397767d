// The sentencing view. Its request is in the URL's fragment, so Back, reload and links restore it.

import { buildFragmentUrl } from "../lib/cases.js";
import { $, $$, setChildren } from "../lib/dom.js";
import { announceStatus, loadContent, renderEmptyState } from "../lib/feedback.js";
import { createSignalFactory } from "../lib/http.js";
import { api } from "../lib/session.js";
import { t } from "../lib/translations.js";
import { renderWarnings } from "./outcomes/cards.js";
import { renderFactorsCard } from "./sentencing/factors.js";
import { renderRowsCard } from "./sentencing/rows.js";
import { renderAppealsCard, renderSummaryCard, renderYearsCard } from "./sentencing/statistics.js";

const form = $("#request");
const container = $("#sentencing");
const nextSignal = createSignalFactory();

function buildRequestBody(parameters) {
  const { provision, charge, party, court, rapporteur, date_from, date_to, convictions_only } = parameters;
  return {
    provision,
    charge,
    party,
    convictions_only: Boolean(convictions_only),
    filters: { court: court && [court], rapporteur: rapporteur && [rapporteur], date_from, date_to },
  };
}

function showRequestedSentencing() {
  const entries = [...new URLSearchParams(location.hash.slice(1))];
  const parameters = Object.fromEntries(entries.filter(([, value]) => value));
  for (const input of $$("input", form)) {
    if (input.type === "checkbox") input.checked = input.name in parameters;
    else input.value = parameters[input.name] ?? "";
  }
  const body = buildRequestBody(parameters);
  const signal = nextSignal();
  if (!(body.provision || body.charge || body.party))
    return setChildren(container, renderEmptyState(t("start"), t("start_advice")));
  const fetchRows = async (offset) =>
    (await api("/sentencing", { body: { ...body, offset, factor_matters: 0 }, signal })).rows;
  loadContent(container, async () => {
    const summary = await api("/sentencing", { body, signal });
    announceStatus(t("summary.results", { n: summary.result_count }));
    if (summary.result_count === 0) return renderEmptyState(t("nothing"), t("nothing_advice"));
    const rowsCard = renderRowsCard(summary, fetchRows);
    return [
      renderWarnings(summary.warning_details),
      renderSummaryCard(summary, parameters),
      body.party && rowsCard,
      renderYearsCard(summary),
      renderAppealsCard(summary.appeals),
      summary.conviction_count > 0 && renderFactorsCard(summary),
      !body.party && rowsCard,
    ];
  });
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const values = [...new FormData(form)].map(([name, value]) => [name, String(value).trim()]);
  history.pushState(null, "", buildFragmentUrl("/sentencing", Object.fromEntries(values)));
  showRequestedSentencing();
});
window.addEventListener("popstate", showRequestedSentencing);
showRequestedSentencing();
