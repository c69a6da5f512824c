// Lots to choose from: the running ones first, then the rest, with a search and older pages.

import { get, latest } from "../api.js";
import { openDialog } from "../dialogs.js";
import { fill, h, update } from "../dom.js";
import { dateTime, number, t } from "../language.js";
import { address, badge, button, lotName } from "../widgets.js";

export const isRunning = (lot) => lot.id > 0 && !lot.ended_s;

/** Each is a link to its summary, unless `onChoose` is given. `load` gives the first of them. */
export function lotList({ lane, chosenId, onChoose }) {
  const list = h(".lot-list");
  let before = null;
  let first;
  const turnTo = (id) => {
    before = id;
    return load();
  };
  const search = h("input", {
    type: "search",
    placeholder: t("lots.search"),
    "aria-label": t("lots.search"),
    oninput: () => turnTo(null),
  });
  const item = (lot) => {
    const onclick = (event) => {
      if (!onChoose) return;
      event.preventDefault();
      onChoose(lot);
    };
    return h(
      "a",
      { href: address("lots", { id: lot.id }), "aria-current": lot.id === chosenId, onclick },
      h("b", lotName(lot)),
      h("span.count"),
      h("small", lot.id > 0 && dateTime(lot.started_s).slice(0, -3)),
      isRunning(lot) && badge("live", t("lots.running")),
      lot.supplier && h("small.supplier", lot.supplier),
    );
  };
  const show = ({ lots, more, outside_count }) => {
    first ??= lots[0]?.id ?? 0;
    if (!onChoose) chosenId ??= first;
    const shown = more || search.value ? lots : [...lots, { id: 0, count: outside_count }];
    update(
      list,
      [shown.map(({ id, ended_s, supplier }) => [id, ended_s, supplier]), more, before],
      () => [
        before && button(t("newest"), () => turnTo(null)),
        shown.map(item),
        more && button(t("older"), () => turnTo(lots.at(-1).id)),
      ],
    );
    list
      .querySelectorAll(".count")
      .forEach((cell, index) => fill(cell, number(shown[index].count, 0)));
  };
  const refresh = latest(() => get("lots", { search: search.value, lane, before }), show);
  const load = () => refresh().then(() => first);
  return { element: [search, list], load };
}

/** A button that names the chosen lot, or all lots for null, and offers the others. */
export function lotPicker({ lane, lotId, onChoose }) {
  const name = h("span", t("all_lots"));
  const show = (lot) => {
    lotId = lot?.id ?? null;
    fill(name, lot ? lotName(lot) : t("all_lots"));
  };
  const open = () => {
    const choose = (lot) => {
      dialog.close();
      show(lot);
      onChoose(lot);
    };
    const { element, load } = lotList({ lane, chosenId: lotId, onChoose: choose });
    const actions = h(
      ".actions",
      button(t("all_lots"), () => choose(null)),
      button(t("cancel"), () => dialog.close()),
    );
    const dialog = openDialog(t("lots.choose"), h(".stack", element, actions));
    dialog.focus();
    return load();
  };
  if (lotId != null) {
    fill(name, "…");
    get("lot", { id: lotId, brief: true }).then(({ lot }) => show(lot));
  }
  return button(name, open, "picker", { "aria-label": t("lot"), "aria-haspopup": "dialog" });
}
