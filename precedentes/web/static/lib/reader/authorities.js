// The dialog that lists precedents for a paragraph.

import { buildFragmentUrl, renderCaseMetadata } from "../cases.js";
import { showDialog } from "../dialogs.js";
import { h } from "../dom.js";
import { loadContent, renderEmptyState, renderNotice } from "../feedback.js";
import { renderMessage } from "../messages.js";
import { renderOutcomeLine, renderPassage } from "../rulings.js";
import { api } from "../session.js";
import { t } from "../translations.js";
import { formatSpan, getPassageSpan } from "./spans.js";

export function showAuthorities(caseId, text) {
  const results = h("div.stack");
  const closeButton = h(
    "button.button.small",
    { type: "button", onclick: () => dialog.close() },
    t("action.close"),
  );
  const dialog = showDialog(
    h(
      "dialog.authorities",
      { "aria-label": t("reader.authorities") },
      h(
        "div.stack",
        h("header.row.spread", h("h2", t("reader.authorities")), closeButton),
        h("blockquote.muted", { lang: "pt-BR" }, text),
        results,
      ),
    ),
  );
  loadContent(results, async () => {
    const { hits, warning_details } = await api(`/cases/${caseId}/authorities`, { body: { text } });
    return [
      warning_details.map((warning) => renderNotice("warning", renderMessage(warning))),
      hits.length
        ? h("ol.plain.stack", hits.map(renderAuthority))
        : renderEmptyState(t("reader.no_authorities")),
    ];
  });
}

/** Renders `hit` with links that open in a new tab, so that the ruling stays where it was being read. */
function renderAuthority(hit) {
  const buildLink = (passage) => ({
    href: buildFragmentUrl(`/cases/${hit.id}`, { passage: passage && formatSpan(getPassageSpan(passage)) }),
    target: "_blank",
  });
  return h(
    "li.stack.tight",
    h("div", h("h3.case-title", h("a", buildLink(null), hit.title)), renderCaseMetadata(hit, [])),
    renderOutcomeLine(hit),
    hit.passages.slice(0, 1).map((passage) => renderPassage(passage, buildLink(passage))),
  );
}
