// Submits a correction, and polls until the document is reindexed.

import { showFormDialog } from "../../lib/dialogs.js";
import { h, setChildren } from "../../lib/dom.js";
import { ApiError } from "../../lib/http.js";
import { renderProgress, sleep } from "../../lib/jobs.js";
import { sliceCodePoints } from "../../lib/marked.js";
import { api } from "../../lib/session.js";
import { t } from "../../lib/translations.js";

const TEXT_PREFIX_LENGTH = 80;

/** Wraps `send`. After a 409 for corrections that would stop applying, it offers a checkbox to proceed. */
function withConfirmation(send) {
  const confirmation = h("div");
  const sendOrPrompt = async (form) => {
    const confirm = form.has("confirm");
    try {
      return await send(form, { confirm });
    } catch (error) {
      if (error.details?.code !== "corrections_would_detach") throw error;
      const checkbox = h("input", { type: "checkbox", name: "confirm" });
      setChildren(confirmation, h("label.check", checkbox, t("correct.confirm")));
      throw new ApiError(409, { detail: t("correct.would_detach") });
    }
  };
  return { send: sendOrPrompt, confirmation };
}

export class Corrector {
  /** The corrections of this case, its document's split corrections, and those that match no case. */
  corrections = [];
  #showCase;
  #requestedId;
  #textPrefix;

  /** `requestedId` is the id in the URL, which may be a former id of `reading.case`. */
  constructor(reading, showCase, requestedId) {
    this.#requestedId = requestedId;
    this.case = reading.case;
    this.normLabels = reading.norm_labels;
    this.#showCase = showCase;
    const { start, end, document_start } = reading.case_fragments[0];
    this.#textPrefix = sliceCodePoints(
      reading.text,
      document_start,
      document_start + Math.min(end - start, TEXT_PREFIX_LENGTH),
    );
  }

  async loadCorrections() {
    const response = await api(`/cases/${this.#requestedId}/corrections`);
    this.corrections = response.corrections.filter(
      ({ case_id, correction, matches }) =>
        case_id === this.case.id || correction.kind === "split" || !matches,
    );
    return response;
  }

  loadDocument() {
    return api(`/cases/${this.#requestedId}/document`);
  }

  /**
   * Shows the correction form. `readCorrection` converts its `FormData` to a correction, or null if
   * unchanged.
   */
  showForm(kind, fields, readCorrection) {
    const send = (form, query) => {
      const correction = readCorrection(form);
      return correction && this.#postCorrection({ kind, ...correction }, query);
    };
    const content = [fields, h("p.muted.small", t("correct.lasts"))];
    return this.#showDialog(
      t(`correct.${kind}`),
      content,
      kind === "split" ? withConfirmation(send) : { send },
    );
  }

  undo({ key, correction }) {
    const send = (_, query) => api(`/cases/${this.case.id}/corrections/${key}`, { method: "DELETE", query });
    const title = `${t("correct.undo")}: ${t(`kind.${correction.kind}`)}`;
    this.#showDialog(title, null, withConfirmation(send), t("correct.undo"));
  }

  /** Moves a correction that matches no case to this one. */
  assign({ key, correction }, summary) {
    const send = () => this.#postCorrection(correction, { replaces: key });
    this.#showDialog(`${t("correct.assign")}: ${t(`kind.${correction.kind}`)}`, summary, { send });
  }

  #postCorrection(body, query) {
    return api(`/cases/${this.case.id}/corrections`, { body, query });
  }

  #showDialog(title, fields, { send, confirmation = null }, submitLabel) {
    const progressContainer = h("div");
    const submit = async (form) => {
      const status = await send(form);
      if (!status) return;
      setChildren(progressContainer, renderProgress(t("correct.applying")));
      const id = await this.#waitUntilIndexed(status).finally(() => setChildren(progressContainer));
      dialog.close();
      await this.#showCase(id);
    };
    const dialog = showFormDialog(title, [fields, confirmation, progressContainer], submit, submitLabel);
    return dialog;
  }

  /** Polls until `document` is indexed. Resolves to the case id to show, which a split may have changed. */
  async #waitUntilIndexed(document) {
    const name = encodeURIComponent(document.id);
    while (document.status === "pending") document = await sleep().then(() => api(`/documents/${name}`));
    // A document whose latest file is unreadable stays `failed`, but its previous version takes the
    // correction.
    if (document.status === "failed" && document.reason_details.code !== "previous_version_indexed")
      throw new ApiError(409, document.reason_details);
    const { cases } = await api(`/document-cases/${name}`);
    return (
      cases.find(({ id }) => id === this.case.id) ??
      cases.find(({ text }) => text.includes(this.#textPrefix)) ??
      cases[0]
    ).id;
  }
}
