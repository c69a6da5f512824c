// Each sensor's live signal, with its aids.

import { get } from "../../api.js";
import { fill, h, update } from "../../dom.js";
import { clock, hasWord, reasonsText, t } from "../../language.js";
import { plot } from "../../plot.js";
import { button, card, figure, notice } from "../../widgets.js";
import { figureText, keyTitle, ownerTitle, roomIn } from "./parts.js";

const SHOWN_WEIGHTS = 8;
const STACKED_PX = 400;

/** Calls `show` whenever the input has news, and never asks twice at once. */
function watch(lane, input, show) {
  let [isAsking, shown] = [false, null];
  return async () => {
    if (isAsking) return;
    isAsking = true;
    try {
      const signals = await get("setup/signal", { lane, input });
      const times = Object.values(signals).map(({ time_s }) => time_s);
      if (shown !== (shown = times.join())) show(signals);
    } finally {
      isAsking = false;
    }
  };
}

const drawn = (station, panel, size) =>
  plot(panel, { ...size, title: (name) => name && keyTitle(station, name) }).element;

const waiting = () => h("p.empty", t("signal.none"));

/** The last object that passed, for the steps that measure it. */
export function lastObject({ lane, station }, input) {
  const element = h(".signal");
  const tick = watch(lane, input, ({ piece }) =>
    fill(
      element,
      piece?.panels.length ? drawn(station, piece.panels[0], roomIn(element)) : waiting(),
      piece && h("small", t("signal.piece", { time: clock(piece.time_s) })),
    ),
  );
  return { element, tick };
}

export function signals(context) {
  const inputs = Object.keys(context.state.feeds);
  const [choices, body] = [h(".row"), h("div")];
  let current;
  const choose = (chosen) => {
    const choice = (name) =>
      button(ownerTitle(context.station, name), () => choose(name).tick(), "plain", {
        "aria-pressed": name === chosen,
      });
    fill(choices, inputs.length > 1 && inputs.map(choice));
    current = oneSignal(context, chosen);
    fill(body, current.element);
    return current;
  };
  choose(inputs[0]);
  return { element: h(".stack", choices, body), tick: () => current.tick() };
}

function oneSignal({ lane, station, state }, input) {
  const [pictures, aids] = [h(".signal.now"), h(".stack.now")];
  const weights = [];
  let sharpestPx = Infinity;
  const show = (signals) => {
    const all = Object.entries(signals);
    const { weight_g, edge_width_px } = signals.piece?.figures ?? {};
    if (weight_g != null) weights.unshift(weight_g);
    sharpestPx = Math.min(sharpestPx, edge_width_px ?? Infinity);
    const { width, height } = roomIn(pictures, 24);
    // A stream and its last object stand above one another where there is room.
    const isRow = height < STACKED_PX;
    const size = isRow ? [width / all.length - 4, height] : [width, height / all.length - 24];
    const pictureOf = ([kind, { panels, time_s }]) =>
      h(
        "div",
        h("small", t(`signal.${kind}`, { time: clock(time_s) })),
        panels.length > 0 && panelsIn(station, panels, ...size),
      );
    const earlier = weights.slice(0, SHOWN_WEIGHTS).map((g) => `${figureText("", g)} g`);
    fill(
      pictures,
      all.length ? h(isRow ? ".panels" : "div", all.map(pictureOf)) : waiting(),
      h("p.weights", earlier.join(" · ")),
    );
    // An object says more than the empty belt does.
    const { figures = {} } = signals.piece ?? signals.stream ?? {};
    const advice = new Map(all.flatMap(([, each]) => each.advice).map((each) => [each.code, each]));
    const shown = ([key, value]) =>
      figure(
        keyTitle(station, key),
        figureText(key, value),
        key === "edge_width_px" && t("signal.best", { value: figureText(key, sharpestPx) }),
      );
    update(aids, [figures, [...advice.values()]], () => [
      h(".row.spread", Object.entries(figures).map(shown)),
      [...advice.values()].map((each) => notice("drift", reasonsText([each], station))),
      h("p.muted", t(helpFor(state, input))),
    ]);
  };
  return {
    element: h(".beside", card(null, pictures), card(null, aids)),
    tick: watch(lane, input, show),
  };
}

function helpFor(state, input) {
  const key = `signal.help.${input === state.profiler ? "profiler" : state.feeds[input]}`;
  return hasWord(key) ? key : "setup.signals.help";
}

/** The first is large, and any others stand in a column beside it. */
function panelsIn(station, [main, ...others], width, height) {
  if (!others.length) return drawn(station, main, { width, height });
  const side = { width: 0.36 * width, height: Math.min(height / others.length - 14, 0.27 * width) };
  return h(
    ".panels",
    drawn(station, main, { width: 0.62 * width, height: height + 24 }),
    h(
      "div",
      others.map((panel) => drawn(station, panel, side)),
    ),
  );
}
