// Case actions and badges that several views share.

import { showDialog } from "./dialogs.js";
import { $, h } from "./dom.js";
import { runAction, showToast } from "./feedback.js";
import { downloadBlob } from "./files.js";
import { renderIcon } from "./icons.js";
import { api, buildCollectionUrl, saveQueryCase } from "./session.js";
import { language, t } from "./translations.js";

const QUIET_BUTTON_CLASSES = "button.quiet.small";

export const fetchCitation = (id) => api(`/cases/${id}/citation`, { query: { language } });

export const renderCitationButton = ({ id }) =>
  h(
    `button.${QUIET_BUTTON_CLASSES}`,
    { type: "button", onclick: () => runAction(() => copyCitation(id)) },
    renderIcon("copy"),
    t("do.cite"),
  );

async function copyCitation(id) {
  const { text } = await fetchCitation(id);
  try {
    await navigator.clipboard.writeText(text);
    showToast(t("do.cited"));
  } catch {
    showCopyDialog(text); // the Clipboard API is unavailable without HTTPS
  }
}

function showCopyDialog(text) {
  const form = h(
    "form.stack",
    { method: "dialog" },
    h("label.field", h("span", t("do.copy_by_hand")), h("textarea", { rows: 5, readonly: true }, text)),
    h("button.button", t("action.close")),
  );
  $("textarea", showDialog(h("dialog", { "aria-label": t("do.cite") }, form))).select();
}

export function renderOriginalLink({ id, pages: [page] }) {
  const href = buildCollectionUrl(`/v1/cases/${id}/original`) + (page ? `#page=${page}` : "");
  return h(
    `a.${QUIET_BUTTON_CLASSES}`,
    { href, target: "_blank" },
    renderIcon("file"),
    page ? t("do.original_at", { page }) : t("do.original"),
  );
}

export const renderSimilarLink = ({ id }) =>
  h(
    `a.${QUIET_BUTTON_CLASSES}`,
    { href: buildCollectionUrl("/", { like: id }) },
    renderIcon("search"),
    t("do.similar"),
  );

/**
 * Renders links to the map and outcome views and, for a case without `id`, to its precedent table.
 * Such a case is passed through `sessionStorage`.
 */
export function renderAnalyticsLinks({ id, text, process_number }) {
  const renderLink = (path, iconName, label) =>
    h(
      `a.${QUIET_BUTTON_CLASSES}`,
      {
        href: buildCollectionUrl(path, { case: id ?? "new" }),
        onclick: id ? null : () => saveQueryCase(text, process_number),
      },
      renderIcon(iconName),
      label,
    );
  return [
    renderLink("/map", "map", t("do.map")),
    renderLink("/outcomes", "chart", t("do.outcomes")),
    !id && renderLink("/vote", "columns", t("do.precedent_table")),
  ];
}

export async function exportCases(ids, format) {
  downloadBlob(
    await api(`/exports/${format}`, { body: { case_ids: ids, language } }),
    `precedentes.${format}`,
  );
}

export const renderRevokedChips = ({ revoked_norms }) =>
  revoked_norms.map(({ label }) => h("span.chip.revoked", t("flag.revoked", { norm: label })));

export const renderRestrictedBadge = ({ access }) =>
  access === "restrito" && h("span.badge.warning", t("flag.restricted"));
