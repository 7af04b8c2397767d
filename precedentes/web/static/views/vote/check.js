// The findings of a draft check, beside the draft's text in which each one is marked.

import { renderOutcomeBadge } from "../../lib/cases.js";
import { $, $$, h } from "../../lib/dom.js";
import { renderNotice } from "../../lib/feedback.js";
import { renderParagraphs } from "../../lib/marked.js";
import { formatDate, t } from "../../lib/translations.js";
import { formatPosition, renderEntry, renderField, renderReference } from "./entry.js";

const getLocationClass = ({ start, end }) => `at-${start}-${end}`;

function showLocation(location) {
  for (const mark of $$("#draft .current")) mark.classList.remove("current");
  const marks = $$(`#draft .${getLocationClass(location)}`);
  for (const mark of marks) mark.classList.add("current");
  $("#draft").scrollIntoView({ block: "nearest" });
  $("#draft").scrollTop = marks[0].offsetTop - $("#draft").clientHeight / 3;
}

const renderLocationButton = (location) =>
  h(
    "button.chip",
    { type: "button", title: t("draft.show"), onclick: () => showLocation(location) },
    formatPosition(location) || t("draft.show"),
  );

const renderFinding = ({ label, locations }, ...details) =>
  h("li.entry.stack.tight", h("div.row", h("strong", label), locations.map(renderLocationButton)), details);

const renderCitedRuling = (ruling, label) => [
  label ? renderField(label, renderReference(ruling)) : h("p.small", renderReference(ruling)),
  ruling.changes.length > 0 && renderField(t("check.changes"), ruling.changes.map(renderOutcomeBadge)),
  ruling.changed_in.map((later) => renderField(t("table.decided_in"), renderReference(later))),
];

const renderCitation = (finding) =>
  renderFinding(
    finding,
    finding.rulings.map((ruling) => renderCitedRuling(ruling)),
    finding.suggestions.map((ruling) => renderCitedRuling(ruling, t("check.suggestion"))),
  );

const renderRevokedNorm = (norm) =>
  renderFinding(
    norm,
    norm.revoked_on && h("p.small", t("check.revoked_on", { date: formatDate(norm.revoked_on) })),
  );

const renderOmitted = (entry) =>
  renderEntry(entry, entry.location && renderField(t("check.closest"), renderLocationButton(entry.location)));

const renderGroup = (name, items, note) =>
  h(
    `section.card.stack.tight.${name}`,
    h("h2.case-title", t(`check.${name}`, { n: items.length })),
    note,
    h("ul.plain", items),
  );

function listSpans({ citations, revoked_norms, omitted }) {
  const buildSpans = (locations, kind) =>
    locations.map((location) => ({ ...location, kind: `${kind} ${getLocationClass(location)}`.trim() }));
  return [
    ...citations.flatMap(({ locations, status }) => buildSpans(locations, status)),
    ...revoked_norms.flatMap(({ locations }) => buildSpans(locations, "revoked")),
    ...buildSpans(omitted.map(({ location }) => location).filter(Boolean), ""),
  ];
}

export function renderDraftCheck(check) {
  const renderCitations = (status) => check.citations.filter((c) => c.status === status).map(renderCitation);
  const unknown = renderCitations("unknown");
  return h(
    "div.columns",
    h(
      "div.stack",
      renderGroup("changed", renderCitations("changed")),
      renderGroup(
        "revoked",
        check.revoked_norms.map(renderRevokedNorm),
        !check.has_revocation_table && renderNotice("warning", t("check.no_revocation_table")),
      ),
      renderGroup("unknown", unknown, unknown.length > 0 && h("p.muted.small", t("draft.unknown_advice"))),
      renderGroup("omitted", check.omitted.map(renderOmitted)),
      renderGroup("found", renderCitations("found")),
    ),
    h(
      "section.card",
      { id: "draft", tabindex: 0, "aria-label": t("draft.label") },
      renderParagraphs(check.text, listSpans(check)),
    ),
  );
}
