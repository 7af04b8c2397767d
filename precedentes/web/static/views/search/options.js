// Conversion between the search state and the API's search options.

import { FACETS, FORM_FILTERS } from "./state.js";

const DEFAULT_CURRENCY = "BRL";
// By state key: the API filter that takes its value in a list.
const LIST_FILTERS = { section: "section", rapporteur_name: "rapporteur", penalty: "penalty" };
const AMOUNT_FILTERS = ["min_amount", "max_amount"];
const DATE_FILTERS = ["date_from", "date_to"];
const VALUE_FACETS = FACETS.filter((name) => name !== "year");

/** Returns the API filters in `state.other_filters`. An edited URL may hold any text there. */
export function parseOtherFilters({ other_filters }) {
  try {
    const filters = JSON.parse(other_filters ?? "{}");
    return filters?.constructor === Object ? filters : {};
  } catch {
    return {};
  }
}

export const formatOtherFilters = (filters) => (Object.keys(filters).length ? JSON.stringify(filters) : null);

/** Builds the search options. Facets are post-filters (`narrow`), so their counts match the result list. */
export function buildSearchOptions(state) {
  const { year, norms = [], sort, depth } = state;
  const filters = { ...parseOtherFilters(state), in_force: Boolean(state.in_force) };
  for (const [key, name] of Object.entries(LIST_FILTERS)) if (state[key]) filters[name] = [state[key]];
  for (const name of [...AMOUNT_FILTERS, ...DATE_FILTERS]) if (state[name]) filters[name] = state[name];
  const narrow = { norm: norms.slice(-1).map(({ value }) => value) };
  for (const name of VALUE_FACETS) if (state[name]) narrow[name] = [state[name]];
  if (year) Object.assign(narrow, getYearRange(year));
  return { filters, narrow, sort: sort || null, depth: Number(depth) || null };
}

const getYearRange = (year) => ({ date_from: `${year}-01-01`, date_to: `${year}-12-31` });

/**
 * Returns the part of `state` that a new query keeps: the form's filters, the court and the rapporteur.
 * Those two facets become filters, because the new query must search all of their cases.
 */
export function getPersistentFilters(state) {
  const filters = Object.fromEntries(FORM_FILTERS.map((name) => [name, state[name]]));
  const otherFilters = { ...parseOtherFilters(state), ...(state.court && { court: [state.court] }) };
  return {
    ...filters,
    rapporteur_name: state.rapporteur || state.rapporteur_name,
    other_filters: formatOtherFilters(otherFilters),
  };
}

/** Returns the state that runs a saved search. It is the inverse of `buildSearchOptions`. */
export function buildSavedState({ query, norm_labels }) {
  const { text, expression, like, sort } = query;
  const [filters, narrow] = [query.filters, query.narrow].map(removeDefaultFilters);
  const state = { q: text ?? expression, mode: expression && "expression", like, norms: [] };
  function moveFilter(source, name, key, value) {
    state[key] = value;
    delete source[name];
  }
  for (const [key, name] of Object.entries(LIST_FILTERS))
    if (filters[name]?.length === 1) moveFilter(filters, name, key, filters[name][0]);
  for (const name of [...AMOUNT_FILTERS, ...DATE_FILTERS, "in_force"])
    if (name in filters) moveFilter(filters, name, name, String(filters[name]));
  for (const name of VALUE_FACETS)
    if (narrow[name]?.length === 1) moveFilter(narrow, name, name, narrow[name][0]);
  if (narrow.norm?.length === 1 && norm_labels.length)
    moveFilter(narrow, "norm", "norms", [{ value: narrow.norm[0], label: norm_labels[0].label }]);
  const year = narrow.date_from?.slice(0, 4);
  if (DATE_FILTERS.every((name) => narrow[name] === getYearRange(year)[name]))
    for (const name of DATE_FILTERS) moveFilter(narrow, name, "year", year);
  return {
    ...state,
    sort: sort === "relevance" ? null : sort,
    other_filters: formatOtherFilters({ ...narrow, ...filters }),
  };
}

const removeDefaultFilters = (filters) =>
  Object.fromEntries(
    Object.entries(filters).filter(
      ([, value]) => ![null, false, DEFAULT_CURRENCY].includes(value) && value.length !== 0,
    ),
  );
