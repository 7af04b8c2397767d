// The search subject: query text, an indexed case, or one infraction of a document.

import { renderAnalyticsLinks, renderOriginalLink } from "../../lib/actions.js";
import { renderCaseLink, renderCaseMetadata } from "../../lib/cases.js";
import { h } from "../../lib/dom.js";
import { renderIcon } from "../../lib/icons.js";
import { api } from "../../lib/session.js";
import { t } from "../../lib/translations.js";
import { EMPTY_FACETS, updateState } from "./state.js";

const MIN_PASTED_LENGTH = 300; // on long rulings, one profile serves both keywords and short cases

export const hasQuery = ({ q, like, document, file }) => Boolean(q || like || document || file);

export const hasList = (state) => hasQuery(state) || Boolean(state.sort);

/**
 * Resolves to `{ query, search(options, signal), case, panel }`. `query` identifies the saved judgements,
 * and is null when browsing. `case` is the query case for the reader, and `panel` is shown above the results.
 */
export async function loadSubject(state, signal) {
  if (state.like) {
    const caseRecord = await api(`/cases/${state.like}`, { signal });
    return { ...buildSubject({ like: caseRecord.id }), case: caseRecord, panel: renderCasePanel(caseRecord) };
  }
  if (state.file) {
    const { name, infractions } = state.file;
    const infraction = getSelectedInfraction(infractions, state);
    return {
      query: { text: infraction.text },
      search: (options, signal) => api("/search/infraction", { body: { ...options, infraction }, signal }),
      case: infraction,
      panel: renderDocumentPanel(name, t("subject.not_stored"), infractions, infraction),
    };
  }
  if (state.document) {
    const infractions = await fetchDocumentCases(state.document, signal);
    const infraction = getSelectedInfraction(infractions, state);
    const panel = renderDocumentPanel(state.document, null, infractions, infraction);
    return { ...buildSubject({ like: infraction.id }), case: infraction, panel };
  }
  if (!state.q) return buildSubject(null);
  return buildSubject(state.mode === "expression" ? { expression: state.q } : { text: state.q });
}

/** Adds the query text as `subject.case` if it is a pasted case, rather than a few words. */
export function withPastedCase(subject, results) {
  const text = subject.query?.text ?? "";
  if (subject.case || !text || (results.profile !== "case" && text.length < MIN_PASTED_LENGTH))
    return subject;
  const pastedCase = { title: t("subject.pasted"), text };
  return { ...subject, case: pastedCase, panel: renderCaseLinks(pastedCase) };
}

const buildSubject = (query) => ({
  query,
  search: (options, signal) => api("/search", { body: { ...options, ...query }, signal }),
});

const getSelectedInfraction = (infractions, { infraction }) => infractions[infraction - 1] ?? infractions[0];

const fetchDocumentCases = async (id, signal) =>
  (await api(`/document-cases/${encodeURIComponent(id)}`, { signal })).cases;

const renderCaseLinks = (caseRecord) =>
  h(
    "div.row.links",
    h("span.muted.small", t("subject.this_one")),
    caseRecord.id && renderOriginalLink(caseRecord),
    renderAnalyticsLinks(caseRecord),
  );

const renderCasePanel = (caseRecord) =>
  h(
    "div.card.stack.tight",
    h(
      "div",
      h("p.eyebrow", t("subject.like")),
      h("h2.case-title", renderCaseLink(caseRecord.id, caseRecord.title)),
      renderCaseMetadata(caseRecord),
    ),
    renderCaseLinks(caseRecord),
  );

function renderDocumentPanel(name, note, infractions, selectedInfraction) {
  const renderInfractionButton = (infraction, index) =>
    h(
      "button.button",
      {
        type: "button",
        "aria-pressed": infraction === selectedInfraction,
        "data-key": `infraction ${index}`,
        onclick: () => updateState({ ...EMPTY_FACETS, infraction: index + 1, refine: null, depth: null }),
      },
      h("span.ordinal", index + 1),
      h("span", infraction.title),
    );
  const fields = [t("subject.infractions", { n: infractions.length }), note].filter(Boolean);
  return h(
    "div.card.stack.tight",
    h(
      "div.row.spread",
      h("h2.file-name", renderIcon("file"), name),
      h(
        "p.facts",
        fields.map((field) => h("span", field)),
      ),
    ),
    h(
      "ol.infractions.plain",
      infractions.map((infraction, index) => h("li", renderInfractionButton(infraction, index))),
    ),
    renderCaseLinks(selectedInfraction),
  );
}
