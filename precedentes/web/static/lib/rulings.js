// What a ruling decided, the passages quoted from it, and lists of linked rulings.

import { renderRestrictedBadge } from "./actions.js";
import { formatPenalty, formatProcessNumber, renderCaseLink, renderOutcomeBadge } from "./cases.js";
import { h } from "./dom.js";
import { renderIcon } from "./icons.js";
import { renderExpandableList } from "./lists.js";
import { clampPassage, getHighlightSpans, renderHighlightedText } from "./marked.js";
import { formatDate, hasTranslation, t } from "./translations.js";

const VISIBLE_HISTORY_COUNT = 3;
const PASSAGE_LENGTH = 360;

function renderAppealFlag(change, rows) {
  const count = rows.filter((row) => row.outcome === change && row.instance > 1).length;
  const share = count > 0 && count < rows.length && t("appeal.share", { count, total: rows.length });
  return h("span.badge.flag", renderIcon("flag"), t(`appeal.${change}`), share && ` ${share}`);
}

/** Renders the standing outcome, with a flag for each kind of change on appeal. */
export const renderOutcomeBadges = ({ outcome, appeal_changes, sanctions }) => [
  !appeal_changes.includes(outcome) && renderOutcomeBadge(outcome),
  appeal_changes.map((change) => renderAppealFlag(change, sanctions)),
];

/** Renders the outcome, penalty and warnings of a hit or a case on one line. */
export const renderOutcomeLine = (record, ...extraContent) =>
  h(
    "p.row.small",
    renderOutcomeBadges(record),
    record.sanctions.length < 2 && formatPenalty(record) && h("strong", formatPenalty(record)),
    renderRestrictedBadge(record),
    record.needs_review &&
      h("span.badge.warning", { title: t("rulings.needs_review_reason") }, t("rulings.needs_review")),
    record.weak && h("span.badge.warning", t("rulings.weak")),
    record.cited_by_count > 0 && h("span.muted", t("rulings.cited_by_count", { n: record.cited_by_count })),
    extraContent,
  );

/** Formats where a span is, such as "Voto, p. 12". Returns "" if neither is known. */
export const formatLocation = ({ section, page }) =>
  [section && t(`section.${section}`), page && t("rulings.page", { page })].filter(Boolean).join(", ");

/** Renders a warning for a `section` that could be taken for a holding, such as the defence. */
export const renderNonHoldingNote = (section) =>
  hasTranslation(`non_holding.${section}`) && h("span.non-holding", t(`non_holding.${section}`));

/**
 * Renders the best part of a passage under its section and page, which are a link with `linkAttributes`.
 * Ellipses are added if it starts or ends inside a sentence.
 */
export function renderPassage(wholePassage, linkAttributes) {
  const passage = clampPassage(wholePassage, PASSAGE_LENGTH);
  const location = formatLocation(passage);
  const text = passage.text.replaceAll("\n", " ");
  return h(
    "div.passage",
    { "data-section": passage.section },
    location && h("p.location", h("a", linkAttributes, location), renderNonHoldingNote(passage.section)),
    h(
      "p",
      { lang: "pt-BR" },
      (passage.isCut || (passage.start > 0 && /^\p{Ll}/u.test(text))) && "… ",
      renderHighlightedText(text, getHighlightSpans(passage)),
      !/[.!?]["”)]?\s*$/.test(text) && "\u00a0…",
    ),
  );
}

/** Formats a linked ruling's name, such as "CRSFN · Acórdão 77/2033". */
export function formatRulingName({ title, court, type, number, process_number }) {
  if (!(number || type || process_number)) return title;
  const name = [type, number].filter(Boolean).join(" ");
  return [court, name, !number && process_number && formatProcessNumber(process_number)]
    .filter(Boolean)
    .join(" · ");
}

export const renderRulingReference = (ruling) => [
  renderCaseLink(ruling.case_id, formatRulingName(ruling), ruling.date && ` · ${formatDate(ruling.date)}`),
  ruling.outcomes.map(renderOutcomeBadge),
];

export const renderRulingList = (rulings, visibleCount) =>
  renderExpandableList(
    h("ul.plain.rulings"),
    rulings,
    (ruling) => h("li.row", renderRulingReference(ruling)),
    visibleCount,
  );

export const renderHistory = ({ history }) =>
  history.length > 0 &&
  h("div.small", h("p.muted", t("rulings.history")), renderRulingList(history, VISIBLE_HISTORY_COUNT));
