// A scatter plot of amount against similarity. The amount axis is logarithmic, with a separate row for zero.

import { h, svg } from "../../lib/dom.js";
import { buildCollectionUrl } from "../../lib/session.js";
import { formatMoney, formatNumber, formatPercent, t } from "../../lib/translations.js";

const HEIGHT = 300;
const ZERO_ROW_HEIGHT = 40;
const BAND_MARGIN = 9;
const LOG_PADDING = 0.12; // in powers of ten

export function renderScatterPlot({ points, clusters, zopa, currency }, precedentsById) {
  const xScale = createSimilarityScale(points);
  const yScale = createAmountScale(points);
  const getBandAttributes = ({ low, high }, margin) => ({
    y: yScale.toPosition(high) - margin,
    height: yScale.toPosition(low) - yScale.toPosition(high) + 2 * margin,
  });
  const isShared = ({ id, amount }) =>
    precedentsById.get(id).results.some((result) => result.amount_shared && result.amount_used === amount);
  // The equal amounts of one precedent have the same position.
  const distinctPoints = [...new Map(points.map((point) => [`${point.id} ${point.amount}`, point])).values()];
  const renderPoint = ({ id, similarity, amount }) => {
    const name = t("plot.point", {
      title: precedentsById.get(id).title,
      amount: formatMoney(amount, currency),
      similarity: formatPercent(similarity),
    });
    const circle = svg("circle", {
      cx: xScale.toPosition(similarity),
      cy: yScale.toPosition(amount),
      r: 6,
      class: isShared({ id, amount }) ? "shared" : null,
    });
    return svg(
      "a",
      { href: buildCollectionUrl(`/cases/${id}`), "aria-label": name },
      svg("title", name),
      circle,
    );
  };
  const drawing = svg(
    "svg",
    { height: HEIGHT, role: "group", "aria-label": t("plot.label") },
    clusters.map((cluster, index) =>
      svg("rect", {
        class: index ? "cluster" : "thickest",
        width: "100%",
        rx: 4,
        ...getBandAttributes(cluster, BAND_MARGIN),
      }),
    ),
    yScale.ticks.map((tick) => [
      svg("line", { x2: "100%", y1: yScale.toPosition(tick), y2: yScale.toPosition(tick) }),
      svg(
        "text",
        { x: -8, y: yScale.toPosition(tick) + 4, "text-anchor": "end" },
        formatNumber(tick, 0, { notation: "compact", maximumFractionDigits: 2 }),
      ),
    ]),
    xScale.ticks.map((tick) =>
      svg(
        "text",
        { x: xScale.toPosition(tick), y: HEIGHT + 16, "text-anchor": "middle" },
        formatPercent(tick),
      ),
    ),
    svg("text", { x: "50%", y: HEIGHT + 36, "text-anchor": "middle" }, t("precedents.similarity")),
    zopa &&
      svg("rect.zopa", {
        x: "100%",
        width: 6,
        rx: 3,
        transform: "translate(8)",
        ...getBandAttributes(zopa, 3),
      }),
    distinctPoints.map(renderPoint),
  );
  const legendEntries = [
    ["case", t("plot.case")],
    distinctPoints.some(isShared) && ["shared", t("plot.shared")],
    ["thickest", t("plot.thickest")],
    clusters.length > 1 && ["cluster", t("plot.cluster")],
    zopa && ["zopa", t("amounts.zopa")],
  ];
  const legend = legendEntries
    .filter(Boolean)
    .map(([kind, label]) => h("span", h("i", { class: kind }), label));
  return h("figure.plot", drawing, h("figcaption.row.small.muted", legend));
}

function createSimilarityScale(points) {
  const tenths = points.map(({ similarity }) => 10 * similarity);
  const first = Math.max(0, Math.floor(Math.min(...tenths) - 0.1));
  const last = Math.min(10, Math.ceil(Math.max(...tenths) + 0.1));
  const ticks = Array.from({ length: last - first + 1 }, (_, step) => (first + step) / 10);
  return {
    toPosition: (similarity) => `${2 + (96 * (10 * similarity - first)) / (last - first)}%`,
    ticks: ticks.filter((_, index) => ticks.length < 7 || index % 2 === 0),
  };
}

function createAmountScale(points) {
  const logs = points.filter(({ amount }) => amount > 0).map(({ amount }) => Math.log10(amount));
  const [bottom, top] = [Math.min(...logs) - LOG_PADDING, Math.max(...logs) + LOG_PADDING];
  const hasZero = logs.length < points.length;
  const height = HEIGHT - (hasZero ? ZERO_ROW_HEIGHT : 0);
  const steps = top - bottom > 3 ? [1] : top - bottom > 1 ? [1, 2, 5] : [1, 1.5, 2, 3, 4, 5, 7];
  const powers = Array.from(
    { length: Math.ceil(top - bottom) + 1 },
    (_, step) => 10 ** (Math.floor(bottom) + step),
  );
  const ticks = powers.flatMap((power) => steps.map((step) => step * power));
  return {
    toPosition: (amount) =>
      amount ? Math.min(height, (height * (top - Math.log10(amount))) / (top - bottom)) : HEIGHT - 12,
    ticks: [...(hasZero ? [0] : []), ...ticks.filter((tick) => tick >= 10 ** bottom && tick <= 10 ** top)],
  };
}
