// The panels that link a ruling to others: its matter's timeline, what it cites and what cites it.

import { buildFragmentUrl, renderCaseLink, renderOutcomeBadge } from "../cases.js";
import { h, setChildren } from "../dom.js";
import { loadContent, runAction } from "../feedback.js";
import { renderExpandableList } from "../lists.js";
import { formatRulingName, renderPassage, renderRulingList, renderRulingReference } from "../rulings.js";
import { api } from "../session.js";
import { formatDate, t } from "../translations.js";
import { formatSpan } from "./spans.js";

const [VISIBLE_RULING_COUNT, VISIBLE_PASSAGE_COUNT, CITING_PAGE_SIZE] = [5, 1, 5];

export const renderPanel = (title, action, ...content) =>
  h("section.card.stack.tight", h("div.row.spread", h("h2.eyebrow", title), action), content);

export function renderTimeline({ timeline, timeline_index }) {
  function renderStep(ruling) {
    const [name, isCurrent] = [formatRulingName(ruling), ruling === timeline[timeline_index]];
    return h(
      "li",
      { "aria-current": isCurrent ? "true" : null },
      h("p.muted.small", ruling.date ? formatDate(ruling.date) : t("reader.undated")),
      h("p", isCurrent ? h("strong", name) : renderCaseLink(ruling.case_id, name)),
      h("p.row.norms", ruling.outcomes.map(renderOutcomeBadge)),
    );
  }
  const visibleCount = timeline_index + VISIBLE_RULING_COUNT;
  return (
    timeline.length > 1 &&
    renderPanel(
      t("reader.timeline"),
      null,
      renderExpandableList(h("ol.plain.timeline"), timeline, renderStep, visibleCount),
    )
  );
}

export const renderCitedRulings = ({ cites }) =>
  cites.length > 0 && renderPanel(t("rulings.cites"), null, renderRulingList(cites, VISIBLE_RULING_COUNT));

/** Renders the documents that cite the ruling, with their passages, one page at a time. */
export function renderCitingRulings({ case: { id }, cited_by_count }) {
  if (!cited_by_count) return null;
  const [list, footer] = [h("ol.plain.stack.citing"), h("div")];
  async function loadNextPage() {
    const query = { offset: list.childElementCount, top: CITING_PAGE_SIZE };
    const { rulings, total } = await api(`/cases/${id}/cited-by`, { query });
    list.append(...rulings.map(renderCitingRuling));
    const onclick = async ({ currentTarget }) => {
      currentTarget.disabled = true;
      await runAction(async () => setChildren(footer, await loadNextPage()));
      currentTarget.disabled = false;
      list.children[query.offset + rulings.length]?.querySelector("a").focus();
    };
    return (
      list.childElementCount < total &&
      h("button.button.small", { type: "button", onclick }, t("action.more"))
    );
  }
  const panel = renderPanel(t("rulings.cited_by_count", { n: cited_by_count }), null, list, footer);
  loadContent(footer, loadNextPage);
  return panel;
}

function renderCitingRuling(ruling) {
  const renderCitingPassage = (passage) =>
    renderPassage(passage, {
      href: buildFragmentUrl(`/cases/${passage.case_id}`, { span: formatSpan(passage) }),
    });
  return h(
    "li.stack.tight",
    h("p.row", renderRulingReference(ruling)),
    renderExpandableList(h("div.stack.tight"), ruling.passages, renderCitingPassage, VISIBLE_PASSAGE_COUNT),
  );
}
