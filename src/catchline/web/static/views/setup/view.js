// Set-up: one lane's steps, each in a tab.

import { get, latest } from "../../api.js";
import { confirmChange } from "../../dialogs.js";
import { fill, h, update } from "../../dom.js";
import { isEngineer, lockEngineer } from "../../engineer.js";
import { stationOf, t } from "../../language.js";
import { link } from "../../link.js";
import { address, badge, button, chosenLane, laneField, notice } from "../../widgets.js";
import { block, camera, windows } from "./calibration.js";
import { changes } from "./changes.js";
import { check, reference } from "./check.js";
import { knife } from "./knife.js";
import { signals } from "./signals.js";

// A step returns its `element`, and may return `tick`. It is drawn anew in each round.
const STEPS = { check, signals, camera, block, knife, windows, reference, changes };
const ALWAYS_OPEN = ["check", "changes"];

function stepsOf(state) {
  const has = {
    camera: state.camera,
    block: state.profiler,
    knife: state.has_knife && state.profiler,
    windows: state.timed.length,
  };
  return Object.keys(STEPS).filter((name) => !(name in has) || has[name]);
}

export function setup(root, parameters) {
  const lane = chosenLane(parameters);
  const [status, tabs, body] = [h(".row"), h(".tabs"), h("div")];
  let step = null;
  fill(root, h(".toolbar", laneField("setup", lane), status), tabs, body);

  const load = latest(
    () => get("setup/state", { lane }),
    (state) => {
      const names = stepsOf(state);
      const name = names.find((each) => each === parameters.get("step")) ?? "check";
      const context = { lane, station: stationOf(lane), state, reload: load };
      // The line itself says so, a moment after the record does.
      const isHeld = link.live?.lanes.some(
        (each) => each.name === lane && each.faults.some(({ code }) => code === "SETUP"),
      );
      update(status, [state.mode, state.holds, isHeld, isEngineer()], () => bar(context, isHeld));
      update(tabs, names, () => names.map((each) => tab(lane, each, each === name)));
      update(body, state, () => {
        const isOpen = state.mode === "setup" || ALWAYS_OPEN.includes(name);
        step = isOpen ? STEPS[name](context) : { element: closed(name) };
        return step.element;
      });
      step.tick?.();
    },
  );
  load();
  return { tick: load };
}

const tab = (lane, step, isCurrent) =>
  h("a", { href: address("setup", { lane, step }), "aria-current": isCurrent }, t(`setup.${step}`));

const closed = (name) => notice("info", t("setup.closed"), t(`setup.${name}.help`));

function bar({ lane, state, reload }, isHeld) {
  const hold = (action) => async () => {
    const title = t(`setup.${action}`);
    const help = h("p", t(`setup.${action}.help`, { lane }));
    await confirmChange(title, help, title, "setup/hold", { lane, action });
    if (action === "finish") lockEngineer();
    reload();
  };
  const lock = () => {
    lockEngineer();
    reload();
  };
  const held = isHeld ? t("setup.held", { who: state.who }) : t("setup.waiting");
  return [
    state.mode && badge(isHeld ? "stopped" : "late", held),
    state.holds.CHECK && badge("fault", t("check.failed")),
    isEngineer() && button(t("engineer.lock"), lock),
    state.mode === "setup"
      ? button(t("setup.finish"), hold("finish"), "primary")
      : button(t("setup.start"), hold("start")),
  ];
}
