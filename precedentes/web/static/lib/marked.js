// Text highlighting. Spans are `{ start, end, kind }`, with offsets in code points, and may overlap.
// A span with `link`, the attributes of an anchor, is rendered as that anchor.

import { h } from "./dom.js";

const SURROGATE = /[\uD800-\uDFFF]/;

export const countCodePoints = (text) => (SURROGATE.test(text) ? Array.from(text).length : text.length);

export const sliceCodePoints = (text, start, end) =>
  SURROGATE.test(text) ? Array.from(text).slice(start, end).join("") : text.slice(start, end);

/** Splits `text` at span boundaries into `{ text, spans }` segments, each with the spans that cover it. */
function splitSegments(text, spans) {
  const characters = SURROGATE.test(text) ? Array.from(text) : null;
  const sliceText = (start, end) => characters?.slice(start, end).join("") ?? text.slice(start, end);
  const boundaries = spans
    .filter(({ start, end }) => start < end)
    .flatMap((span) => [
      { offset: Math.max(span.start, 0), span },
      { offset: Math.max(span.end, 0), span },
    ])
    .sort((a, b) => a.offset - b.offset);
  const [segments, openSpans] = [[], new Set()];
  let segmentStart = 0;
  for (const { offset, span } of [...boundaries, { offset: Infinity, span: null }]) {
    const segmentText = sliceText(segmentStart, offset);
    if (segmentText) segments.push({ text: segmentText, spans: [...openSpans] });
    if (!openSpans.delete(span)) openSpans.add(span);
    segmentStart = offset;
  }
  return segments;
}

function renderSegment(text, spans) {
  const kinds = new Set(spans.filter(({ link }) => !link).map(({ kind }) => kind));
  return kinds.size ? h("mark", { class: [...kinds].join(" ") }, text) : text;
}

export function renderHighlightedText(text, spans) {
  const nodes = [];
  let previousLinkSpan;
  for (const segment of splitSegments(text, spans)) {
    const linkSpan = segment.spans.findLast(({ link }) => link);
    const node = renderSegment(segment.text, segment.spans);
    if (!linkSpan) nodes.push(node);
    else if (linkSpan === previousLinkSpan) nodes.at(-1).append(node);
    else nodes.push(h("a", { ...linkSpan.link, class: linkSpan.kind }, node));
    previousLinkSpan = linkSpan;
  }
  return nodes;
}

/** Renders each line of `text` as a paragraph, with `spans` highlighted. */
export function renderParagraphs(text, spans = []) {
  const paragraphs = [[]];
  for (const segment of splitSegments(text, spans)) {
    for (const [index, line] of segment.text.split("\n").entries()) {
      if (index) paragraphs.push([]);
      if (line) paragraphs.at(-1).push(renderSegment(line, segment.spans));
    }
  }
  return h(
    "div.prose",
    { lang: "pt-BR" },
    paragraphs.map((parts) => parts.length > 0 && h("p", parts)),
  );
}

/** Returns the part of `passage`, of about `maxLength`, that has the most distinct highlighted words. */
export function clampPassage(passage, maxLength) {
  const characters = Array.from(passage.text);
  if (characters.length <= 1.25 * maxLength) return passage;
  const lead = Math.round(maxLength / 4);
  const selectHighlights = (start, end) =>
    passage.highlights.filter(([left, right]) => left >= start && right <= end);
  const getStem = ([start, end]) => characters.slice(start, end).join("").slice(0, 5).toLowerCase();
  const countWords = (start) => new Set(selectHighlights(start, start + maxLength).map(getStem)).size;
  const maxStart = characters.length - maxLength;
  const starts = passage.highlights.map(([left]) => Math.min(Math.max(left - lead, 0), maxStart));
  let start = starts.reduce(
    (best, next) => (countWords(next) > countWords(best) ? next : best),
    starts[0] ?? 0,
  );
  let end = start + maxLength;
  while (start > 0 && /\S/.test(characters[start - 1])) start--;
  while (end < characters.length && /\S/.test(characters[end])) end++;
  return {
    ...passage,
    text: characters.slice(start, end).join(""),
    start: passage.start + start,
    highlights: selectHighlights(start, end).map(([left, right]) => [left - start, right - start]),
    isCut: start > 0,
  };
}

export const getNormSpans = (norms = []) => norms.map(({ start, end }) => ({ start, end, kind: "norm" }));

/** Converts `highlights` to spans, merging adjacent words for readability. */
export function getHighlightSpans({ highlights }) {
  const spans = [];
  for (const [start, end] of highlights) {
    if (spans.at(-1)?.end >= start - 1) spans.at(-1).end = end;
    else spans.push({ start, end, kind: "word" });
  }
  return spans;
}
