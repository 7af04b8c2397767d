// The filter form of the sidebar, and the chips of the active filters.

import { bindDecimalInputs, formatAmountInput, readAmount } from "../../lib/amounts.js";
import { $, h } from "../../lib/dom.js";
import { renderIcon } from "../../lib/icons.js";
import { formatDate, formatMoney, hasTranslation, listTranslationKeys, t } from "../../lib/translations.js";
import { getOptionLabel } from "./facets.js";
import { formatOtherFilters, parseOtherFilters } from "./options.js";
import { EMPTY_FILTERS, FACETS, FORM_FILTERS, getState, isFiltered, updateState } from "./state.js";

const form = $("#limits");

const narrowViewport = matchMedia("(width < 56rem)");
const collapseIfNarrow = () => ($("#filters").open = !narrowViewport.matches);
narrowViewport.addEventListener("change", collapseIfNarrow);
collapseIfNarrow();

for (const name of ["section", "penalty"])
  for (const value of listTranslationKeys(name))
    form.elements[name].append(h("option", { value }, t(`${name}.${value}`)));
bindDecimalInputs(form);

form.addEventListener("change", ({ target }) => {
  if (target.type === "date" && !target.checkValidity()) return; // the year is incomplete while the user types
  if (!target.reportValidity()) return;
  updateState({ [target.name]: readControl(target) });
});

function readControl(control) {
  if (control.type === "checkbox") return control.checked ? "on" : null;
  return ("decimal" in control.dataset ? readAmount(control)?.toString() : control.value.trim()) || null;
}

export function showFilters(state) {
  for (const control of FORM_FILTERS.map((name) => form.elements[name])) {
    const value = state[control.name] || null;
    if (readControl(control) === value && control.validity.valid) continue; // the user may still be typing
    if (control.type === "checkbox") control.checked = Boolean(value);
    else if ("decimal" in control.dataset) control.value = formatAmountInput(value && Number(value));
    else control.value = value ?? "";
    control.setCustomValidity("");
  }
}

const getFilterName = (name) => (hasTranslation(`filter.${name}`) ? t(`filter.${name}`) : name);

function formatFormFilter(name, state) {
  const value = state[name];
  if (name === "in_force") return getFilterName(name);
  if (name.endsWith("_amount"))
    return t(`filter.${name}_chip`, {
      amount: formatMoney(Number(value), parseOtherFilters(state).currency ?? "BRL"),
    });
  const isDate = name.startsWith("date_") && !Number.isNaN(Date.parse(value));
  const label = hasTranslation(`${name}.${value}`) ? t(`${name}.${value}`) : value;
  return `${getFilterName(name)}: ${isDate ? formatDate(value) : label}`;
}

function removeOtherFilter(name) {
  const { [name]: _removed, ...remaining } = parseOtherFilters(getState());
  return { other_filters: formatOtherFilters(remaining) };
}

/** Renders a removable chip for each active filter. */
export const renderActiveFilters = (state) =>
  isFiltered(state) &&
  h(
    "div.row",
    FORM_FILTERS.map((name) => state[name] && renderChip(formatFormFilter(name, state), { [name]: null })),
    Object.entries(parseOtherFilters(state)).map(([name, value]) =>
      renderChip(`${getFilterName(name)}: ${[value].flat().join(", ")}`, removeOtherFilter(name)),
    ),
    state.norms?.length > 0 && renderChip(state.norms.at(-1).label, { norms: [] }),
    FACETS.map((name) => state[name] && renderChip(getOptionLabel(name, state[name]), { [name]: null })),
    h(
      "button.button.quiet.small",
      { type: "button", onclick: () => updateState(EMPTY_FILTERS) },
      t("filter.clear"),
    ),
  );

const renderChip = (label, changes) =>
  h(
    "button.chip",
    {
      type: "button",
      "aria-label": t("filter.remove", { name: label }),
      onclick: () => updateState(changes),
    },
    label,
    renderIcon("cross"),
  );
