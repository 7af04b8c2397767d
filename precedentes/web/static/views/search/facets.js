// The facets of the sidebar. Each option's count is the number of results after selecting it.

import { $, h, setChildren } from "../../lib/dom.js";
import { renderIcon } from "../../lib/icons.js";
import { formatNumber, hasTranslation, t } from "../../lib/translations.js";
import { FACETS, updateState } from "./state.js";

const COLLAPSED_OPTION_COUNT = 5;

const expandedFacets = new Set();

export function showFacets(state, { facets, total }) {
  setChildren(
    $("#facets"),
    renderNormFacet(state.norms ?? [], facets.norm, total),
    FACETS.map((name) => renderFlatFacet(name, state[name], facets[name] ?? [], total)),
  );
}

export const getOptionLabel = (name, value) =>
  name === "outcome" && hasTranslation(`outcome.${value}`) ? t(`outcome.${value}`) : value;

function renderFlatFacet(name, selected, values, total) {
  if (selected)
    return renderFacet(name, [
      renderOption(name, selected, getOptionLabel(name, selected), total, { [name]: null }, true),
    ]);
  const options = values.map(({ value, label, count }) =>
    renderOption(name, value, getOptionLabel(name, label), count, { [name]: value }),
  );
  return renderFacet(name, collapseOptions(name, options));
}

function renderNormFacet(normPath, children, total) {
  const shortenLabel = (label, parentNorm) =>
    parentNorm ? label.replace(`${parentNorm.label}, `, "") : label;
  const renderAncestor = (label, length) =>
    h(
      "li",
      h(
        "button.option.up",
        {
          type: "button",
          "data-key": `norm ${normPath[length - 1]?.value}`,
          onclick: () => updateState({ norms: normPath.slice(0, length) }),
        },
        renderIcon("previous"),
        h("span", label),
      ),
    );
  const pathItems = normPath.map(({ value, label }, index) =>
    index < normPath.length - 1
      ? renderAncestor(shortenLabel(label, normPath[index - 1]), index + 1)
      : renderOption(
          "norm",
          value,
          shortenLabel(label, normPath[index - 1]),
          total,
          { norms: normPath.slice(0, -1) },
          true,
        ),
  );
  const options = children.map(({ value, label, count }) =>
    renderOption("norm", value, shortenLabel(label, normPath.at(-1)), count, {
      norms: [...normPath, { value, label }],
    }),
  );
  if (!normPath.length) return renderFacet("norm", collapseOptions("norm", options));
  return renderFacet("norm", [
    renderAncestor(t("filter.all_norms"), 0),
    ...pathItems,
    h("li", h("ul.plain.below", collapseOptions("norm", options))),
  ]);
}

const renderFacet = (name, items) =>
  items.length > 0 &&
  h(
    "section.facet",
    { "aria-label": t(`filter.${name}`) },
    h("h2.eyebrow", t(`filter.${name}`)),
    h("ul.plain", items),
  );

const renderOption = (name, value, label, count, changes, pressed = false) =>
  h(
    "li",
    h(
      "button.option",
      {
        type: "button",
        "aria-pressed": pressed,
        "data-key": `${name} ${value}`,
        onclick: () => updateState(changes),
      },
      h("span", label),
      " ",
      h("span.count", formatNumber(count)),
    ),
  );

function collapseOptions(name, options) {
  const hiddenOptions = options.slice(COLLAPSED_OPTION_COUNT);
  if (expandedFacets.has(name) || hiddenOptions.length < 2) return options;
  const expand = () => {
    expandedFacets.add(name);
    expandItem.replaceWith(...hiddenOptions);
    $("button", hiddenOptions[0]).focus();
  };
  const expandItem = h(
    "li",
    h(
      "button.option.more",
      { type: "button", onclick: expand },
      t("filter.show_all", { n: hiddenOptions.length }),
    ),
  );
  return [...options.slice(0, COLLAPSED_OPTION_COUNT), expandItem];
}
