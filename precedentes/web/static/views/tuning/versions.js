// A profile's version history, with rollback and deletion.

import { showFormDialog } from "../../lib/dialogs.js";
import { $, h, setChildren } from "../../lib/dom.js";
import { renderNotice, runAction, showToast } from "../../lib/feedback.js";
import { api } from "../../lib/session.js";
import { formatDateTime, t } from "../../lib/translations.js";

/** Shows the versions of a profile. `onChange` is called after a rollback or a deletion. */
export function showVersions({ name, active, versions, dropped, built_in }, onChange) {
  const activateVersion = (to) =>
    runAction(() => api(`/profiles/${name}/rollback`, { body: { to } }).then(onChange));
  const renderVersion = (number, title, ...fields) =>
    h(
      "li",
      h(
        "div.row.spread",
        h("strong", title),
        number === active
          ? h("span.badge.good", t("version.active"))
          : h(
              "button.button.small",
              {
                type: "button",
                "aria-label": `${t("version.use")}: ${title}`,
                onclick: () => activateVersion(number),
              },
              t("version.use"),
            ),
      ),
      h(
        "p.facts",
        fields.filter(Boolean).map((field) => h("span", field)),
      ),
    );
  const items = versions.map(({ number, author, saved_at, note }) =>
    renderVersion(number, t("version.numbered", { number }), author, formatDateTime(saved_at), note),
  );
  if (built_in) items.unshift(renderVersion(0, t("version.built_in")));
  setChildren(
    $("#versions"),
    versions.length > 0 && [
      h("h2.eyebrow", t("version.title")),
      dropped && renderNotice("warning", t("version.dropped")),
      h("ul.plain.stack.tight.small", items.reverse()),
      !built_in &&
        h(
          "div.row",
          h(
            "button.button.small.danger",
            { type: "button", onclick: () => confirmDeletion(name, onChange) },
            t("delete.button"),
          ),
        ),
    ],
  );
}

function confirmDeletion(name, onDelete) {
  async function deleteProfile() {
    await api(`/profiles/${name}`, { method: "DELETE" });
    await onDelete();
    showToast(t("delete.done", { name }));
  }
  showFormDialog(
    t("delete.title", { name }),
    h("p", t("delete.warning")),
    deleteProfile,
    t("delete.confirm"),
  );
}
