// The profile that a search chooses for the trial query when none is named.

import { $, h, setChildren } from "../../lib/dom.js";
import { api } from "../../lib/session.js";
import { t } from "../../lib/translations.js";

let cache = {};

/** Shows the profile that serves `query` and, if it is not `draftName`, a button that calls `onSelect`. */
export async function showServingProfile(query, draftName, onSelect) {
  const name = query && (await fetchProfileName(query));
  const selectProfile = () => {
    $("#controls").elements.base.focus(); // the button is about to be removed
    onSelect(name);
  };
  setChildren(
    $("#serving"),
    name
      ? [
          h("span", t("serving.profile", { name })),
          name !== draftName &&
            h(
              "button.button.small",
              { type: "button", onclick: selectProfile },
              t("serving.select", { name }),
            ),
        ]
      : [],
  );
}

/** Returns the profile's name, or null if the search fails, whose error the lists show. */
async function fetchProfileName(query) {
  if (cache.query !== query) {
    const results = await api("/search", { body: { ...query, top: 1, include_text: false } }).catch(
      () => null,
    );
    if (!results) return null;
    cache = { query, name: results.profile };
  }
  return cache.name;
}
