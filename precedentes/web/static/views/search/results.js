// The result list and its pagination.

import { $, h, setChildren } from "../../lib/dom.js";
import { announceStatus, renderEmptyState, renderNotice, runAction } from "../../lib/feedback.js";
import { renderMessage } from "../../lib/messages.js";
import { t } from "../../lib/translations.js";
import { renderActiveFilters } from "./filters.js";
import { renderHitCard } from "./hit.js";
import { openReader } from "./reader.js";
import { renderSaveButton } from "./saved.js";
import { renderRelatedOnlyNotice, renderSortControl } from "./sorting.js";
import { isFiltered, updateState } from "./state.js";

const MAX_DEPTH = 2000;
const MAX_PAGE_SIZE = 1000;
const RANKED_PAGE_SIZE = 10;
const SORTED_PAGE_SIZE = 20; // the cases of one document share a row

const getPageSize = ({ sort }) => (sort ? SORTED_PAGE_SIZE : RANKED_PAGE_SIZE);

const getNextOffset = ({ hits, ranked_count }) =>
  hits.at(-1)?.rank < ranked_count ? hits.at(-1).rank : null;

/** Resolves to the first page with facets, extended to `hitCount` hits. `fetchPage` takes paging options. */
export async function fetchFirstHits(state, fetchPage, hitCount = 0) {
  const getTop = (listedCount) =>
    Math.min(Math.max(hitCount - listedCount, getPageSize(state)), MAX_PAGE_SIZE);
  const firstPage = await fetchPage({ top: getTop(0), facets: true });
  let lastPage = firstPage;
  while (firstPage.hits.length < hitCount && getNextOffset(lastPage)) {
    lastPage = await fetchPage({ offset: getNextOffset(lastPage), top: getTop(firstPage.hits.length) });
    firstPage.hits.push(...lastPage.hits);
  }
  return firstPage;
}

/** Renders the results, starting with `firstPage`. `fetchPage({ offset, top })` fetches another page. */
export function renderResults(state, firstPage, subject, judgements, fetchPage) {
  const [hits, list, footer] = [[], h("ol.plain.stack"), h("div.row.further")];
  const listedIds = new Set();
  const openHit = (hit, passage) => openReader(hit, hits, subject.case, judgements, passage);

  function appendHit(hit) {
    const card = renderHitCard(hit, judgements, openHit, Boolean(subject.case));
    card.dataset.caseId = hit.id;
    if (state.sort && isSameDocument(hit, hits.at(-1))) appendToDocumentGroup(list, card);
    else list.append(card);
    hits.push(hit);
    listedIds.add(hit.id);
    return card;
  }

  function appendPage(page) {
    const cards = page.hits.flatMap((hit) => (listedIds.has(hit.id) ? [] : appendHit(hit)));
    const nextOffset = getNextOffset(page);
    setChildren(
      footer,
      nextOffset
        ? renderButton(t("action.more"), () => runAction(() => loadNextPage(nextOffset)))
        : renderDepthButton(page),
    );
    return cards;
  }

  async function loadNextPage(offset) {
    const page = await fetchPage({ offset, top: getPageSize(state) });
    if (page.generation !== firstPage.generation) return updateState({}); // a refit changed the ranking
    const cards = appendPage(page);
    const card = cards.find(({ parentElement }) => parentElement === list) ?? cards[0];
    card?.closest("details")?.setAttribute("open", "");
    if (card) $("a", card).focus();
  }

  appendPage(firstPage);
  const summary = hits.length
    ? t(`results.${state.sort || "ranked"}`, { n: firstPage.total })
    : t("results.none");
  announceStatus(summary);
  return [
    h(
      "div",
      h(
        "div.row.spread",
        hits.length > 0 && h("h2", { id: "summary" }, summary),
        h("div.row", renderSortControl(state), renderSaveButton(state, subject)),
      ),
      hits.length > 0 && subject.query && h("p.muted.small", { id: "mark-notice" }, t("mark.notice")),
    ),
    renderActiveFilters(state),
    state.refine && judgements.count > 0 && renderNotice("info", t("mark.refined")),
    firstPage.ranked_count < firstPage.total &&
      renderNotice("info", t("results.partial", { n: firstPage.ranked_count })),
    firstPage.warning_details.map((warning) =>
      warning.code === "sorted_related_only"
        ? renderRelatedOnlyNotice(state, warning.parameters.count)
        : renderNotice("warning", renderMessage(warning)),
    ),
    hits.length
      ? list
      : renderEmptyState(summary, t(isFiltered(state) ? "results.none_filtered" : "results.none_advice")),
    footer,
  ];
}

// A file that holds a whole process has one `document_id` for all its documents.
const isSameDocument = (hit, other) =>
  ["document_id", "document_title", "date"].every((name) => hit[name] === other?.[name]);

/** Appends `card` to the collapsed group that follows its document's first card in `list`. */
function appendToDocumentGroup(list, card) {
  if (!list.lastElementChild.matches(".same-document"))
    list.append(h("li.same-document", h("details", h("summary"), h("ol.plain.stack"))));
  const [summary, cards] = $("details", list.lastElementChild).children;
  cards.append(card);
  setChildren(summary, t("results.same_document", { n: cards.childElementCount }));
}

const renderButton = (label, onclick) => h("button.button", { type: "button", onclick }, label);

const renderDepthButton = ({ more_if_deeper, depth }) =>
  more_if_deeper &&
  depth < MAX_DEPTH &&
  renderButton(t("results.deeper"), () => updateState({ depth: Math.min(4 * depth, MAX_DEPTH) }));
