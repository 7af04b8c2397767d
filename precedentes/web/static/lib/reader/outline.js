// The outline of the reader, as a list beside the text and as a menu where there is no room for one.

import { h } from "../dom.js";
import { t } from "../translations.js";

/** Returns the entries `{ label, activate, children }` of the parts of `readerText`. */
export const listPartEntries = ({ outline }, readerText) =>
  outline.map(({ role, start, headings }) => ({
    label: t(`section.${role}`),
    activate: () => readerText.goToOffset(start),
    children: headings.map((heading) => ({
      label: heading.title ?? t(`section.${heading.section}`),
      activate: () => readerText.goToOffset(heading.start),
    })),
  }));

const renderEntries = (entries) =>
  h(
    "ul.plain",
    entries.map(({ label, activate, children }) =>
      h(
        "li",
        h("button", { type: "button", title: label, onclick: activate }, label),
        children?.length > 0 && renderEntries(children),
      ),
    ),
  );

export const renderOutline = (entries) =>
  h(
    "nav.outline",
    { "aria-label": t("reader.outline") },
    h("h2.eyebrow", t("reader.outline")),
    renderEntries(entries),
  );

export function renderOutlineSelect(entries) {
  const options = entries.flatMap((entry) => [
    entry,
    ...(entry.children ?? []).map((child) => ({ ...child, label: `\u2003${child.label}` })),
  ]);
  function onchange({ currentTarget: select }) {
    const option = options[select.selectedIndex - 1];
    select.selectedIndex = 0;
    option.activate();
  }
  return h(
    "select",
    { "aria-label": t("reader.outline"), onchange },
    h("option", t("reader.outline")),
    options.map(({ label }) => h("option", label)),
  );
}
