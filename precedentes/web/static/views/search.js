// The search view. Controls update the state, and `renderPage` renders it.

import { $, h, preserveFocus, setChildren } from "../lib/dom.js";
import { renderError, renderSkeleton, runAction } from "../lib/feedback.js";
import { ApiError, createSignalFactory } from "../lib/http.js";
import { buildCollectionUrl, collection, collections, hasRole } from "../lib/session.js";
import { t } from "../lib/translations.js";
import { showQuery, showQueryError } from "./search/box.js";
import { showFacets } from "./search/facets.js";
import { renderActiveFilters, showFilters } from "./search/filters.js";
import { Judgements } from "./search/marks.js";
import { buildSearchOptions } from "./search/options.js";
import { loadPosition, restorePosition, stopTrackingPosition } from "./search/position.js";
import { fetchFirstHits, renderResults } from "./search/results.js";
import { showSavedSearches } from "./search/saved.js";
import { getState, subscribeToState } from "./search/state.js";
import { hasList, loadSubject, withPastedCase } from "./search/subject.js";
import { showTray } from "./search/tray.js";

const [resultsSection, results] = [$("#found"), $("#results")];
const nextSearchSignal = createSignalFactory();

async function renderPage(state) {
  const signal = nextSearchSignal();
  stopTrackingPosition();
  showQuery(state);
  showFilters(state);
  resultsSection.hidden = !hasList(state);
  $("#ask").classList.toggle("idle", resultsSection.hidden);
  showSavedSearches(resultsSection.hidden, signal);
  if (resultsSection.hidden) return clearResults();
  if (!results.hasChildNodes()) setChildren(results, renderSkeleton());
  results.ariaBusy = true;
  try {
    await runSearch(state, signal);
  } catch (error) {
    if (!signal.aborted) showSearchError(state, error);
  }
  if (!signal.aborted) results.ariaBusy = false;
}

async function runSearch(state, signal) {
  const baseSubject = await loadSubject(state, signal);
  const judgements = new Judgements(baseSubject.query, () =>
    getState().refine ? renderPage(getState()) : showTray(judgements.count),
  );
  if (state.refine) await judgements.load(signal);
  const options = { ...buildSearchOptions(state), ...judgements.feedbackOptions, include_text: false };
  const fetchPage = (paging) => baseSubject.search({ ...options, ...paging }, signal);
  const position = loadPosition(state);
  const firstPage = await fetchFirstHits(state, fetchPage, position?.hitCount);
  const subject = withPastedCase(baseSubject, firstPage);
  preserveFocus(() => {
    setChildren($("#subject"), subject.panel);
    showFacets(state, firstPage);
    setChildren(results, renderResults(state, firstPage, subject, judgements, fetchPage));
  });
  restorePosition(state, position);
  if (state.refine) showTray(judgements.count);
  else runAction(() => judgements.load(signal).then(() => showTray(judgements.count))); // not awaited
}

function clearResults() {
  for (const element of [$("#subject"), $("#facets"), results]) setChildren(element);
  showTray(0);
}

function showSearchError(state, error) {
  clearResults();
  const { field, cause } = error.details?.parameters ?? {};
  const isFilterError = /^body\.(filters|narrow)/.test(field);
  resultsSection.hidden = Boolean(state.q) && error.status === 422 && !isFilterError;
  if (resultsSection.hidden) showQueryError(error);
  else
    setChildren(
      results,
      renderError(isFilterError ? new ApiError(error.status, cause) : error, () => renderPage(state)),
      renderActiveFilters(state),
    );
}

function showCollectionSize() {
  const caseCount = collections.find(({ name }) => name === collection)?.cases;
  $(".browse").hidden = !caseCount;
  const uploadLink =
    hasRole("ingest") && h("a", { href: buildCollectionUrl("/documents") }, t("add_documents"));
  setChildren(
    $("#extent"),
    caseCount ? t("extent", { n: caseCount, name: collection }) : [t("no_cases"), " ", uploadLink],
  );
}

showCollectionSize();
subscribeToState(renderPage);
if (resultsSection.hidden) $("#query").focus();
