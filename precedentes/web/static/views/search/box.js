// The query input, which accepts keywords, a pasted case, an expression or a file.

import { $, $$, setChildren } from "../../lib/dom.js";
import { renderError, runAction, showToast } from "../../lib/feedback.js";
import { bindFileInput } from "../../lib/files.js";
import { createSignalFactory } from "../../lib/http.js";
import { renderProgress } from "../../lib/jobs.js";
import { api } from "../../lib/session.js";
import { t } from "../../lib/translations.js";
import { getPersistentFilters } from "./options.js";
import { getState, pushState } from "./state.js";

const form = $("#box");
const queryInput = $("#query");
const errorContainer = $("#box-problem");
const nextFileSignal = createSignalFactory();

export function showQuery({ q, mode }) {
  nextFileSignal(); // aborts a pending file upload, whose response would replace this search
  if (queryInput.value.trim() !== (q ?? "")) queryInput.value = q ?? "";
  form.elements.mode.value = mode === "expression" ? mode : "text";
  showMode();
  queryInput.removeAttribute("aria-invalid");
  setChildren(errorContainer);
}

/** Shows `error`, and selects the query token at its `position` parameter, if it has one. */
export function showQueryError(error) {
  setChildren(errorContainer, renderError(error));
  queryInput.setAttribute("aria-invalid", true);
  const position = error.details?.parameters?.position;
  const prefix = Array.from(queryInput.value.trim())
    .slice(0, position ? position - 1 : Infinity)
    .join("");
  const start = queryInput.value.search(/\S/) + prefix.length;
  queryInput.focus();
  queryInput.setSelectionRange(
    start,
    start + /^([()"]|[^\s()]*)/.exec(queryInput.value.slice(start))[0].length,
  );
}

function showMode() {
  const mode = form.elements.mode.value;
  queryInput.placeholder = t(`box.${mode}_hint`);
  $("#box-help").hidden = mode !== "expression";
}

const submitQuery = (query) => pushState({ ...getPersistentFilters(getState()), ...query });

function searchByFile([file, ...otherFiles]) {
  runAction(async () => {
    const body = new FormData();
    body.append("file", file);
    setChildren(errorContainer, renderProgress(t("subject.reading", { name: file.name })));
    const { infractions } = await api("/search/split", { body, signal: nextFileSignal() });
    submitQuery({ file: { name: file.name, infractions } });
    if (otherFiles.length) showToast(t("box.one_file"));
  }, errorContainer);
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const q = queryInput.value.trim();
  if (q) submitQuery({ q, mode: form.elements.mode.value === "expression" ? "expression" : null });
  else submitQuery({ sort: "date" });
});
for (const button of $$("[data-browse]"))
  button.addEventListener("click", () => submitQuery({ sort: button.dataset.browse }));
form.addEventListener("change", showMode);
queryInput.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  form.requestSubmit();
});
$("#pick").addEventListener("click", () => $("#file").click());
bindFileInput(form, $("#file"), searchByFile);
