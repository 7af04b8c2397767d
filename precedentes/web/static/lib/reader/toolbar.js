// The reader's toolbar: finding words, stepping through the matches, and searching by a paragraph.

import { h, setChildren } from "../dom.js";
import { runAction, showToast } from "../feedback.js";
import { createSignalFactory } from "../http.js";
import { renderIcon } from "../icons.js";
import { formatLocation } from "../rulings.js";
import { api } from "../session.js";
import { t } from "../translations.js";
import { showAuthorities } from "./authorities.js";
import { getChargeSpans } from "./spans.js";

const MAX_EDITABLE_QUERY_LENGTH = 500;

/** Renders the toolbar of `readerText`. Without a query, it steps through the chosen charge's spans. */
export function renderToolbar(reading, readerText, query, outlineSelect) {
  const queryText = query.expression ?? query.text ?? "";
  const isEditable = queryText.length <= MAX_EDITABLE_QUERY_LENGTH;
  const input = h("input", {
    type: "search",
    "aria-label": t("reader.find"),
    placeholder: t(isEditable ? "reader.find" : "reader.like_case"),
    value: isEditable ? queryText : null,
  });
  const status = h("span.muted.small", { role: "status" });
  const stepButtons = [renderStepButton(-1, "up", "previous"), renderStepButton(1, "down", "next")];
  const nextSignal = createSignalFactory();
  let [stops, submittedValue] = [[], input.value];

  function renderStepButton(step, iconName, name) {
    const attributes = { type: "button", "aria-label": t(`reader.${name}_match`) };
    return h("button.button.small", { ...attributes, onclick: () => showStop(step) }, renderIcon(iconName));
  }

  function setMatches(matches, hasQuery) {
    stops = hasQuery ? matches : getChargeSpans(reading);
    readerText.setMatches(matches);
    readerText.showSpans([]);
    for (const button of stepButtons) button.hidden = !stops.length;
    const countKey = hasQuery ? "reader.matches" : "reader.charge_spans";
    setChildren(status, stops.length ? t(countKey, { n: stops.length }) : hasQuery && t("reader.no_matches"));
  }

  /** Shows the stop after or before the offset that was last shown, and wraps at the ends. */
  function showStop(step) {
    if (!stops.length) return;
    const { currentOffset } = readerText;
    const stop =
      step > 0
        ? (stops.find(({ start }) => start > currentOffset) ?? stops[0])
        : (stops.findLast(({ start }) => start < currentOffset) ?? stops.at(-1));
    const position = t("reader.position", { index: stops.indexOf(stop) + 1, total: stops.length });
    setChildren(status, [position, formatLocation(stop)].filter(Boolean).join(" · "));
    readerText.showSpans([stop]);
  }

  async function findMatches() {
    const { value } = input;
    if (value !== submittedValue) {
      const body = { [query.expression ? "expression" : "text"]: value.trim() || null };
      const { matches } = await api(`/cases/${reading.case.id}/matches`, { body, signal: nextSignal() });
      submittedValue = value;
      setMatches(matches, Boolean(value.trim()));
    }
    showStop(1);
  }

  function searchAuthorities() {
    const text = readerText.getSelectedText();
    if (text) showAuthorities(reading.case.id, text);
    else showToast(t("reader.select_hint"));
  }

  const authoritiesButton = h(
    "button.button.small",
    // Pressing a button would otherwise clear the selection.
    { type: "button", onmousedown: (event) => event.preventDefault(), onclick: searchAuthorities },
    renderIcon("search"),
    t("reader.authorities"),
  );
  readerText.addEventListener("select", () => authoritiesButton.classList.add("primary"));
  setMatches(reading.matches, Boolean(queryText));
  const onsubmit = (event) => {
    event.preventDefault();
    runAction(findMatches);
  };
  return h(
    "div.row.reader-toolbar",
    outlineSelect,
    h("form.row", { onsubmit }, input, stepButtons, status),
    authoritiesButton,
  );
}
