// The length and the scroll position of each history entry's list, so that Back and reload return to them.
// The browser cannot restore the position itself, because the list is fetched after the page loads.

import { $, $$ } from "../../lib/dom.js";

const STORAGE_KEY = "precedentes.positions";
const MAX_STORED_ENTRIES = 100;

let trackedEntryId = null; // of the list on display; null while one is loading

history.scrollRestoration = "manual";
addEventListener("pagehide", savePosition);
document.addEventListener("visibilitychange", savePosition); // a background tab may be discarded

const loadPositions = () => JSON.parse(sessionStorage.getItem(STORAGE_KEY)) ?? [];

export const loadPosition = (state) => loadPositions().find(({ entryId }) => entryId === state.entryId);

/** Saves the position of the list on display, which is about to be replaced. */
export function stopTrackingPosition() {
  savePosition();
  trackedEntryId = null;
}

function savePosition() {
  if (!trackedEntryId) return;
  const cards = $$("#results [data-case-id]");
  // Heights change with the window and with expanded rows, so the position is relative to a card.
  const anchor = cards.findLast((card) => card.checkVisibility() && card.getBoundingClientRect().top <= 0);
  const position = {
    entryId: trackedEntryId,
    hitCount: cards.length,
    expandedIds: $$("#results .same-document [open] > ol > :first-child").map((card) => card.dataset.caseId),
    anchorId: anchor?.dataset.caseId,
    anchorTop: anchor?.getBoundingClientRect().top,
    scrollTop: scrollY,
  };
  const others = loadPositions().filter(({ entryId }) => entryId !== trackedEntryId);
  sessionStorage.setItem(STORAGE_KEY, JSON.stringify([...others, position].slice(-MAX_STORED_ENTRIES)));
}

/** Scrolls the newly displayed list of `state` to `position`, or to its start if it has none. */
export function restorePosition(state, position) {
  trackedEntryId = state.entryId;
  if (!position) {
    if ($("#results").getBoundingClientRect().top < 0) $("#found").scrollIntoView();
    return;
  }
  const findCard = (id) => $(`#results [data-case-id="${id}"]`);
  for (const id of position.expandedIds) findCard(id)?.closest("details")?.setAttribute("open", "");
  const anchor = findCard(position.anchorId);
  const top = anchor ? scrollY + anchor.getBoundingClientRect().top - position.anchorTop : position.scrollTop;
  scrollTo({ top, behavior: "instant" });
}
