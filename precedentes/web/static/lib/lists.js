// Long lists that show their first items until a button is pressed.

import { h } from "./dom.js";
import { t } from "./translations.js";

/** Fills `container` with the first `visibleCount` of `items`, and returns it with a button for the rest. */
export function renderExpandableList(container, items, renderItem, visibleCount) {
  const shownCount = items.length > visibleCount + 1 ? visibleCount : items.length;
  container.append(...items.slice(0, shownCount).map(renderItem));
  function showAllItems({ currentTarget }) {
    container.append(...items.slice(shownCount).map(renderItem));
    container.tabIndex = -1;
    container.focus({ preventScroll: true });
    currentTarget.remove();
  }
  return [
    container,
    items.length > shownCount &&
      h(
        "button.button.quiet.small.show-all",
        { type: "button", onclick: showAllItems },
        t("rulings.show_all", { n: items.length - shownCount }),
      ),
  ];
}
