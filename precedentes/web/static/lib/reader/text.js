// The text of a ruling, in collapsible parts. The browser lays out only the parts that are open.

import { buildFragmentUrl } from "../cases.js";
import { h, setChildren } from "../dom.js";
import { countCodePoints, getHighlightSpans, renderHighlightedText } from "../marked.js";
import { renderNonHoldingNote } from "../rulings.js";
import { language, t } from "../translations.js";
import { findOverlapping, getChargeSpans } from "./spans.js";

const MAX_EXPANDED_LENGTH = 20_000; // a longer ruling opens collapsed, except for a short operative part
const MAX_EXPANDED_OPERATIVE_LENGTH = 5000;

/** Dispatches "select" when `selectedParagraph` changes. */
export class ReaderText extends EventTarget {
  /** The paragraph that was last clicked or shown. */
  selectedParagraph = null;
  /** The offset that was last shown. */
  currentOffset = -1;
  #paragraphs;
  #parts;
  #spansByLayer = new Map();

  constructor(reading) {
    super();
    this.#paragraphs = splitParagraphs(reading.text);
    markParagraphs(this.#paragraphs, reading);
    const { outline } = reading;
    this.#parts = outline.map((part) => ({
      ...part,
      element: renderPart(part, findOverlapping(this.#paragraphs, part), reading),
    }));
    this.element = h(
      "div.ruling-text",
      { onclick: ({ target }) => this.#selectElement(target.closest(".prose p:not(.location)")) },
      outline.length
        ? this.#parts.map(({ element }) => element)
        : renderProse(this.#paragraphs.map(({ element }) => element)),
    );
    this.setLayer("links", getLinkSpans(reading));
  }

  /** Replaces the spans of the layer `name`, and renders the paragraphs that they affect. */
  setLayer(name, spans) {
    const findParagraphs = (span) => findOverlapping(this.#paragraphs, span);
    const affected = new Set((this.#spansByLayer.get(name) ?? []).flatMap(findParagraphs));
    this.#spansByLayer.set(name, spans);
    for (const paragraph of affected) paragraph.spans = paragraph.spans.filter(({ layer }) => layer !== name);
    for (const span of spans) {
      for (const paragraph of findParagraphs(span)) {
        const [start, end] = [span.start - paragraph.start, span.end - paragraph.start];
        paragraph.spans.push({ ...span, start, end, layer: name });
        affected.add(paragraph);
      }
    }
    for (const { element, text, spans } of affected) setChildren(element, renderHighlightedText(text, spans));
  }

  setMatches(matches) {
    this.setLayer("matches", matches.flatMap(getHighlightSpans));
    for (const part of this.#parts) {
      const count = findOverlapping(matches, part).length;
      setChildren(part.element.querySelector(".match-count"), count > 0 && t("reader.matches", { n: count }));
    }
  }

  /** Marks `spans` as current, expands their parts, and scrolls to the first. */
  showSpans(spans) {
    this.setLayer(
      "current",
      spans.map(({ start, end }) => ({ start, end, kind: "current" })),
    );
    for (const span of spans)
      for (const { element } of findOverlapping(this.#parts, span)) element.open = true;
    this.currentOffset = spans[0]?.start ?? -1;
    const [paragraph] = spans.flatMap((span) => findOverlapping(this.#paragraphs, span));
    paragraph?.element.querySelector("mark.current")?.scrollIntoView({ block: "start" });
    this.#selectElement(paragraph?.element);
  }

  /** Expands the part that holds `offset`, and moves the view and the focus there. */
  goToOffset(offset) {
    const [part] = findOverlapping(this.#parts, { start: offset, end: offset + 1 });
    const [paragraph] = findOverlapping(this.#paragraphs, { start: offset, end: part.end });
    part.element.open = true;
    this.currentOffset = offset;
    if (offset === part.start || !paragraph) return moveFocus(part.element.firstChild);
    moveFocus(paragraph.element);
  }

  expandAll() {
    for (const { element } of this.#parts) element.open = true;
  }

  /** Returns the text that is selected in the ruling, or else that of `selectedParagraph`. */
  getSelectedText() {
    const selection = getSelection();
    const isInside = [selection.anchorNode, selection.focusNode].every((node) => this.element.contains(node));
    return (isInside && String(selection).trim()) || this.selectedParagraph?.textContent;
  }

  #selectElement(element) {
    if (!element) return;
    this.selectedParagraph?.classList.remove("selected");
    this.selectedParagraph = element;
    element.classList.add("selected");
    this.dispatchEvent(new Event("select"));
  }
}

export function moveFocus(element) {
  if (element.tabIndex < 0) element.tabIndex = -1;
  element.focus({ preventScroll: true });
  element.scrollIntoView({ block: "start" });
}

function splitParagraphs(text) {
  let start = 0;
  return text.split("\n").flatMap((line) => {
    const end = start + countCodePoints(line);
    const paragraph = line.trim() ? [{ start, end, text: line, spans: [], element: h("p", line) }] : [];
    start = end + 1;
    return paragraph;
  });
}

/** Marks the paragraphs that are headings, that belong to the chosen charge, or on which a page starts. */
function markParagraphs(paragraphs, reading) {
  const findElement = (start) => findOverlapping(paragraphs, { start, end: start + 2 })[0]?.element;
  for (const { start, title } of reading.outline.flatMap(({ headings }) => headings))
    if (title) findElement(start)?.classList.add("subheading");
  for (const span of getChargeSpans(reading))
    for (const { element } of findOverlapping(paragraphs, span)) element.classList.add("own-charge");
  const pagesByElement = Map.groupBy(reading.page_starts, ({ start }) => findElement(start));
  for (const [element, pages] of pagesByElement)
    element?.setAttribute("data-page", t("rulings.page", { page: formatPageRange(pages) }));
}

const formatPageRange = (pages) => [...new Set([pages[0].page, pages.at(-1).page])].join("–");

function getLinkSpans({ norm_mentions, norm_labels, ruling_mentions }) {
  const normSpans = norm_mentions.map(({ start, end, norm }) => {
    const link = { href: buildFragmentUrl("/", { q: norm_labels[norm] }), title: norm_labels[norm] };
    return { start, end, kind: "norm", link };
  });
  const rulingSpans = ruling_mentions.map(({ start, end, label, case_id }) => {
    const link = case_id
      ? { href: buildFragmentUrl(`/cases/${case_id}`), title: label }
      : { href: buildFragmentUrl("/", { q: label }), title: t("reader.unresolved", { label }) };
    return { start, end, kind: case_id ? "ruling" : "unresolved", link };
  });
  return [...normSpans, ...rulingSpans];
}

const renderProse = (content) => h("div.prose", { lang: "pt-BR" }, content);

function renderSection([section, paragraphs]) {
  const note = renderNonHoldingNote(section?.role);
  return h(
    "div",
    { "data-section": section?.role },
    note && h("p.location", { lang: language }, t(`section.${section.role}`), note),
    paragraphs.map(({ element }) => element),
  );
}

function renderPart(part, overlappingParagraphs, { text, sections, page_starts, case: { headnote } }) {
  const paragraphs = overlappingParagraphs.filter(({ start }) => start >= part.start);
  const sectionGroups = Map.groupBy(paragraphs, (paragraph) => findOverlapping(sections, paragraph)[0]);
  const isShownAbove = Boolean(headnote) && ["heading", "headnote"].includes(part.role);
  const isShortOperative =
    part.role === "operative" && part.end - part.start <= MAX_EXPANDED_OPERATIVE_LENGTH;
  const firstPage = page_starts.findLast(({ start }) => start <= part.start)?.page;
  return h(
    "details.part",
    { open: !isShownAbove && (isShortOperative || text.length <= MAX_EXPANDED_LENGTH) },
    h(
      "summary",
      h("strong", t(`section.${part.role}`)),
      h("span.muted", t("reader.paragraphs", { n: paragraphs.length })),
      firstPage && h("span.muted", t("rulings.page", { page: String(firstPage) })),
      h("span.match-count"),
    ),
    renderProse([...sectionGroups].map(renderSection)),
  );
}
