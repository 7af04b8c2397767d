// The current user and collection. Top-level `await` delays importing modules until both are loaded.

import { $, setChildren } from "./dom.js";
import { renderError } from "./feedback.js";
import { buildUrl, sendRequest } from "./http.js";

const ROLES = ["read", "ingest", "admin"];
const COLLECTION_STORAGE_KEY = "precedentes.collection";
const QUERY_CASE_STORAGE_KEY = "precedentes.case";

export const [currentUser, collections] = await Promise.all([
  sendRequest("/me"),
  sendRequest("/collections"),
]).catch((error) => {
  setChildren(
    $("#main"),
    renderError(error, () => location.reload()),
  );
  throw error;
});

export const urlParameters = new URLSearchParams(location.search);

const collectionNames = collections.map(({ name }) => name);

/** The current collection's name; null until the first document is ingested. */
export const collection =
  urlParameters.get("collection") ??
  [localStorage.getItem(COLLECTION_STORAGE_KEY), "default", collectionNames[0]].find((name) =>
    collectionNames.includes(name),
  ) ??
  null;

/** The `sessionStorage` key of the ids that are ticked in search results. */
export const SELECTION_STORAGE_KEY = `precedentes.chosen.${collection}`;

export const hasRole = (role) => ROLES.indexOf(currentUser.role) >= ROLES.indexOf(role);

/**
 * Sends an API request for the current collection.
 * @param {string} path
 * @param {import("./http.js").RequestOptions} [options]
 */
export const api = (path, options = {}) =>
  sendRequest(path, { ...options, query: { collection, ...options.query } });

/** Builds a URL in the current collection. `ids` reaches the server, so it must not contain query text. */
export const buildCollectionUrl = (path, ids = {}) => buildUrl(path, { ...ids, collection });

export function selectCollection(name) {
  localStorage.setItem(COLLECTION_STORAGE_KEY, name);
  const path = $(".top nav [aria-current]")?.pathname ?? "/";
  location.assign(buildUrl(path, { collection: name }));
}

/** Stores the `text` of an unindexed case in `sessionStorage`, to pass it to another view. */
export const saveQueryCase = (text, process_number) =>
  sessionStorage.setItem(QUERY_CASE_STORAGE_KEY, JSON.stringify({ text, process_number }));

export const loadQueryCase = () => JSON.parse(sessionStorage.getItem(QUERY_CASE_STORAGE_KEY));
