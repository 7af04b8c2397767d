// The table of each party's standing result, which loads a page at a time.

import { buildFragmentUrl, renderCaseLink } from "../../lib/cases.js";
import { $, h } from "../../lib/dom.js";
import { runAction } from "../../lib/feedback.js";
import { renderPartyResult } from "../../lib/party_results.js";
import { formatRulingName } from "../../lib/rulings.js";
import { formatDate, t } from "../../lib/translations.js";
import { renderCard } from "../outcomes/cards.js";
import { renderTable } from "../outcomes/table.js";

const DAY_MS = 86_400_000;

/** `fetchRows` resolves to the page of rows that starts at an offset. */
export function renderRowsCard({ rows, row_count }, fetchRows) {
  const headings = ["ruling", "party", "result"].map((key) => h("th", t(`rows.${key}`)));
  const table = renderTable(t("rows.heading"), headings, rows.map(renderCells));
  const body = $("tbody", table);
  async function appendPage({ currentTarget: button }) {
    button.disabled = true;
    const page = await runAction(() => fetchRows(body.rows.length));
    body.append(...(page ?? []).map((row) => h("tr", renderCells(row))));
    button.disabled = false;
    button.hidden = page?.length === 0 || body.rows.length >= row_count;
    (button.hidden ? table : button).focus({ preventScroll: true });
  }
  return renderCard(
    t("rows.heading"),
    t("summary.results", { n: row_count }),
    table,
    rows.length < row_count && h("button.button", { type: "button", onclick: appendPage }, t("action.more")),
  );
}

const renderCells = (row) => [
  h(
    "td",
    renderCaseLink(row.case.id, formatRulingName(row.case)),
    row.case.date && h("span.muted", ` · ${formatDate(row.case.date)}`),
    h("p.muted.small.charge", { title: row.charge ?? row.case.title }, row.charge ?? row.case.title),
  ),
  h("td.party", row.party, row.party && h("p.small", renderHistoryLink(row))),
  h("td.results", renderPartyResult(row)),
];

function renderHistoryLink({ party, case: { date } }) {
  const date_to = date && new Date(Date.parse(date) - DAY_MS).toISOString().slice(0, 10);
  const label = t(date ? "rows.earlier" : "rows.all");
  return h(
    "a",
    {
      href: buildFragmentUrl("/sentencing", { party, date_to, convictions_only: "on" }),
      "aria-label": `${label}: ${party}`,
      onclick: () => window.scrollTo(0, 0),
    },
    label,
  );
}
