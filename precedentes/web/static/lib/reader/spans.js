// Spans of the reader's text: `{ start, end }`, in code points.

import { countCodePoints } from "../marked.js";

/** Returns the `items` that overlap `span`. They must be sorted, and must not overlap each other. */
export function findOverlapping(items, { start, end }) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (items[middle].end <= start) low = middle + 1;
    else high = middle;
  }
  while (high < items.length && items[high].start < end) high++;
  return items.slice(low, high);
}

/** Converts `span` of the case's own text to the spans of the reader's text that hold it. */
export const projectCaseSpan = ({ case_fragments }, span) =>
  findOverlapping(case_fragments, span).map(({ start, end, document_start }) => ({
    start: Math.max(span.start, start) + document_start - start,
    end: Math.min(span.end, end) + document_start - start,
  }));

/** Returns the spans of the chosen charge, or none if the reader's text holds nothing else. */
export function getChargeSpans(reading) {
  const hasOtherCharges = reading.charges.length > 1 && reading.outline.length > 0;
  return hasOtherCharges ? projectCaseSpan(reading, { start: 0, end: Infinity }) : [];
}

export const getPassageSpan = ({ start, text }) => ({ start, end: start + countCodePoints(text) });

export const formatSpan = ({ start, end }) => `${start}-${end}`;

/** Parses the output of `formatSpan`. Returns null for any other value. */
export function parseSpan(value) {
  const match = /^(\d+)-(\d+)$/.exec(value ?? "");
  return match && { start: Number(match[1]), end: Number(match[2]) };
}
