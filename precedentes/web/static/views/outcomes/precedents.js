// The table of an estimate's precedents, with each party's result.

import { renderCaseLink, renderCaseMetadata } from "../../lib/cases.js";
import { h } from "../../lib/dom.js";
import { renderExpandableList } from "../../lib/lists.js";
import { renderPartyResult } from "../../lib/party_results.js";
import { formatPercent, t } from "../../lib/translations.js";
import { renderTable } from "./table.js";

const VISIBLE_RESULT_COUNT = 2;

const renderResult = (result) => h("li", h("p.small", result.party), renderPartyResult(result));

export function renderPrecedentTable(label, precedents) {
  const headings = [
    h("th", t("precedents.case")),
    h("th", t("precedents.results")),
    h("th.numeric", t("precedents.similarity")),
  ];
  const rows = precedents.map(({ results, ...precedent }) => [
    h(
      "td",
      renderCaseLink(precedent.id, precedent.title),
      renderCaseMetadata(precedent, results.some(({ party }) => party) ? [] : precedent.parties),
    ),
    h(
      "td.results",
      renderExpandableList(h("ul.plain.stack.tight"), results, renderResult, VISIBLE_RESULT_COUNT),
    ),
    h("td.numeric", formatPercent(precedent.similarity, 1)),
  ]);
  return renderTable(label, headings, rows);
}
