// What set-up has changed on a lane, and the way back.

import { confirmChange } from "../../dialogs.js";
import { h } from "../../dom.js";
import { dateTime, t } from "../../language.js";
import { button, card, tag } from "../../widgets.js";
import { exact, keyTitle } from "./parts.js";

export function changes({ lane, station, state, reload }) {
  const line = ([key, value]) =>
    h("p", keyTitle(station, key), t("colon"), value == null ? t("changes.config") : exact(value));
  const what = ({ step, new_values }) =>
    step === "reference" ? t("setup.reference") : Object.entries(new_values).map(line);
  const latest = state.changes.find(({ undone_s }) => !undone_s);
  const rollBack = async () => {
    const [title, content] = [t("changes.roll_back"), h("div", what(latest))];
    await confirmChange(title, content, title, "setup/roll-back", { lane, change_id: latest.id });
    reload();
  };
  const entry = (each) =>
    h(
      "li.title",
      h("div", h("small", `${dateTime(each.time_s)} · ${each.who}`), h("div", what(each))),
      each.undone_s
        ? tag(t("changes.rolled_back"))
        : each === latest && state.mode === "setup" && button(t("changes.roll_back"), rollBack),
    );
  const history = state.changes.length
    ? h("ul.plain.stack", state.changes.map(entry))
    : h("p.empty", t("changes.none"));
  const hint = latest && state.mode !== "setup" && h("p.muted", t("setup.changes.help"));
  const inForce = Object.entries(state.values).map(line);
  return { element: h(".beside", card(null, history, hint), card(t("changes.in_force"), inForce)) };
}
