// Correction dialogs for a case's outcome and norms.

import { bindAmountInput, formatAmountInput, parseAmount } from "../../lib/amounts.js";
import { renderField } from "../../lib/dialogs.js";
import { $, h } from "../../lib/dom.js";
import { listTranslationKeys, t } from "../../lib/translations.js";

const renderOptions = (table, selected) =>
  listTranslationKeys(table).map((value) =>
    h("option", { value, selected: value === selected }, t(`${table}.${value}`)),
  );

const NO_PENALTY_OUTCOMES = [
  "pending",
  "acquitted",
  "overturned",
  "acquittal_upheld",
  "time_barred",
  "accounts_regular",
  "settlement_rejected",
];
const NO_AMOUNT_PENALTIES = ["none", "warning"];

/** Disables the fields that do not apply, so that a previous penalty or amount is not submitted. */
function disableInapplicableFields({ outcome, penalty, amount, currency }) {
  penalty.disabled = NO_PENALTY_OUTCOMES.includes(outcome.value);
  amount.disabled = currency.disabled = penalty.disabled || NO_AMOUNT_PENALTIES.includes(penalty.value);
  if (penalty.disabled) penalty.value = "";
  if (amount.disabled) {
    amount.value = "";
    amount.setCustomValidity("");
  }
}

export function correctOutcome(corrector) {
  const { outcome, penalty_kind, amount, currency } = corrector.case;
  const amountAttributes = { name: "amount", title: t("correct.amount_hint") };
  const fields = [
    renderField(t("ending"), h("select", { name: "outcome" }, renderOptions("outcome", outcome))),
    renderField(
      t("correct.penalty"),
      h(
        "select",
        { name: "penalty" },
        h("option", { value: "" }, t("correct.unstated")),
        renderOptions("penalty", penalty_kind),
      ),
    ),
    renderField(
      t("correct.amount"),
      bindAmountInput(h("input", { ...amountAttributes, value: formatAmountInput(amount) })),
      amountAttributes.title,
    ),
    renderField(
      t("correct.currency"),
      h(
        "select",
        { name: "currency" },
        [...new Set([currency ?? "BRL", "BRL", "UFIR"])].map((name) => h("option", name)),
      ),
    ),
  ];
  const dialog = corrector.showForm("outcome", fields, (form) => ({
    outcome: form.get("outcome"),
    penalty_kind: form.get("penalty") || null,
    amount: parseAmount(form.get("amount") ?? "").value,
    currency: form.get("currency") ?? "BRL",
  }));
  const { elements } = $("form", dialog);
  dialog.addEventListener("change", () => disableInapplicableFields(elements));
  disableInapplicableFields(elements);
}

/** Shows the norms form, initialised from the previous correction because the new one replaces it. */
export async function correctNorms(corrector) {
  await corrector.loadCorrections();
  const isCaseNormsCorrection = ({ case_id, correction }) =>
    case_id === corrector.case.id && correction.kind === "norms";
  const { add = [], remove = [] } = corrector.corrections.find(isCaseNormsCorrection)?.correction ?? {};
  const citedNormIds = [...new Set(corrector.case.norms.filter(({ end }) => end > 0).map(({ id }) => id))];
  const renderCheckbox = (id) =>
    h(
      "label.check",
      h("input", { type: "checkbox", name: "keep", value: id, checked: true }),
      corrector.normLabels[id],
    );
  const fields = [
    citedNormIds.length > 0 &&
      h("fieldset.field", h("legend", t("correct.keep")), citedNormIds.map(renderCheckbox)),
    renderField(
      t("correct.add"),
      h("textarea", { name: "add", rows: 3 }, add.join("\n")),
      t("correct.add_hint"),
    ),
  ];
  corrector.showForm("norms", fields, (form) => ({
    add: form
      .get("add")
      .split("\n")
      .filter((line) => line.trim()),
    remove: [...remove, ...citedNormIds.filter((id) => !form.getAll("keep").includes(id))],
  }));
}
