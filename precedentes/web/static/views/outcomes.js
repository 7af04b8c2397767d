// The outcome estimate for an indexed case (`?case=ID`), or for text that is pasted or in `sessionStorage`.

import { bindDecimalInputs, readAmount } from "../lib/amounts.js";
import { renderCaseLink, renderCaseMetadata } from "../lib/cases.js";
import { $, h, setChildren } from "../lib/dom.js";
import { announceStatus, loadContent, renderEmptyState, renderNotice, runAction } from "../lib/feedback.js";
import { createSignalFactory } from "../lib/http.js";
import {
  api,
  buildCollectionUrl,
  collection,
  hasRole,
  loadQueryCase,
  saveQueryCase,
  urlParameters,
} from "../lib/session.js";
import { t } from "../lib/translations.js";
import { bindPriceIndexForm } from "./outcomes/prices.js";
import { renderEstimate } from "./outcomes/report.js";

const form = $("#ask");
const fields = form.elements;
const caseId = urlParameters.get("case") === "new" ? null : urlParameters.get("case");
const nextSignal = createSignalFactory();

const readField = (name) => readAmount(fields[name]);

function buildRequestBody() {
  const featureOptions = {
    date: fields.date.value || null,
    matching: {
      norms: readField("norms_weight"),
      objectives: readField("objectives_weight"),
      date: readField("date_weight"),
      threshold: readField("threshold"),
      level: fields.level.value,
    },
  };
  return {
    ...(caseId ? { like: caseId } : { text: fields.text.value }),
    ...(fields.method.value === "features" && featureOptions),
    method: fields.method.value,
    as_of: fields.as_of.value || null,
    side: fields.side.value,
    wanted: fields.wanted.valueAsNumber,
    categories: fields.categories.checked,
    objectives: fields.objectives.value.split("\n").filter((line) => line.trim()),
    limits: {
      pays_at_most: readField("pays_at_most"),
      accepts_at_least: readField("accepts_at_least"),
      currency: fields.currency.value,
    },
  };
}

function updateEstimate() {
  $("#matching").hidden = $("#matching").disabled = fields.method.value !== "features";
  if (!caseId && !fields.text.value.trim())
    return setChildren($("#outlook"), renderEmptyState(t("ask.start"), t("ask.start_advice")));
  if (!form.reportValidity()) {
    nextSignal(); // aborts the pending request, whose result would not match the form
    return setChildren(
      $("#outlook"),
      renderNotice("warning", $(":is(input, select):invalid", form).validationMessage),
    );
  }
  if (!caseId) persistQueryCase(fields.text.value);
  loadContent($("#outlook"), async () => {
    const estimate = await api("/outlook", { body: buildRequestBody(), signal: nextSignal() });
    updateCurrencyOptions([...estimate.amounts, estimate.settlement?.agreed].filter(Boolean));
    announceStatus(
      estimate.enough ? t("endings.based_on", { n: estimate.precedents.length }) : t("endings.too_few"),
    );
    return renderEstimate(estimate);
  });
}

/** Stores `text`, so that it is restored when the user navigates back from a precedent. */
function persistQueryCase(text) {
  saveQueryCase(text);
  history.replaceState(null, "", buildCollectionUrl("/outcomes", { case: "new" }));
}

function updateCurrencyOptions(amounts) {
  const selected = fields.currency.value;
  const codes = [...new Set([selected, ...amounts.map(({ currency }) => currency)])];
  setChildren(
    fields.currency,
    codes.map((code) => h("option", { selected: code === selected }, code)),
  );
  $("#currencies").hidden = codes.length < 2 && selected === "BRL";
}

async function showIndexedCase() {
  $("#pasted").hidden = true;
  const otherCaseLink = h("a.small", { href: buildCollectionUrl("/outcomes") }, t("ask.other"));
  setChildren($("#indexed"), otherCaseLink);
  const caseRecord = await api(`/cases/${encodeURIComponent(caseId)}`);
  setChildren(
    $("#indexed"),
    h("p.eyebrow", t("ask.indexed")),
    h("strong", renderCaseLink(caseId, caseRecord.title)),
    renderCaseMetadata(caseRecord),
    otherCaseLink,
  );
}

bindDecimalInputs(form);
form.addEventListener("submit", (event) => {
  event.preventDefault();
  updateEstimate();
});
form.addEventListener("change", ({ target }) => target === fields.text || updateEstimate());

if (caseId) runAction(showIndexedCase);
else if (urlParameters.has("case")) fields.text.value = loadQueryCase()?.text ?? "";
if (collection && hasRole("admin")) bindPriceIndexForm(updateEstimate);
updateEstimate();
