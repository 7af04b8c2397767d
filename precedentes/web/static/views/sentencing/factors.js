// The aggravating and mitigating factors, each with the sentences that state it.

import { buildFragmentUrl } from "../../lib/cases.js";
import { h } from "../../lib/dom.js";
import { renderExpandableList } from "../../lib/lists.js";
import { renderHighlightedText } from "../../lib/marked.js";
import { formatLocation, formatRulingName } from "../../lib/rulings.js";
import { formatDate, hasTranslation, t } from "../../lib/translations.js";
import { renderCard } from "../outcomes/cards.js";

const VISIBLE_QUOTATION_COUNT = 3;

export function renderFactorsCard({ factors, factor_matter_count, convicted_matter_count }) {
  const renderColumn = (direction) => {
    const stated = factors.filter((factor) => factor.direction === direction);
    return h(
      "div.stack.tight",
      h("h3", t(`factors.${direction}`)),
      stated.length > 0 ? stated.map(renderFactor) : h("p.muted.small", t("factors.none")),
    );
  };
  const coverageKey =
    factor_matter_count < convicted_matter_count ? "factors.read_latest" : "factors.read_all";
  return renderCard(
    t("factors.heading"),
    t(coverageKey, { read: factor_matter_count, n: convicted_matter_count }),
    h("div.alternatives", ["aggravating", "mitigating"].map(renderColumn)),
    h("p.muted.small", t("factors.explained")),
  );
}

const renderFactor = ({ factor, quotations }) =>
  h(
    "details.factor",
    h(
      "summary",
      hasTranslation(`factor.${factor}`) ? t(`factor.${factor}`) : factor.replaceAll("_", " "),
      " ",
      h("span.muted", t("summary.matters", { n: quotations.length })),
    ),
    renderExpandableList(h("div.stack.tight"), quotations, renderQuotation, VISIBLE_QUOTATION_COUNT),
  );

function renderQuotation(quotation) {
  const { text, start, end, highlight } = quotation;
  const { id, date } = quotation.case;
  const source = [formatRulingName(quotation.case), date && formatDate(date), formatLocation(quotation)];
  return h(
    "figure.quotation",
    h(
      "blockquote",
      { lang: "pt-BR" },
      /^\p{Ll}/u.test(text) && "… ",
      renderHighlightedText(text, [{ start: highlight[0], end: highlight[1], kind: "word" }]),
      /[\p{L}\d,]$/u.test(text) && "\u00a0…",
    ),
    h(
      "figcaption.small",
      h(
        "a",
        { href: buildFragmentUrl(`/cases/${id}`, { passage: `${start}-${end}` }) },
        source.filter(Boolean).join(" · "),
      ),
    ),
  );
}
