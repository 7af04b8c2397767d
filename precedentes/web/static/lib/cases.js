// Case links, badges and metadata that several views share.

import { h } from "./dom.js";
import { buildCollectionUrl } from "./session.js";
import { formatDate, formatMoney, t } from "./translations.js";

const OUTCOME_BADGE_CLASSES = {
  imposed: "penalty",
  upheld: "penalty",
  increased: "penalty",
  imposed_on_appeal: "penalty",
  not_heard: "penalty",
  reduced: "warning",
  partly_granted: "warning",
  acquitted: "good",
  overturned: "good",
  acquittal_upheld: "good",
  granted: "info",
  denied: "info",
  time_barred: "info",
  settlement_accepted: "info",
  settlement_rejected: "warning",
  accounts_regular: "good",
  accounts_regular_with_reservations: "warning",
  accounts_irregular: "penalty",
};

/** Builds a URL whose fragment, which the browser does not send, holds the non-empty `parameters`. */
export function buildFragmentUrl(path, parameters = {}) {
  const fragment = String(new URLSearchParams(Object.entries(parameters).filter(([, value]) => value)));
  return buildCollectionUrl(path) + (fragment && `#${fragment}`);
}

export const renderCaseLink = (id, ...content) =>
  h("a", { href: buildCollectionUrl(`/cases/${id}`) }, content);

export const renderOutcomeBadge = (outcome) =>
  h("span.badge", { class: OUTCOME_BADGE_CLASSES[outcome] }, t(`outcome.${outcome}`));

/** Formats the penalty, such as "Multa de R$ 12.000,00". Returns null if no penalty is known. */
export function formatPenalty({ penalty_kind, amount, currency, amount_shared }) {
  const kind = penalty_kind && penalty_kind !== "none" ? t(`penalty.${penalty_kind}`) : null;
  if (amount === null) return kind;
  const formattedAmount = formatMoney(amount, currency);
  const description = kind ? t("case.penalty_of", { kind, amount: formattedAmount }) : formattedAmount;
  return amount_shared ? t("case.shared_fine", { penalty: description }) : description;
}

/** Labels `number` as a process, unless it starts with its own label, as "Recurso 5859" does. */
export const formatProcessNumber = (number) =>
  /^\p{L}{5,}\s/u.test(number) ? number : t("case.process", { number });

/** Renders the court, document name, process number, rapporteur, date and `parties` on one line. */
export function renderCaseMetadata(caseRecord, parties = caseRecord.parties) {
  const { court, type, number, process_number, rapporteur, date, document_id } = caseRecord;
  const fields = [
    court,
    [type, number].filter(Boolean).join(" ") || document_id,
    process_number && formatProcessNumber(process_number),
    rapporteur && t("case.rapporteur", { name: rapporteur }),
    date && formatDate(date),
    parties.slice(0, 2).join("; ") + (parties.length > 2 ? "…" : ""),
  ];
  return h(
    "p.facts",
    fields.filter(Boolean).map((field) => h("span", field)),
  );
}
