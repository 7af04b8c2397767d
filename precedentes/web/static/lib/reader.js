// The reader of a ruling, which the case view and the search view's dialog lay out in their own ways.

import { buildFragmentUrl, renderCaseLink } from "./cases.js";
import { h } from "./dom.js";
import { renderCitingRulings, renderPanel } from "./reader/links.js";
import { listPartEntries, renderOutline, renderOutlineSelect } from "./reader/outline.js";
import { formatSpan, getChargeSpans } from "./reader/spans.js";
import { moveFocus, ReaderText } from "./reader/text.js";
import { renderToolbar } from "./reader/toolbar.js";
import { formatLocation } from "./rulings.js";
import { renderSanctionTable } from "./sanctions.js";
import { api } from "./session.js";
import { t } from "./translations.js";

const VISIBLE_SANCTION_COUNT = 6;

/** Fetches the case `id` in its whole ruling. `query` is `{ text }`, `{ expression }` or empty. */
export const fetchReading = (id, query, signal) => api(`/cases/${id}/reader`, { body: query, signal });

/** Returns the `ReaderText` of `reading`, and the elements of the reader. An element may be absent. */
export function renderReader(reading, query) {
  const readerText = new ReaderText(reading);
  const { headnote } = reading.case;
  const headnotePanel =
    headnote &&
    renderPanel(t("section.headnote"), null, h("p.headnote-text", { lang: "pt-BR", tabindex: 0 }, headnote));
  const sanctionsPanel = renderSanctionsPanel(reading, readerText);
  const citingPanel = renderCitingRulings(reading);
  const buildEntry = (element, label) => element && { label, activate: () => moveFocus(element) };
  const isRuling = reading.outline.length > 0;
  const entries = [
    buildEntry(sanctionsPanel, t("sanctions.title")),
    ...listPartEntries(reading, readerText),
    buildEntry(citingPanel, t("rulings.cited_by")),
  ].filter(Boolean);
  return {
    readerText,
    outline: isRuling && renderOutline(entries),
    toolbar: renderToolbar(reading, readerText, query, isRuling && renderOutlineSelect(entries)),
    summaryPanels: [headnotePanel, sanctionsPanel],
    textPanel: renderTextPanel(reading, readerText),
    citingPanel,
  };
}

function renderTextPanel(reading, readerText) {
  const expandButton = h(
    "button.button.quiet.small",
    { type: "button", onclick: () => readerText.expandAll() },
    t("reader.expand_all"),
  );
  return h(
    "article.card.sheet",
    { "aria-label": t("reader.text") },
    reading.outline.length > 0 && [
      h("div.row.spread", h("h2.eyebrow", t("reader.text")), expandButton),
      h(
        "p.muted.small.legend",
        getChargeSpans(reading).length > 0 && h("span.own-charge-legend", t("reader.own_charge")),
        t("reader.select_hint"),
      ),
    ],
    readerText.element,
  );
}

/** Renders the standing results of the chosen charge, and under them those of the ruling's other charges. */
function renderSanctionsPanel(reading, readerText) {
  const charges = reading.charges.filter(({ sanctions }) => sanctions.some((row) => row.party || row.proof));
  if (!charges.length) return null;
  const renderProof = ({ proof }) => proof && renderProofLink(proof, reading, readerText);
  const renderTable = ({ sanctions }) =>
    renderSanctionTable(sanctions, { visibleRowCount: VISIBLE_SANCTION_COUNT, renderParty, renderProof });
  const renderOtherCharge = (charge) =>
    h(
      "details.other-charge",
      h(
        "summary",
        charge.title,
        h("span.muted", ` · ${t("sanctions.rows", { n: charge.sanctions.length })}`),
      ),
      renderTable(charge),
      h("p.small", renderCaseLink(charge.id, t("reader.open_charge"))),
    );
  const { chosen = [], others = [] } = Object.groupBy(charges, ({ id }) =>
    id === reading.case.id ? "chosen" : "others",
  );
  return renderPanel(
    t("sanctions.title"),
    null,
    chosen.map(renderTable),
    others.length > 0 && [h("h3.muted.small", t("reader.other_charges")), others.map(renderOtherCharge)],
  );
}

const renderParty = ({ party }) =>
  party &&
  h("a", { href: buildFragmentUrl("/sentencing", { party }), title: t("reader.party_results") }, party);

function renderProofLink(proof, { text_case_id, timeline }, readerText) {
  const href = buildFragmentUrl(`/cases/${proof.case_id}`, { span: formatSpan(proof) });
  const attributes = { href, title: proof.text };
  if (proof.case_id !== text_case_id) {
    const { type, court } = timeline.find(({ case_id }) => case_id === proof.case_id) ?? {};
    const name = [type, court].filter(Boolean).join(" ") || t("sanctions.other_ruling");
    return h("a", attributes, name, proof.page && `, ${t("rulings.page", { page: proof.page })}`);
  }
  const onclick = (event) => {
    event.preventDefault();
    readerText.showSpans([proof]);
  };
  return h("a", { ...attributes, onclick }, formatLocation(proof) || t("sanctions.proof"));
}
