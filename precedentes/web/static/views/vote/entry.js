// One precedent: its reference, its quotation and its standing result.

import { formatPenalty, renderCaseLink, renderOutcomeBadge } from "../../lib/cases.js";
import { h } from "../../lib/dom.js";
import { renderSanctionSummary } from "../../lib/sanctions.js";
import { buildCollectionUrl } from "../../lib/session.js";
import { t } from "../../lib/translations.js";

/** Formats the known parts of a position in a document, such as "p. 3, § 12". */
export const formatPosition = ({ page, paragraph }) =>
  [page && `p. ${page}`, paragraph && `§ ${paragraph}`].filter(Boolean).join(", ");

/** Renders a link that opens in a new tab, because leaving this page discards the dropped file. */
export function renderReference({ id, reference }) {
  const link = renderCaseLink(id, reference);
  link.target = "_blank";
  link.lang = "pt-BR";
  return link;
}

export const renderField = (label, ...content) => h("p.small", h("strong", `${label}: `), content);

function renderQuotation(quotation) {
  const { case_id, text, start, end, section, is_truncated } = quotation;
  const href = `${buildCollectionUrl(`/cases/${case_id}`)}#passage=${start}-${end}`;
  return h(
    "figure.quotation",
    h("blockquote.prose", { lang: "pt-BR" }, `“${text}${is_truncated ? " [...]" : ""}”`),
    h(
      "figcaption.facts",
      h("span", [t(`section.${section}`), formatPosition(quotation)].filter(Boolean).join(", ")),
      h("span", h("a", { href, target: "_blank" }, t("entries.in_context"))),
    ),
  );
}

export const renderEntry = (entry, ...footer) =>
  h(
    "li.entry.stack.tight",
    h("p.reference", renderReference(entry.ruling)),
    h(
      "div.row",
      entry.is_chosen && h("span.badge.info", t("entries.chosen")),
      entry.is_restricted && h("span.badge.warning", t("flag.restricted")),
    ),
    entry.quotation && renderQuotation(entry.quotation),
    renderSanctionSummary(entry.sanctions) ??
      entry.sanctions.map((row) =>
        h(
          "p.row.small",
          renderOutcomeBadge(row.outcome),
          formatPenalty({ ...row, amount: row.amount_final }),
        ),
      ),
    entry.decided_in.map((ruling) => renderField(t("table.decided_in"), renderReference(ruling))),
    entry.needs_review && renderField(t("rulings.needs_review"), t("table.needs_review")),
    footer,
  );
