// A camera's scale, a profiler's scale, and the join windows.

import { get, latest } from "../../api.js";
import { change } from "../../dialogs.js";
import { fill, h, update } from "../../dom.js";
import { reasonsText, t } from "../../language.js";
import { button, card, field, notice, select, table } from "../../widgets.js";
import { exact, keyTitle, numberField, numbersOf, propose, stepForm } from "./parts.js";
import { lastObject } from "./signals.js";

function measuring(context, input, help, form) {
  const { element, tick } = lastObject(context, input);
  return {
    element: h(".beside", card(null, element), card(null, form, h("p.muted", t(help)))),
    tick,
  };
}

export function camera(context) {
  const fields = h(".fields");
  const FIELDS = {
    board: () => [numberField("square_mm", 20), numberField("across", 9), numberField("down", 6)],
    object: () => numberField("length_mm", null, t("camera.object_mm")),
  };
  const choices = Object.keys(FIELDS).map((name) => [name, t(`camera.${name}`)]);
  const kind = select(choices, "board", { onchange: () => fill(fields, FIELDS[kind.value]()) });
  fill(fields, FIELDS.board());
  const form = stepForm([field(t("camera.from"), kind), fields], t("setup.measure"), (data) =>
    propose(context, kind.value, numbersOf(data)),
  );
  return measuring(context, context.state.camera, "setup.camera.help", form);
}

export function block(context) {
  const fields = ["length_mm", "width_mm", "height_mm"].map((name) => numberField(name));
  const form = stepForm(h(".fields", fields), t("setup.measure"), (data) =>
    propose(context, "block", numbersOf(data)),
  );
  return measuring(context, context.state.profiler, "setup.block.help", form);
}

export function windows(context) {
  const { lane, station, state, reload } = context;
  const found = h(".stack");
  const row = ({ key, delays, ends }) => [
    keyTitle(station, key),
    exact([Math.min(...delays), Math.max(...delays)]),
    exact(state.values[key]),
    exact(ends),
  ];
  const header = ["", t("setup.measured"), t("setup.now"), t("setup.new")];
  const tick = latest(
    () => get("setup/windows", { lane }),
    (answer) =>
      update(found, answer, ({ lacking, windows }) =>
        lacking ? notice("info", reasonsText(lacking, station)) : table(header, windows.map(row)),
      ),
  );
  const again = button(t("setup.clear"), () => change("setup/clear", { lane }).then(reload));
  const form = stepForm(found, t("windows.use"), () => propose(context, "new-windows"), again);
  return { element: card(null, h("p.muted", t("setup.windows.help")), form), tick };
}
