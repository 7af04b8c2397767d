// One query's results under the saved profile and under the draft.

import { renderCaseLink } from "../../lib/cases.js";
import { $, h, setChildren } from "../../lib/dom.js";
import { renderEmptyState, renderError, renderNotice } from "../../lib/feedback.js";
import { renderMessage } from "../../lib/messages.js";
import { api } from "../../lib/session.js";
import { formatSigned, t } from "../../lib/translations.js";

let baselineCache = {};

export async function showLists(query, saved, draft) {
  if (!query) return setChildren($("#lists"), renderEmptyState(t("no_query"), t("no_query_help")));
  try {
    const [[before, { marks }], after] = await Promise.all([
      fetchBaseline(query, saved),
      api("/search", { body: { ...query, ...draft, include_text: false } }),
    ]);
    const ranks = new Map(before.hits.map(({ id, rank }) => [id, rank]));
    const lists = [
      renderRanking(t("saved", { name: saved.profile }), before, marks, () => null),
      renderRanking(t("draft", { name: draft.profile }), after, marks, ({ id, rank }) =>
        renderRankChange(ranks.get(id) - rank),
      ),
    ];
    setChildren(
      $("#lists"),
      h(
        "div.stack",
        h("div.columns", lists),
        after.warning_details.map((warning) => renderNotice("warning", renderMessage(warning))),
      ),
    );
  } catch (error) {
    baselineCache = {};
    setChildren($("#lists"), renderError(error));
  }
}

/** Fetches the baseline results and judgements, cached because the sliders do not affect them. */
function fetchBaseline(query, saved) {
  const key = JSON.stringify([query, saved]);
  if (baselineCache.key !== key) {
    const search = api("/search", { body: { ...query, profile: saved.profile, include_text: false } });
    baselineCache = { key, responses: Promise.all([search, api("/judgements/lookup", { body: query })]) };
  }
  return baselineCache.responses;
}

function renderRanking(title, { hits }, marks, renderMovement) {
  const renderJudgement = (relevant) =>
    relevant !== undefined && h("span", t(relevant ? "move.relevant" : "move.irrelevant"));
  const renderHit = (hit) =>
    h(
      "li",
      h("span.muted.numeric", hit.rank),
      h(
        "div",
        renderCaseLink(hit.id, hit.title),
        h(
          "p.facts",
          h("span", hit.process_number ?? hit.document_id),
          h("span", formatSigned(hit.score)),
          renderJudgement(marks[hit.id]),
        ),
      ),
      renderMovement(hit),
    );
  return h(
    "section.card.stack.tight",
    { "aria-label": title },
    h("h2", title),
    h("ol.plain.ranking", hits.map(renderHit)),
  );
}

function renderRankChange(rankDelta) {
  if (Number.isNaN(rankDelta)) return h("span.badge.info", t("move.new"));
  if (rankDelta === 0) return null;
  return rankDelta > 0
    ? h("span.badge.good", t("move.up", { n: rankDelta }))
    : h("span.badge.warning", t("move.down", { n: -rankDelta }));
}
