// The buttons, notices and panel of a document's corrections.

import { formatPenalty, renderCaseLink, renderOutcomeBadge } from "../../lib/cases.js";
import { h } from "../../lib/dom.js";
import { renderNotice, runAction } from "../../lib/feedback.js";
import { renderPanel } from "../../lib/reader/links.js";
import { hasRole } from "../../lib/session.js";
import { t } from "../../lib/translations.js";
import { correctNorms, correctOutcome } from "./facts.js";
import { correctSplit } from "./split.js";

const CORRECTION_DIALOGS = { outcome: correctOutcome, norms: correctNorms, split: correctSplit };

/** Renders a notice for an outdated case id, listing the cases that now contain its text. */
export function renderSuccessorNotice(cases, successorIds) {
  const successors = cases.filter(({ id }) => successorIds.includes(id));
  const links = successors.map(({ id, title }) => h("li", renderCaseLink(id, title)));
  return links.length > 1
    ? renderNotice("warning", h("p", t("address.divided")), h("ul", links))
    : renderNotice("info", t("address.changed"));
}

export const renderUnassignedNotices = (corrector) =>
  corrector.corrections
    .filter(({ matches, correction }) => !matches && correction.kind !== "split")
    .filter(({ candidate_ids }) => candidate_ids.includes(corrector.case.id))
    .map((storedCorrection) =>
      renderNotice(
        "warning",
        h("p", t("correct.unassigned")),
        describeCorrection(storedCorrection.correction),
        renderAssignButton(storedCorrection, corrector),
      ),
    );

function describeCorrection(correction) {
  if (correction.kind === "outcome")
    return h("p", renderOutcomeBadge(correction.outcome), " ", formatPenalty(correction));
  const changes = [
    ...correction.add.map((norm) => `+ ${norm}`),
    ...correction.remove.map((norm) => `− ${norm}`),
  ];
  return h("p", `${t("kind.norms")}: ${changes.join("; ")}`);
}

const renderAssignButton = (storedCorrection, corrector) =>
  hasRole("ingest") &&
  h(
    "button.button.small",
    {
      type: "button",
      onclick: () => corrector.assign(storedCorrection, describeCorrection(storedCorrection.correction)),
    },
    t("correct.assign"),
  );

export const renderCorrectButton = (kind, corrector) =>
  hasRole("ingest") &&
  h(
    "button.button.quiet.small",
    {
      type: "button",
      "aria-label": t(`correct.${kind}`),
      onclick: () => runAction(() => CORRECTION_DIALOGS[kind](corrector)),
    },
    t("correct.button"),
  );

export function renderCorrectionsPanel(corrector) {
  const renderUndoButton = (storedCorrection) =>
    hasRole("ingest") &&
    h(
      "button.button.quiet.small",
      { type: "button", onclick: () => corrector.undo(storedCorrection) },
      t("correct.undo"),
    );
  const renderCorrection = (storedCorrection) =>
    h(
      "li.row.spread",
      h(
        "span",
        t(`kind.${storedCorrection.correction.kind}`),
        !storedCorrection.matches && ` (${t("correct.unmatched")})`,
      ),
      !storedCorrection.matches &&
        storedCorrection.correction.kind !== "split" &&
        renderAssignButton(storedCorrection, corrector),
      renderUndoButton(storedCorrection),
    );
  return (
    corrector.corrections.length > 0 &&
    renderPanel(t("correct.made"), null, h("ul.plain", corrector.corrections.map(renderCorrection)))
  );
}
