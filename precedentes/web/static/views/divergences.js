// The divergences view: similar cases with different outcomes. `?group=NUMBER` preselects a group.

import { $, h } from "../lib/dom.js";
import { loadContent, renderEmptyState } from "../lib/feedback.js";
import { createSignalFactory } from "../lib/http.js";
import { renderPartyResult } from "../lib/party_results.js";
import { api, urlParameters } from "../lib/session.js";
import { formatNumber, formatPercent, t } from "../lib/translations.js";
import { readFilters, renderCaseSummary, renderWarnings } from "./map/shared.js";

const MAX_PAIRS = 50;

const form = $("#inquiry");
const nextSignal = createSignalFactory();

form.addEventListener("submit", (event) => {
  event.preventDefault();
  loadContent($("#pairs"), findDivergences);
});
loadContent($("#pairs"), () => loadGroupOptions().then(findDivergences));

async function loadGroupOptions() {
  const { groups } = await api("/groups").catch((error) => {
    if (error.status !== 404) throw error;
    return { groups: [] };
  });
  const renderOption = ({ number, name }) =>
    h("option", { value: name, selected: String(number) === urlParameters.get("group") }, name);
  const { group } = form.elements;
  group.replaceChildren(group.options[0], ...groups.map(renderOption));
}

async function findDivergences() {
  const { reason, similarity } = form.elements;
  const body = {
    filters: readFilters(form),
    top: MAX_PAIRS,
    least_similarity: similarity.valueAsNumber / 100,
    ...(reason.value && { reasons: [reason.value] }),
  };
  const response = await api("/divergences", { body, signal: nextSignal() });
  const compared = t("compared", { n: response.compared });
  return [
    renderWarnings(response.warning_details),
    response.pairs.length
      ? [h("p.muted.small", compared), response.pairs.map(renderPairCard)]
      : renderEmptyState(t("nothing"), compared),
  ];
}

const renderPairCard = ({ cases, results, reason, similarity, ratio }) =>
  h(
    "section.card.stack.tight.pair",
    h(
      "div.row.spread",
      h("h2", ratio ? t("ratio", { times: formatNumber(ratio, 1) }) : t(`reason.${reason}`)),
      h("span.badge", t("similarity", { share: formatPercent(similarity) })),
    ),
    h(
      "div.columns",
      cases.map((line, index) =>
        renderCaseSummary(line, [h("p.small", results[index].party), renderPartyResult(results[index])]),
      ),
    ),
  );
