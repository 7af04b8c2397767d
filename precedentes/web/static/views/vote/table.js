// The precedent table: for each charge, the range of fines and the rulings on each side.

import { h } from "../../lib/dom.js";
import { renderNotice } from "../../lib/feedback.js";
import { formatDate, formatMoney, t } from "../../lib/translations.js";
import { renderEntry, renderField } from "./entry.js";

function formatFines(fines) {
  const amounts = ["minimum", "median", "maximum"].map((name) => [
    name,
    formatMoney(fines[name], fines.currency),
  ]);
  return [
    t("fines.range", { n: fines.fine_count, ...Object.fromEntries(amounts) }),
    `${t("fines.count", { n: fines.fine_count })} ${t("fines.matters", { n: fines.matter_count })}`,
    fines.valued_at ? t("fines.valued_at", { date: formatDate(fines.valued_at) }) : t("fines.nominal"),
    fines.unadjusted_count && t("fines.unadjusted", { n: fines.unadjusted_count }),
    fines.review_count && t("fines.to_review", { n: fines.review_count }),
  ]
    .filter(Boolean)
    .join("; ");
}

function renderGroup(name, entries, actions) {
  const renderRemoveButton = ({ id }) =>
    h(
      "div",
      h("button.button.small", { type: "button", onclick: () => actions.remove(id) }, t("entries.remove")),
    );
  return h(
    `section.stack.tight.${name}`,
    h("h3", t(`table.${name}`)),
    entries.length
      ? h(
          "ul.plain",
          entries.map((entry) => renderEntry(entry, renderRemoveButton(entry))),
        )
      : h("p.muted", t("table.none")),
  );
}

const renderCharge = (charge, index, actions) =>
  h(
    "section.card.stack.charge-table",
    h(
      "div.stack.tight",
      h("h2.case-title", t("table.charge", { number: index + 1, title: charge.title })),
      charge.statement &&
        renderField(t("table.statement"), h("span", { lang: "pt-BR" }, `“${charge.statement}”`)),
      charge.fines.map((fines) => renderField(t("table.fines"), formatFines(fines))),
      !charge.is_by_provision &&
        renderNotice("warning", renderField(t("table.criterion"), t("table.by_similarity"))),
    ),
    h(
      "div.columns",
      ["supporting", "contrary"].map((name) => renderGroup(name, charge[name], actions)),
    ),
    charge.others.length > 0 && renderGroup("others", charge.others, actions),
  );

export const renderPrecedentTable = ({ charges }, actions, removedCount) => [
  h(
    "div.row.spread",
    h("strong", t("entries.charge_count", { n: charges.length })),
    h(
      "div.row",
      removedCount > 0 &&
        h(
          "button.button",
          { type: "button", onclick: actions.restore },
          t("entries.restore", { n: removedCount }),
        ),
      h("button.button.primary", { type: "button", onclick: actions.download }, t("entries.download")),
    ),
  ),
  charges.map((charge, index) => renderCharge(charge, index, actions)),
];
