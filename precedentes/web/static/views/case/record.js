// The panels of a ruling's record and parties.

import { h } from "../../lib/dom.js";
import { renderExpandableList } from "../../lib/lists.js";
import { renderPanel } from "../../lib/reader/links.js";
import { t } from "../../lib/translations.js";

const VISIBLE_ITEM_COUNT = 8;

export const renderListPanel = (title, items) =>
  items.length > 0 &&
  renderPanel(
    title,
    null,
    renderExpandableList(h("ul.plain"), items, (item) => h("li", item), VISIBLE_ITEM_COUNT),
  );

export function renderPartiesPanel({ parties, party_roles }) {
  const renderParty = (name) => {
    const roles = party_roles
      .filter((party) => party.name === name)
      .map(({ role }) => t(`party_role.${role}`));
    return [name, roles.length > 0 && h("span.muted", ` (${roles.join(", ")})`)];
  };
  return renderListPanel(t("parties"), parties.map(renderParty));
}

export function renderRecordPanel({
  chamber,
  unanimous,
  related_process_numbers,
  custom_fields,
  source_url,
}) {
  const items = [
    chamber,
    unanimous !== null && t(unanimous ? "rulings.unanimous" : "rulings.majority"),
    related_process_numbers.length > 0 &&
      t("rulings.related_processes", { numbers: related_process_numbers.join("; ") }),
    ...Object.entries(custom_fields).map(([name, values]) => `${name}: ${values.join("; ")}`),
    source_url && h("a", { href: source_url, target: "_blank", rel: "noreferrer" }, t("rulings.source")),
  ];
  return renderListPanel(t("rulings.record"), items.filter(Boolean));
}
