// The user's relevance judgements on the results of one query.

import { $$, h } from "../../lib/dom.js";
import { runAction } from "../../lib/feedback.js";
import { renderIcon } from "../../lib/icons.js";
import { api } from "../../lib/session.js";
import { t } from "../../lib/translations.js";

const MAX_FEEDBACK_IDS = 100;

export class Judgements {
  #query;
  #onChange;
  #relevanceById = {};
  #unconfirmed = {};
  #saveQueue = Promise.resolve();

  /** `query` is null when browsing, where no case can be relevant to a query. */
  constructor(query, onChange) {
    this.#query = query;
    this.#onChange = onChange;
  }

  get count() {
    return Object.keys(this.#relevanceById).length;
  }

  /** The relevance feedback, as search options. */
  get feedbackOptions() {
    const getIds = (relevant) =>
      Object.keys(this.#relevanceById).filter((id) => this.#relevanceById[id] === relevant);
    return {
      relevant: getIds(true).slice(-MAX_FEEDBACK_IDS),
      irrelevant: getIds(false).slice(-MAX_FEEDBACK_IDS),
    };
  }

  async load(signal) {
    if (!this.#query) return;
    this.#applyResponse(await api("/judgements/lookup", { body: this.#query, signal }));
  }

  renderButtons({ id }) {
    if (!this.#query) return [];
    const renderButton = (relevant, iconName, label) =>
      h(
        "button.button.small",
        {
          type: "button",
          "aria-pressed": this.#relevanceById[id] === relevant,
          "aria-describedby": "mark-notice",
          "data-key": `mark ${id} ${relevant}`,
          onclick: () => this.#toggleRelevance(id, relevant),
        },
        renderIcon(iconName),
        label,
      );
    const hintAttributes = { "data-unconfirmed": id, hidden: !(id in this.#unconfirmed) };
    return [
      renderButton(true, "check", t("mark.relevant")),
      renderButton(false, "cross", t("mark.irrelevant")),
      h("span.muted.small", hintAttributes, t("mark.unconfirmed")),
    ];
  }

  // Requests are serialised, so that rapid clicks are saved in order.
  #toggleRelevance(id, relevant) {
    const saveJudgement = async () => {
      const body = {
        ...this.#query,
        case_id: id,
        relevant: this.#relevanceById[id] === relevant ? null : relevant,
      };
      this.#applyResponse(await api("/judgements", { body }));
      this.#onChange();
    };
    this.#saveQueue = this.#saveQueue.then(() => runAction(saveJudgement));
  }

  #applyResponse({ marks, unconfirmed }) {
    this.#relevanceById = marks;
    this.#unconfirmed = unconfirmed;
    this.#updateControls();
  }

  #updateControls() {
    for (const hint of $$("[data-unconfirmed]"))
      hint.hidden = !(hint.dataset.unconfirmed in this.#unconfirmed);
    for (const button of $$('[data-key^="mark "]')) {
      const [, id, relevant] = button.dataset.key.split(" ");
      button.setAttribute("aria-pressed", String(this.#relevanceById[id]) === relevant);
    }
  }
}
