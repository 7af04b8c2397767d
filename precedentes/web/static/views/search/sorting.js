// The control that orders the results, and the notice about which cases a ranked query sorts.

import { h } from "../../lib/dom.js";
import { renderNotice } from "../../lib/feedback.js";
import { t } from "../../lib/translations.js";
import { SORT_ORDERS, updateState } from "./state.js";
import { hasQuery } from "./subject.js";

const MAX_EXPRESSION_WORDS = 8;
const WORD_PATTERN = /\p{N}+(?:[.,]\p{N}+)*|\p{L}{3,}/gu; // shorter words are articles and prepositions
const OPERATOR_PATTERN = /^(n[aã]o|(adj|prox)\d*)$/i;

export const renderSortControl = (state) =>
  h(
    "label.row.small.sort",
    t("sort.label"),
    h(
      "select",
      { "data-key": "sort", onchange: ({ target }) => updateState({ sort: target.value || null }) },
      hasQuery(state) && h("option", { value: "" }, t("sort.relevance")),
      SORT_ORDERS.map((value) => h("option", { value, selected: value === state.sort }, t(`sort.${value}`))),
    ),
  );

/** Says that only `caseCount` related cases are sorted. For a few words, it offers every case that has them. */
export function renderRelatedOnlyNotice(state, caseCount) {
  const words = state.q?.match(WORD_PATTERN) ?? [];
  const expression = words.map((word) => (OPERATOR_PATTERN.test(word) ? `"${word}"` : word)).join(" e ");
  return renderNotice(
    "info",
    h("p", t("sort.related_only", { n: caseCount })),
    words.length > 0 &&
      words.length <= MAX_EXPRESSION_WORDS &&
      h(
        "button.button.small",
        { type: "button", onclick: () => updateState({ q: expression, mode: "expression", refine: null }) },
        t("sort.all_words"),
      ),
  );
}
