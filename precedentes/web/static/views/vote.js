// The precedent table or the draft check of a dropped file. The file stays in memory, and is sent each time.

import { $, setChildren } from "../lib/dom.js";
import { announceStatus, loadContent, renderNotice, runAction } from "../lib/feedback.js";
import { bindFileInput, downloadBlob } from "../lib/files.js";
import { createSignalFactory } from "../lib/http.js";
import { api, loadQueryCase, SELECTION_STORAGE_KEY, urlParameters } from "../lib/session.js";
import { language, t } from "../lib/translations.js";
import { renderDraftCheck } from "./vote/check.js";
import { renderPrecedentTable } from "./vote/table.js";

const form = $("#ask");
const fields = form.elements;
const nextSignal = createSignalFactory();
const selectedIds = JSON.parse(sessionStorage.getItem(SELECTION_STORAGE_KEY)) ?? [];

let file = null;
let relevanceById = {};
let removedIds = [];

const listJudgedIds = (relevant) => Object.keys(relevanceById).filter((id) => relevanceById[id] === relevant);
const listMarkedIds = () => [...new Set([...selectedIds, ...listJudgedIds(true)])];

function buildBody(options = {}) {
  const body = new FormData();
  const process_number = fields.process_number.value.trim() || null;
  body.append("file", file);
  body.append("options", JSON.stringify({ process_number, ...options }));
  return body;
}

const buildTableBody = () =>
  buildBody({
    chosen: fields.use_chosen.checked ? listMarkedIds().filter((id) => !removedIds.includes(id)) : [],
    excluded: [...listJudgedIds(false), ...removedIds],
  });

const tableActions = {
  download: () =>
    runAction(async () =>
      downloadBlob(
        await api("/precedent-table/docx", { body: buildTableBody(), query: { language } }),
        "quadro-de-precedentes.docx",
      ),
    ),
  remove: (id) => replaceRemovedIds([...removedIds, id]),
  restore: () => replaceRemovedIds([]),
};

async function fetchContent() {
  const isTable = fields.tool.value === "table";
  const answer = await api(isTable ? "/precedent-table" : "/draft-check", {
    body: isTable ? buildTableBody() : buildBody(),
    signal: nextSignal(),
  });
  fields.process_number.placeholder = answer.process_number ?? t("ask.own_process_unknown");
  announceStatus(t(`${fields.tool.value}.title`));
  return [
    !answer.process_number && renderNotice("warning", t("ask.own_process_advice")),
    isTable ? renderPrecedentTable(answer, tableActions, removedIds.length) : renderDraftCheck(answer),
  ];
}

/** Rebuilds the table without `ids`. The old one stays until then, so the scroll position is kept. */
async function replaceRemovedIds(ids) {
  removedIds = ids;
  const result = $("#result");
  result.setAttribute("aria-busy", "true");
  await runAction(async () => setChildren(result, await fetchContent()));
  result.removeAttribute("aria-busy");
}

function updateView() {
  const markedCount = listMarkedIds().length;
  $("#use-chosen").hidden = !markedCount || fields.tool.value !== "table";
  $("#use-chosen span").textContent = t("ask.use_chosen", { n: markedCount });
  if (file) loadContent($("#result"), fetchContent);
}

function openFile(newFile, processNumber = "", marks = {}) {
  [file, relevanceById, removedIds] = [newFile, marks, []];
  fields.process_number.value = processNumber;
  $("#file-name").textContent = file.name;
  $("#own-process").hidden = false;
  $("#pick").classList.remove("primary");
  updateView();
}

async function openSearchedCase({ text, process_number }) {
  const { marks } = await api("/judgements/lookup", { body: { text } });
  openFile(new File([text], `${t("ask.searched_case")}.txt`), process_number ?? "", marks);
}

$("#pick").addEventListener("click", () => $("#file").click());
bindFileInput($("#zone"), $("#file"), ([first]) => openFile(first));
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("change", ({ target }) => target.id === "file" || updateView());

updateView();
const searchedCase = urlParameters.has("case") && loadQueryCase();
if (searchedCase) runAction(() => openSearchedCase(searchedCase), $("#result"));
