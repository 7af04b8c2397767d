// Saved searches: the button that saves one, and the start page's list of what is new.

import { renderCaseLink, renderOutcomeBadge } from "../../lib/cases.js";
import { renderField, showFormDialog } from "../../lib/dialogs.js";
import { $, h, preserveFocus, setChildren } from "../../lib/dom.js";
import { renderNotice, runAction, showToast } from "../../lib/feedback.js";
import { renderMessage } from "../../lib/messages.js";
import { api, collection, collections } from "../../lib/session.js";
import { formatDate, t } from "../../lib/translations.js";
import { buildSavedState, buildSearchOptions } from "./options.js";
import { pushState } from "./state.js";

const MAX_NAME_LENGTH = 120;

const container = $("#saved");

/** Renders the button that saves the search. A dropped file is never stored, so it has none. */
export const renderSaveButton = (state, subject) =>
  !state.file && renderButton("save", t("saved.save"), () => showSaveDialog(state, subject));

function showSaveDialog(state, subject) {
  const { filters, narrow, sort } = buildSearchOptions(state);
  const suggestedName = (state.q || subject.case?.title || "").replace(/\s+/g, " ").slice(0, MAX_NAME_LENGTH);
  const input = h("input", {
    name: "name",
    value: suggestedName,
    required: true,
    maxlength: MAX_NAME_LENGTH,
  });
  showFormDialog(t("saved.save"), renderField(t("saved.name"), input, t("saved.notice")), async (fields) => {
    const query = { ...subject.query, filters, narrow, sort };
    await api("/saved-searches", { body: { name: fields.get("name"), query } });
    showToast(t("saved.done"));
  });
}

/** Loads and shows the saved searches and reversals if `isVisible`, and otherwise removes them. */
export function showSavedSearches(isVisible, signal) {
  setChildren(container);
  if (isVisible && collections.some(({ name }) => name === collection))
    runAction(() => loadSavedSearches(signal), container);
}

async function loadSavedSearches(signal) {
  const { searches, reversals } = await api("/saved-searches", { signal });
  /** Returns a click handler that sends a request and then loads the list again. */
  const bindRequest = (path, options) => () =>
    runAction(async () => {
      await api(path, options);
      await loadSavedSearches(signal);
      if (document.activeElement === document.body) container.focus(); // the button is gone
    });
  preserveFocus(() =>
    setChildren(
      container,
      renderSection(
        t("saved.reversals"),
        reversals.map((reversal) => renderReversal(reversal, bindRequest)),
      ),
      renderSection(
        t("saved.title"),
        searches
          .toSorted((a, b) => Number(b.new_count > 0) - Number(a.new_count > 0))
          .map((search) => renderSearch(search, bindRequest)),
      ),
    ),
  );
}

const renderSection = (title, items) =>
  items.length > 0 &&
  h("section.card", { "aria-label": title }, h("h2.eyebrow", title), h("ul.plain.saved-items", items));

function renderReversal({ precedent, ruling, outcomes, confirmed }, bindRequest) {
  const markSeen = bindRequest("/reversals/seen", { body: { case_id: precedent.case_id } });
  return h(
    "li.stack.tight",
    h(
      "div.saved-heading",
      renderRuling(precedent),
      renderButton(`seen ${precedent.case_id}`, t("saved.acknowledge"), markSeen),
    ),
    h(
      "p.row.small",
      outcomes.map(renderOutcomeBadge),
      ruling ? renderRuling(ruling) : h("span.muted", t("saved.entered_by_staff")),
    ),
    !confirmed && h("p.muted.small", t("saved.unconfirmed")),
  );
}

function renderSearch(search, bindRequest) {
  const { id, name, new_count, new_matches, warning_details } = search;
  const bindSeen = (case_ids) => bindRequest(`/saved-searches/${id}/seen`, { body: { case_ids } });
  const deleteSearch = bindRequest(`/saved-searches/${id}`, { method: "DELETE" });
  return h(
    "li.stack.tight",
    h(
      "div.saved-heading",
      h(
        "div.row",
        h("button.saved-name", { type: "button", onclick: () => pushState(buildSavedState(search)) }, name),
        new_count > 0 && h("span.badge.info", t("saved.new_count", { n: new_count })),
        new_count === 0 && h("span.muted.small", t("saved.nothing_new")),
      ),
      renderButton(`delete ${id}`, t("saved.delete"), deleteSearch, {
        class: "quiet",
        "aria-label": t("saved.delete_named", { name }),
      }),
    ),
    warning_details.map((warning) => renderNotice("warning", renderMessage(warning))),
    new_matches.length > 0 && [
      h(
        "ul.plain.stack.tight.small",
        new_matches.map((match) => h("li", renderRuling(match))),
      ),
      h(
        "div.row",
        renderButton(
          `seen ${id}`,
          t("saved.mark_seen", { n: new_matches.length }),
          bindSeen(new_matches.map(({ case_id }) => case_id)),
        ),
        new_count > new_matches.length &&
          renderButton(`seen all ${id}`, t("saved.mark_all_seen", { n: new_count }), bindSeen(null)),
      ),
    ],
  );
}

const renderRuling = ({ case_id, title, date }) =>
  h("span", renderCaseLink(case_id, title), date && h("span.muted", ` · ${formatDate(date)}`));

const renderButton = (key, label, onclick, attributes) =>
  h("button.button.small", { type: "button", "data-key": key, onclick, ...attributes }, label);
