// The card of one search hit: what the case is about, how it ended, and the passages that match.

import {
  renderAnalyticsLinks,
  renderCitationButton,
  renderOriginalLink,
  renderRevokedChips,
  renderSimilarLink,
} from "../../lib/actions.js";
import { buildFragmentUrl, renderCaseMetadata } from "../../lib/cases.js";
import { h } from "../../lib/dom.js";
import { renderIcon } from "../../lib/icons.js";
import { renderExpandableList } from "../../lib/lists.js";
import { formatSpan, getPassageSpan } from "../../lib/reader/spans.js";
import { renderHistory, renderOutcomeLine, renderPassage } from "../../lib/rulings.js";
import { renderSanctionSummary } from "../../lib/sanctions.js";
import { t } from "../../lib/translations.js";
import { getState } from "./state.js";
import { renderSelectionCheckbox } from "./tray.js";
import { renderScoreExplanation } from "./why.js";

const MAX_LINKED_QUERY_LENGTH = 2000;
const VISIBLE_NORM_COUNT = 4;

/** Builds the URL of the case view of `hit`, with the typed query, and at `passage` if it is given. */
export function buildHitUrl(hit, passage) {
  const { q, mode } = getState();
  const query = q?.length <= MAX_LINKED_QUERY_LENGTH ? { q, mode: mode === "expression" && mode } : {};
  return buildFragmentUrl(`/cases/${hit.id}`, {
    ...query,
    passage: passage && formatSpan(getPassageSpan(passage)),
  });
}

/** Returns the attributes of a link to `hit` that calls `onOpen`, unless it is opened in another tab. */
function buildHitLink(hit, passage, onOpen) {
  const onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    onOpen(passage);
  };
  return { href: buildHitUrl(hit, passage), onclick };
}

/** `openHit(hit, passage)` opens the reader. */
export function renderHitCard(hit, judgements, openHit, hasQueryCase) {
  const openPassage = (passage) => openHit(hit, passage);
  const isRanked = Object.keys(hit.signals).length > 0;
  const passages = isRanked ? hit.passages : hit.passages.filter(({ section }) => section !== "headnote");
  const namesParties = hit.sanctions.some((row) => row.party);
  return h(
    "li.card.hit",
    h("div.margin", h("span.ordinal", hit.rank), renderSelectionCheckbox(hit)),
    h(
      "article.stack.tight",
      h(
        "header",
        h("h3.case-title", h("a", buildHitLink(hit, null, openPassage), hit.title)),
        renderCaseMetadata(hit, namesParties ? [] : hit.parties),
        h(
          "button.button.small",
          { type: "button", onclick: () => openHit(hit) },
          renderIcon(hasQueryCase ? "columns" : "file"),
          t(hasQueryCase ? "hit.compare" : "hit.read"),
        ),
      ),
      renderHeadnote(hit, passages),
      renderOutcomeLine(
        hit,
        hit.repeats.length > 0 && h("span.muted", t("hit.repeats", { n: hit.repeats.length })),
      ),
      renderSanctionSummary(hit.sanctions),
      renderHistory(hit),
      renderPassages(hit, passages, openPassage),
      isRanked && passages[0]?.highlights.length === 0 && h("p.muted.small", t("hit.by_meaning")),
      renderNorms(hit),
      isRanked && renderScoreExplanation(hit),
      h(
        "div.row.spread.foot",
        h("div.row", judgements.renderButtons(hit)),
        h(
          "div.row.links",
          renderCitationButton(hit),
          renderOriginalLink(hit),
          renderSimilarLink(hit),
          renderAnalyticsLinks(hit),
        ),
      ),
    ),
  );
}

/** Renders the start of the headnote, unless one of `passages` shows it. A title may be only a provision. */
function renderHeadnote({ headnote }, passages) {
  const opening = headnote?.slice(0, 60);
  return (
    headnote &&
    !passages.some(({ text }) => text.replaceAll("\n", " ").includes(opening)) &&
    h("p.about", { lang: "pt-BR", title: headnote }, headnote)
  );
}

export const renderNorms = (hit) =>
  h(
    "div.row.norms",
    hit.shared_norms.length > 0 && [
      h("span.muted.small", t("hit.shared_norms")),
      renderExpandableList(
        h("span.row.norms"),
        hit.shared_norms,
        ({ label }) => h("span.chip", label),
        VISIBLE_NORM_COUNT,
      ),
    ],
    renderRevokedChips(hit),
  );

export const renderPassages = (hit, passages, onOpen) =>
  passages
    .toSorted((a, b) => a.start - b.start)
    .map((passage) => renderPassage(passage, buildHitLink(hit, passage, onOpen)));
