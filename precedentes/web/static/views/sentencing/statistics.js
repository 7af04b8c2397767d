// The cards that summarize the standing results: overall, by year and on appeal.

import { buildFragmentUrl } from "../../lib/cases.js";
import { h } from "../../lib/dom.js";
import { renderExpandableList } from "../../lib/lists.js";
import { formatValuation } from "../../lib/party_results.js";
import { formatTerm } from "../../lib/sanctions.js";
import { formatMoney, formatNumber, formatPercent, t } from "../../lib/translations.js";
import {
  formatRange,
  renderCard,
  renderFigures,
  renderShareBar,
  renderStatistic,
} from "../outcomes/cards.js";
import { renderTable } from "../outcomes/table.js";

const VISIBLE_PROVISION_COUNT = 5;

const renderHeading = (key) => h("th.numeric", t(key));
const formatCompact = (amount) => formatNumber(amount, 0, { notation: "compact", maximumFractionDigits: 1 });

export function renderSummaryCard(summary, parameters) {
  const { result_count, matter_count, conviction_count, release_count, fines, penalties } = summary;
  const verdictCount = conviction_count + release_count;
  const renderProvision = ({ label, result_count }) =>
    h(
      "a.chip",
      { href: buildFragmentUrl("/sentencing", { ...parameters, provision: label }) },
      `${label} · ${formatNumber(result_count)}`,
    );
  const describePenalty = ({ penalty_kind, result_count, median_term_months }) => [
    t(`penalty.${penalty_kind}`),
    [
      formatNumber(result_count),
      median_term_months && ` · ${t("summary.median_term", { term: formatTerm(median_term_months) })}`,
    ],
  ];
  return renderCard(
    t("summary.heading"),
    fines.length > 0 && formatValuation(fines[0].valued_at),
    h(
      "div.stats",
      renderStatistic(
        t("summary.unit"),
        formatNumber(result_count),
        t("summary.matters", { n: matter_count }),
      ),
      verdictCount > 0 &&
        renderStatistic(
          t("summary.convictions"),
          formatPercent(conviction_count / verdictCount),
          t("summary.verdicts", { convictions: conviction_count, releases: release_count }),
        ),
      fines.length > 0 &&
        renderStatistic(
          t("summary.median"),
          formatMoney(fines[0].median, fines[0].currency),
          t("summary.fines", { n: fines[0].fine_count }),
        ),
    ),
    penalties.length + fines.length > 0 &&
      renderFigures([
        ...fines.map((range) => [
          t(range.valued_at ? "summary.range" : "summary.nominal_range", { n: range.fine_count }),
          formatRange(range, range.currency),
        ]),
        ...penalties.map(describePenalty),
      ]),
    summary.provisions.length > 1 &&
      h(
        "div.provisions",
        h("p.muted.small", t("summary.provisions")),
        renderExpandableList(h("div.row"), summary.provisions, renderProvision, VISIBLE_PROVISION_COUNT),
      ),
  );
}

export function renderYearsCard({ years, fines: [overall] }) {
  const ranges = years.map(({ fines }) => fines).filter(Boolean);
  const lowest = Math.log(Math.min(...ranges.map(({ low }) => low)));
  const width = Math.log(Math.max(...ranges.map(({ high }) => high))) - lowest || 1;
  const toPosition = (amount) => `${(100 * (Math.log(amount) - lowest)) / width}%`;
  const renderRangeBar = ({ low, median, high }) =>
    h(
      "div.range-bar",
      { style: { "--low": toPosition(low), "--median": toPosition(median), "--high": toPosition(high) } },
      h("span"),
    );
  const renderFineCells = (fines) => [
    h("td.numeric", fines?.fine_count ?? 0),
    h("td.numeric", fines && formatMoney(fines.median, fines.currency)),
    h("td.numeric", fines && [...new Set([fines.low, fines.high].map(formatCompact))].join(" – ")),
    h("td.range-cell", fines && renderRangeBar(fines)),
  ];
  const headings = [
    h("th", t("years.year")),
    ["years.results", "years.convictions"].map(renderHeading),
    overall && [
      ["years.fines", "years.median", "years.range"].map(renderHeading),
      h("th.range-cell", t("years.scale")),
    ],
  ];
  const rows = years.map(({ year, result_count, conviction_count, fines }) => [
    h("th", { scope: "row" }, year ?? t("years.undated")),
    [result_count, conviction_count].map((count) => h("td.numeric", formatNumber(count))),
    overall && renderFineCells(fines),
  ]);
  return renderCard(
    t("years.heading"),
    overall && formatValuation(overall.valued_at),
    h("div.years", renderTable(t("years.heading"), headings, rows)),
  );
}

export function renderAppealsCard({ result_count, outcomes, reduced_fine_count, median_reduction }) {
  if (result_count === 0) return renderCard(t("appeals.heading"), null, h("p.muted", t("appeals.none")));
  const rows = Object.entries(outcomes).map(([outcome, count]) => [
    h("th", { scope: "row" }, t(`outcome.${outcome}`)),
    h("td.numeric", formatNumber(count)),
    h("td.numeric.chance", renderShareBar(count / result_count)),
  ]);
  const headings = [h("th", t("endings.outcome")), ["years.results", "endings.share"].map(renderHeading)];
  return renderCard(
    t("appeals.heading"),
    t("appeals.reviewed", { n: result_count }),
    renderTable(t("appeals.heading"), headings, rows),
    median_reduction !== null &&
      h("p", t("appeals.reduction", { share: formatPercent(median_reduction), n: reduced_fine_count })),
    h("p.muted.small", t("appeals.coverage")),
  );
}
