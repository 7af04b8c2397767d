// The case view: the reader, extracted fields and correction controls.

import {
  renderAnalyticsLinks,
  renderCitationButton,
  renderOriginalLink,
  renderRestrictedBadge,
  renderRevokedChips,
} from "../lib/actions.js";
import { buildFragmentUrl, formatPenalty, renderCaseLink, renderCaseMetadata } from "../lib/cases.js";
import { $, h, setChildren } from "../lib/dom.js";
import { loadContent, renderNotice, showToast } from "../lib/feedback.js";
import { renderExpandableList } from "../lib/lists.js";
import { renderParagraphs } from "../lib/marked.js";
import { renderCitedRulings, renderPanel, renderTimeline } from "../lib/reader/links.js";
import { parseSpan, projectCaseSpan } from "../lib/reader/spans.js";
import { fetchReading, renderReader } from "../lib/reader.js";
import { renderOutcomeBadges } from "../lib/rulings.js";
import { buildCollectionUrl } from "../lib/session.js";
import { t } from "../lib/translations.js";
import {
  renderCorrectButton,
  renderCorrectionsPanel,
  renderSuccessorNotice,
  renderUnassignedNotices,
} from "./case/corrections.js";
import { Corrector } from "./case/corrector.js";
import { renderListPanel, renderPartiesPanel, renderRecordPanel } from "./case/record.js";

const VISIBLE_NORM_COUNT = 8;
const OMISSION = "\n[…]\n";

const getFragmentParameters = () => new URLSearchParams(location.hash.slice(1));

async function showCase(id) {
  const parameters = getFragmentParameters();
  const queryKey = parameters.get("mode") === "expression" ? "expression" : "text";
  const query = parameters.get("q") ? { [queryKey]: parameters.get("q") } : {};
  let showLinkedSpan;
  await loadContent($("#case"), async () => {
    const reading = await fetchReading(id, query);
    const reader = renderReader(reading, query);
    // The offsets in the URL of a former id are of another text.
    if (id === reading.case.id) showLinkedSpan = () => reader.readerText.showSpans(getLinkedSpans(reading));
    document.title = `${reading.case.title} · Precedentes`;
    return renderCasePage(id, reading, reader);
  });
  showLinkedSpan?.();
}

/** Returns the spans that the URL names: `span` is of the reader's text, and `passage` of the case's own. */
function getLinkedSpans(reading) {
  const [span, passage] = ["span", "passage"].map((name) => parseSpan(getFragmentParameters().get(name)));
  return passage ? projectCaseSpan(reading, passage) : [span].filter(Boolean);
}

function renderCasePage(id, reading, { outline, toolbar, summaryPanels, textPanel, citingPanel }) {
  const caseRecord = reading.case;
  const corrector = new Corrector(reading, showCorrectedCase, id);
  const [correctionsPanel, alerts] = [h("div.stack"), h("div.stack.tight.case-alerts")];
  loadContent(correctionsPanel, async () => {
    const { successor_ids } = await corrector.loadCorrections();
    setChildren(
      alerts,
      id !== caseRecord.id && renderSuccessorNotice(reading.charges, successor_ids),
      renderUnassignedNotices(corrector),
    );
    return renderCorrectionsPanel(corrector);
  });
  const isWholeDocument = outline && !reading.text.includes(OMISSION);
  return [
    renderHeader(caseRecord),
    alerts,
    h(
      "div.case-body",
      outline,
      h(
        "div.stack.reading",
        toolbar,
        summaryPanels,
        textPanel,
        !isWholeDocument && renderWholeDocument(corrector),
        citingPanel,
      ),
      h(
        "div.stack.case-panels",
        renderOutcomePanel(reading, corrector),
        renderTimeline(reading),
        renderSiblingsPanel(reading, corrector),
        renderRecordPanel(caseRecord),
        renderCitedRulings(reading),
        renderNormsPanel(reading, corrector),
        renderPartiesPanel(caseRecord),
        renderListPanel(t("subjects"), caseRecord.subjects),
        correctionsPanel,
      ),
    ),
  ];
}

async function showCorrectedCase(id) {
  history.replaceState(null, "", buildCollectionUrl(`/cases/${id}`));
  await showCase(id);
  $("#main").focus();
  showToast(t("correct.applied"));
}

const renderHeader = (caseRecord) =>
  h(
    "header.case-head.stack.tight",
    h("h1", caseRecord.title),
    h("div.row", renderCaseMetadata(caseRecord), renderRestrictedBadge(caseRecord)),
    h(
      "div.row",
      h("a.button.primary", { href: buildCollectionUrl("/", { like: caseRecord.id }) }, t("precedents")),
      h(
        "div.row.links",
        renderCitationButton(caseRecord),
        renderOriginalLink(caseRecord),
        renderAnalyticsLinks(caseRecord),
      ),
    ),
  );

const renderOutcomePanel = ({ case: caseRecord, charges }, corrector) =>
  renderPanel(
    t("ending"),
    renderCorrectButton("outcome", corrector),
    h("p.row.norms", renderOutcomeBadges(caseRecord)),
    formatPenalty(caseRecord) && h("strong", formatPenalty(caseRecord)),
    caseRecord.decided_in &&
      !charges.some(({ id }) => id === caseRecord.decided_in) &&
      h("p", renderCaseLink(caseRecord.decided_in, t("ruling"))),
    caseRecord.outcome_ambiguous && renderNotice("warning", t("ambiguous")),
    caseRecord.needs_review &&
      renderNotice(
        "warning",
        h("strong", t("rulings.needs_review")),
        h("p", t("rulings.needs_review_reason")),
      ),
  );

/** Renders the case's norms: those that it reports as broken, and then the most cited. */
function renderNormsPanel({ case: caseRecord, norm_labels }, corrector) {
  const isBroken = (citations) => Number(citations.some(({ role }) => role === "broken"));
  const labels = [...Map.groupBy(caseRecord.norms, ({ id }) => norm_labels[id])]
    .sort(([, a], [, b]) => isBroken(b) - isBroken(a) || b.length - a.length)
    .map(([label]) => label);
  const renderSearchLink = (label) => h("a.chip", { href: buildFragmentUrl("/", { q: label }) }, label);
  return renderPanel(
    t("norms"),
    renderCorrectButton("norms", corrector),
    labels.length
      ? renderExpandableList(h("p.row.norms"), labels, renderSearchLink, VISIBLE_NORM_COUNT)
      : h("p.muted", t("no_norms")),
    h("p.row.norms", renderRevokedChips(caseRecord)),
  );
}

function renderSiblingsPanel({ case: caseRecord, charges }, corrector) {
  const { q, mode } = Object.fromEntries(getFragmentParameters());
  const renderSibling = ({ id, title }) =>
    h(
      "li",
      id === caseRecord.id
        ? h("strong", title)
        : h("a", { href: buildFragmentUrl(`/cases/${id}`, { q, mode }) }, title),
    );
  return renderPanel(
    t("siblings"),
    renderCorrectButton("split", corrector),
    h("ol.siblings", charges.map(renderSibling)),
  );
}

/** Renders the document's text when it is expanded, because the server parses the original to get it. */
function renderWholeDocument(corrector) {
  const content = h("div");
  const ontoggle = () =>
    content.hasChildNodes() ||
    loadContent(content, async () => renderParagraphs((await corrector.loadDocument()).text));
  return h("details.card", { ontoggle }, h("summary", t("whole")), content);
}

const showCurrentCase = () => showCase(location.pathname.split("/").at(-1));

addEventListener("hashchange", showCurrentCase);
showCurrentCase();
