// The tuning view: compares draft weights with a saved profile, by one query's ranking and by metrics.

import { renderField, showFormDialog } from "../lib/dialogs.js";
import { $, h, setChildren } from "../lib/dom.js";
import { runAction, showToast } from "../lib/feedback.js";
import { api } from "../lib/session.js";
import { t } from "../lib/translations.js";
import { showLists } from "./tuning/lists.js";
import { showMetrics } from "./tuning/metrics.js";
import { showServingProfile } from "./tuning/serving.js";
import { readWeights, showSliders } from "./tuning/sliders.js";
import { showVersions } from "./tuning/versions.js";

const CASE_ID_PATTERN = /^[0-9a-f]{30}$/;

const [controls, baseline, queryForm] = [$("#controls"), $("#baseline"), $("#trial")];
const { base, fusion } = controls.elements;
let signals, histories, query;

const getHistory = (name) => histories.find((history) => history.name === name);
const getDraft = () => ({ profile: base.value, weights: readWeights(controls), fusion: fusion.value });

function getBaseline() {
  const { weights, fusion } = getHistory(baseline.value).profile;
  return { profile: baseline.value, weights, fusion };
}

/** Wraps `callback` so that calls never overlap: calls made during a run trigger one more run after it. */
function coalesceCalls(callback) {
  let [isRunning, isStale] = [false, false];
  return async () => {
    isStale = true;
    if (isRunning) return;
    isRunning = true;
    while (isStale) {
      isStale = false;
      await callback();
    }
    isRunning = false;
  };
}

const updateLists = coalesceCalls(() => showLists(query, getBaseline(), getDraft()));
const updateMetrics = coalesceCalls(() => {
  const builtInNames = new Set([baseline.value, base.value].filter((name) => getHistory(name).built_in));
  return showMetrics(getBaseline(), getDraft(), builtInNames.size === 2);
});
const updateServingProfile = coalesceCalls(() => showServingProfile(query, base.value, selectBase));

function selectBase(name) {
  base.value = name;
  if (!baseline.dataset.chosen) baseline.value = name;
  resetDraft();
}

function updateComparison() {
  updateLists();
  updateMetrics();
}

function resetDraft() {
  const history = getHistory(base.value);
  showSliders(signals, history.profile.weights);
  fusion.value = history.profile.fusion;
  showVersions(history, () => loadProfiles(history.name));
  updateComparison();
  updateServingProfile();
}

/** Loads the profiles and selects `name` or, if there is no such profile, the collection's default. */
async function loadProfiles(name) {
  const { profiles, defaults } = await api("/profiles");
  histories = profiles.filter(({ profile }) => profile);
  const selectedName = getHistory(name) ? name : defaults[0];
  const renderOptions = (selected) =>
    histories.map(({ name }) => h("option", { selected: name === selected }, name));
  setChildren(baseline, renderOptions(getHistory(baseline.value) ? baseline.value : selectedName));
  setChildren(base, renderOptions(selectedName));
  resetDraft();
}

function readQuery() {
  const q = new URLSearchParams(location.hash.slice(1)).get("q") ?? "";
  queryForm.elements.q.value = q;
  query = q && (CASE_ID_PATTERN.test(q) ? { like: q } : { text: q });
}

function saveProfile(event) {
  event.preventDefault();
  const nameInput = h("input", {
    name: "name",
    required: true,
    pattern: "[a-z0-9][a-z0-9_\\-]{0,39}",
    value: base.value,
  });
  const fields = [
    renderField(t("save.name"), nameInput, t("save.name_hint")),
    renderField(t("save.note"), h("input", { name: "note", maxlength: 500 })),
  ];
  showFormDialog(t("save.title"), fields, async (form) => {
    const history = await api(`/profiles/${form.get("name")}/versions`, {
      body: { ...getDraft(), note: form.get("note") },
    });
    await loadProfiles(history.name);
    showToast(t("save.done", { name: history.name, version: history.active }));
  });
}

controls.addEventListener("input", ({ target }) => {
  if (target !== base) return updateComparison();
  selectBase(base.value);
});
baseline.addEventListener("input", () => {
  baseline.dataset.chosen = true;
  updateComparison();
});
controls.addEventListener("submit", saveProfile);
$("#restore").addEventListener("click", resetDraft);
queryForm.addEventListener("submit", (event) => {
  event.preventDefault();
  location.hash = String(new URLSearchParams({ q: queryForm.elements.q.value.trim() }));
});
addEventListener("hashchange", () => {
  readQuery();
  updateLists();
  updateServingProfile();
});

runAction(async () => {
  const available = await api("/signals");
  signals = available.signals;
  setChildren(
    fusion,
    available.fusions.map((name) => h("option", name)),
  );
  readQuery();
  await loadProfiles(null);
  $("#bench").hidden = false;
}, $("#refusal"));
