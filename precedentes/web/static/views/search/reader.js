// A dialog that shows a precedent in the reader, beside the query case.

import { renderCitationButton, renderOriginalLink } from "../../lib/actions.js";
import { renderCaseMetadata } from "../../lib/cases.js";
import { showDialog } from "../../lib/dialogs.js";
import { h, preserveFocus, setChildren } from "../../lib/dom.js";
import { loadContent } from "../../lib/feedback.js";
import { createSignalFactory } from "../../lib/http.js";
import { renderIcon } from "../../lib/icons.js";
import { getNormSpans, renderParagraphs } from "../../lib/marked.js";
import { renderCitedRulings, renderPanel, renderTimeline } from "../../lib/reader/links.js";
import { getPassageSpan, projectCaseSpan } from "../../lib/reader/spans.js";
import { fetchReading, renderReader } from "../../lib/reader.js";
import { renderOutcomeLine } from "../../lib/rulings.js";
import { t } from "../../lib/translations.js";
import { buildHitUrl, renderNorms, renderPassages } from "./hit.js";
import { getState } from "./state.js";

/** Opens the dialog on `initialHit`, at `initialPassage` if it is given. */
export function openReader(initialHit, hits, queryCase, judgements, initialPassage = null) {
  const nextSignal = createSignalFactory();
  const [toolbar, precedentPane] = [h("header.row.spread"), renderPane(t("reader.precedent"))];
  const queryPane = queryCase && renderPane(t("reader.new_case"));
  if (queryPane)
    setChildren(
      queryPane,
      renderHeading(t("reader.new_case"), queryCase),
      renderParagraphs(queryCase.text, getNormSpans(queryCase.norms)),
    );
  const dialog = h(
    "dialog.reader",
    { "aria-label": t("reader.label"), class: queryPane ? "paired" : null },
    toolbar,
    h("div.panes", queryPane, precedentPane),
  );

  async function showHit(index, passage = null) {
    const [hit, body] = [hits[index], h("div.stack")];
    preserveFocus(() => setChildren(toolbar, renderPager(index), renderActions(hit)));
    setChildren(
      precedentPane,
      renderHeading(t("reader.precedent"), hit),
      renderCaseMetadata(hit),
      renderOutcomeLine(hit),
      renderNorms(hit),
      renderLinks(hit),
      body,
    );
    precedentPane.scrollTop = 0;
    let showPassage;
    await loadContent(body, async () => {
      const query = buildReaderQuery(queryCase);
      const rendered = renderBody(hit, await fetchReading(hit.id, query, nextSignal()), query);
      showPassage = rendered.showPassage;
      return rendered.content;
    });
    if (passage) showPassage?.(passage);
  }

  const renderPagerButton = (targetIndex, name) =>
    h(
      "button.button.small",
      {
        type: "button",
        "aria-label": t(`reader.${name}`),
        "aria-disabled": !hits[targetIndex],
        "data-key": name,
        onclick: () => hits[targetIndex] && showHit(targetIndex),
      },
      renderIcon(name),
    );
  const renderPager = (index) =>
    h(
      "div.row",
      renderPagerButton(index - 1, "previous"),
      renderPagerButton(index + 1, "next"),
      h("span.muted.small", t("reader.place", { place: index + 1, total: hits.length })),
    );
  const renderActions = (hit, markButtons = judgements.renderButtons(hit)) =>
    h(
      "div.row",
      markButtons.length > 0 && [h("span.muted.small", t("mark.short_notice")), markButtons],
      h("button.button.small", { type: "button", onclick: () => dialog.close() }, t("action.close")),
    );

  showDialog(dialog);
  showHit(hits.indexOf(initialHit), initialPassage);
  precedentPane.focus();
}

function buildReaderQuery(queryCase) {
  const { q, mode } = getState();
  if (queryCase) return { text: queryCase.text };
  return q ? { [mode === "expression" ? "expression" : "text"]: q } : {};
}

/** Returns the reader's `content`, and a function that scrolls to one of the passages of `hit`. */
function renderBody(hit, reading, query) {
  const { readerText, toolbar, summaryPanels, textPanel, citingPanel } = renderReader(reading, query);
  // If the case was revised since the search, the passages' offsets are of another text.
  const passages = reading.case.id === hit.id ? hit.passages : [];
  const locatePassage = (passage) =>
    passages.includes(passage) ? projectCaseSpan(reading, getPassageSpan(passage)) : [];
  const showPassage = (passage) => readerText.showSpans(locatePassage(passage));
  readerText.setLayer(
    "passages",
    passages.flatMap(locatePassage).map((span) => ({ ...span, kind: "stretch" })),
  );
  const passagesPanel =
    reading.outline.length > 0 &&
    passages.some(({ highlights }) => highlights.length > 0) &&
    renderPanel(t("reader.best_passages"), null, renderPassages(hit, passages, showPassage));
  const linkPanels = [renderTimeline(reading), citingPanel, renderCitedRulings(reading)];
  return { content: [toolbar, summaryPanels, passagesPanel, textPanel, linkPanels], showPassage };
}

const renderPane = (label) => h("section.pane.stack.tight", { tabindex: 0, "aria-label": label });

const renderHeading = (label, { title }) => h("div", h("p.eyebrow", label), h("h2.case-title", title));

const renderLinks = (hit) =>
  h(
    "div.row.links",
    renderCitationButton(hit),
    renderOriginalLink(hit),
    h("a.button.quiet.small", { href: buildHitUrl(hit) }, t("reader.page")),
  );
