// The bottom toolbar: relevance feedback, and export of the selection, which persists across searches.

import { exportCases } from "../../lib/actions.js";
import { $, $$, h, preserveFocus, setChildren } from "../../lib/dom.js";
import { runAction } from "../../lib/feedback.js";
import { SELECTION_STORAGE_KEY } from "../../lib/session.js";
import { t } from "../../lib/translations.js";
import { getState, updateState } from "./state.js";

const selectedIds = new Set(JSON.parse(sessionStorage.getItem(SELECTION_STORAGE_KEY)));
let judgementCount = 0;

export const renderSelectionCheckbox = ({ id, title }) =>
  h("input.chooser", {
    type: "checkbox",
    value: id,
    checked: selectedIds.has(id),
    "aria-label": t("hit.select", { title }),
    onchange: ({ target }) =>
      updateSelection(() => (target.checked ? selectedIds.add(id) : selectedIds.delete(id))),
  });

export function showTray(count = judgementCount) {
  judgementCount = count;
  const groups = [
    judgementCount > 0 && renderRefineControls(getState().refine),
    selectedIds.size > 0 && renderExportControls(),
  ].filter(Boolean);
  preserveFocus(() => (setChildren($("#tray"), groups).hidden = !groups.length));
}

function updateSelection(mutate) {
  mutate();
  sessionStorage.setItem(SELECTION_STORAGE_KEY, JSON.stringify([...selectedIds]));
  for (const checkbox of $$(".chooser")) checkbox.checked = selectedIds.has(checkbox.value);
  showTray();
}

const renderButton = (key, label, onclick, attributes) =>
  h("button.button.small", { type: "button", "data-key": key, onclick, ...attributes }, label);

const renderRefineControls = (isEnabled) =>
  h(
    "div.row",
    h("strong", t("mark.count", { n: judgementCount })),
    renderButton("refine", t("mark.refine"), () => updateState({ refine: !isEnabled }), {
      "aria-pressed": Boolean(isEnabled),
    }),
  );

const renderExportControls = () =>
  h(
    "div.row",
    h("strong", t("tray.chosen", { n: selectedIds.size })),
    ["docx", "xlsx"].map((format) =>
      renderButton(format, t("tray.export", { format: format.toUpperCase() }), () =>
        runAction(() => exportCases([...selectedIds], format)),
      ),
    ),
    renderButton("clear", t("tray.clear"), () => updateSelection(() => selectedIds.clear()), {
      class: "quiet",
    }),
  );
