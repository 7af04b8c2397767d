// Tables of sanctions: one row for each party and charge, or a summary that groups equal results.

import { formatPenalty, renderOutcomeBadge } from "./cases.js";
import { h, setChildren } from "./dom.js";
import { renderExpandableList } from "./lists.js";
import { formatMoney, t } from "./translations.js";

const DAYS_PER_MONTH = 30;
const [SUMMARY_ROW_COUNT, SUMMARY_NAME_COUNT] = [3, 2];

export function formatTerm(months) {
  if (months % 12 === 0) return t("sanctions.years", { n: months / 12 });
  if (Number.isInteger(months)) return t("sanctions.months", { n: months });
  return t("sanctions.days", { n: Math.round(months * DAYS_PER_MONTH) });
}

export function formatPenaltyWithTerm(penaltyFields, termMonths) {
  const penalty = formatPenalty(penaltyFields);
  return penalty && termMonths
    ? t("sanctions.with_term", { penalty, term: formatTerm(termMonths) })
    : penalty;
}

function formatStandingPenalty(row) {
  const formatAmount = (key, amount) => t(key, { amount: formatMoney(amount, row.currency) });
  if (row.amount_final === null && row.amount_offered !== null)
    return formatAmount("sanctions.offered", row.amount_offered);
  if (row.amount_final !== null && row.outcome === "settlement_accepted")
    return formatAmount("sanctions.agreed", row.amount_final);
  return formatPenaltyWithTerm({ ...row, amount: row.amount_final }, row.term_months);
}

/** Formats the first instance's penalty. Returns null if it is unknown, or is the one that stands. */
function formatReplacedPenalty(row) {
  const penalty = formatPenaltyWithTerm(
    {
      ...row,
      penalty_kind: row.penalty_kind_first_instance,
      amount: row.amount_first_instance,
    },
    row.term_months_first_instance,
  );
  return row.instance > 1 && penalty !== formatStandingPenalty(row) ? penalty : null;
}

function renderStandingResult(row) {
  const isFineForEach = row.isGroup && row.penalty_kind === "fine" && row.amount_final !== null;
  const penalty = formatStandingPenalty(row);
  return [
    row.outcome && renderOutcomeBadge(row.outcome),
    " ",
    penalty && h("span.penalty-text", isFineForEach ? t("sanctions.each", { penalty }) : penalty),
  ];
}

const renderCharge = ({ infraction }) => infraction && h("span.charge", { title: infraction }, infraction);

/** Returns the columns that tell something about `rows`. `renderProof` fills the last one, if it is given. */
function selectColumns(rows, renderParty, renderProof) {
  const hasDistinctCharges = new Set(rows.map((row) => row.infraction)).size > 1;
  return [
    rows.some((row) => row.party) && { name: "party", render: renderParty },
    hasDistinctCharges && { name: "charge", render: renderCharge },
    { name: "outcome", render: renderStandingResult },
    rows.some(formatReplacedPenalty) && { name: "first_instance", render: formatReplacedPenalty },
    renderProof && rows.some((row) => row.proof) && { name: "proof", render: renderProof },
  ].filter(Boolean);
}

/** Renders `rows` as a table. The rows after `visibleRowCount` are added when a button is pressed. */
export function renderSanctionTable(
  rows,
  { visibleRowCount = Infinity, renderParty = (row) => row.party, renderProof = null } = {},
) {
  const columns = selectColumns(rows, renderParty, renderProof);
  const renderRow = (row) =>
    h(
      "tr",
      columns.map(({ name, render }) => h("td", { class: `${name}-cell` }, render(row))),
    );
  const [body, button] = renderExpandableList(h("tbody"), rows, renderRow, visibleRowCount);
  const headers = columns.map(({ name }) => h("th", { scope: "col" }, t(`sanctions.${name}`)));
  const table = h("table.table", { "aria-label": t("sanctions.title") }, h("thead", h("tr", headers)), body);
  return h("div.sanctions", h("div.scrolls", { tabindex: 0 }, table), button);
}

/** Renders the heaviest results of `rows`, each with its parties. A button replaces them with every row. */
export function renderSanctionSummary(rows) {
  if (rows.length < 2 && !rows.some((row) => row.party || formatReplacedPenalty(row))) return null;
  if (rows.length <= SUMMARY_ROW_COUNT) return renderSanctionTable(rows);
  const groups = Map.groupBy(rows.toSorted(compareSeverity), (row) =>
    JSON.stringify([row.outcome, formatStandingPenalty(row), formatReplacedPenalty(row), !row.party]),
  );
  const summary = renderSanctionTable([...groups.values()].slice(0, SUMMARY_ROW_COUNT).map(mergeRows));
  function showAllRows() {
    setChildren(summary, ...renderSanctionTable(rows).children).firstChild.focus({ preventScroll: true });
  }
  const label = t("sanctions.show_all", { n: rows.length });
  summary.append(h("button.button.quiet.small.show-all", { type: "button", onclick: showAllRows }, label));
  return summary;
}

const getSeverity = (row) => [
  Number(Boolean(row.penalty_kind && row.penalty_kind !== "none")),
  Number(Boolean(formatReplacedPenalty(row))),
  row.term_months ?? 0,
  row.amount_final ?? 0,
];

/** Orders penalties first: those that an appeal changed, then the longest terms and the largest amounts. */
function compareSeverity(first, second) {
  const secondSeverity = getSeverity(second);
  return getSeverity(first).reduce((order, value, index) => order || secondSeverity[index] - value, 0);
}

/** Merges `rows`, which have the same result, into one that names their first parties. */
function mergeRows(rows) {
  const names = [...Map.groupBy(rows, (row) => row.party ?? "")].map(([name, { length }]) =>
    length > 1 ? `${name} (${length}×)`.trim() : name,
  );
  const [listed, hiddenCount] = [names.slice(0, SUMMARY_NAME_COUNT), names.length - SUMMARY_NAME_COUNT];
  const party =
    hiddenCount > 0
      ? t("sanctions.and_others", { names: listed.join("; "), n: hiddenCount })
      : listed.join("; ");
  return { ...rows[0], party, infraction: null, isGroup: rows.length > 1 && !rows[0].amount_shared };
}
