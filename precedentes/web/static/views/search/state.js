// The search state, stored in `history.state` and mirrored in the URL so that it can be shared.
// Ids go in the query string. User input goes in the fragment, which is not sent to the server.

import { buildCollectionUrl } from "../../lib/session.js";

const MAX_FRAGMENT_LENGTH = 20_000;
export const SORT_ORDERS = ["date", "date_asc", "citations"]; // besides relevance, which is null
export const FACETS = ["court", "rapporteur", "outcome", "year", "type", "party", "subject", "group"];
// The names of the filter form's controls.
export const FORM_FILTERS = [
  "section",
  "rapporteur_name",
  "penalty",
  "min_amount",
  "max_amount",
  "date_from",
  "date_to",
  "in_force",
];
const FRAGMENT_KEYS = [
  "q",
  "mode",
  "document",
  "infraction",
  "sort",
  "depth",
  "other_filters", // API filters that have no control, as JSON
  ...FORM_FILTERS,
  ...FACETS,
];

/**
 * Returns the state: at most one of `q`, `like`, `document` and `file`, plus any of `FRAGMENT_KEYS`, `refine`,
 * `norms`, the path of `{ value, label }` from a law down to the selected provision, and `entryId`, which
 * identifies the history entry. `sort` without a query browses the collection.
 */
export function getState() {
  if (!history.state) history.replaceState(withEntryId(parseStateFromUrl()), "");
  return history.state;
}

const withEntryId = (state) => ({ ...state, entryId: `${Date.now()}-${Math.random()}` });

function parseStateFromUrl() {
  const fragment = new URLSearchParams(location.hash.slice(1));
  const state = Object.fromEntries([...fragment].filter(([name]) => FRAGMENT_KEYS.includes(name)));
  if (!SORT_ORDERS.includes(state.sort)) state.sort = null;
  const labels = fragment.getAll("label");
  const norms = fragment.getAll("norm").map((value, index) => ({ value, label: labels[index] ?? value }));
  return { ...state, norms, like: new URLSearchParams(location.search).get("like") };
}

function buildStateUrl(state) {
  const entries = [
    ...FRAGMENT_KEYS.filter((name) => state[name]).map((name) => [name, state[name]]),
    ...(state.norms ?? []).flatMap(({ value, label }) => [
      ["norm", value],
      ["label", label],
    ]),
  ];
  const fragment = String(new URLSearchParams(entries));
  const isShareable = fragment && !state.file && fragment.length <= MAX_FRAGMENT_LENGTH;
  return buildCollectionUrl("/", { like: state.like }) + (isShareable ? `#${fragment}` : "");
}

let listener;

export function subscribeToState(onChange) {
  listener = onChange;
  addEventListener("popstate", () => onChange(getState()));
  onChange(getState());
}

export function pushState(state) {
  history.pushState(withEntryId(state), "", buildStateUrl(state));
  listener(getState());
}

export const updateState = (changes) => pushState({ ...getState(), ...changes });

const buildEmptyValues = (names) => Object.fromEntries(names.map((name) => [name, null]));

export const EMPTY_FACETS = { norms: [], ...buildEmptyValues(FACETS) };
export const EMPTY_FILTERS = { ...EMPTY_FACETS, ...buildEmptyValues([...FORM_FILTERS, "other_filters"]) };

export const isFiltered = (state) => Object.keys(EMPTY_FILTERS).some((name) => state[name]?.length);
