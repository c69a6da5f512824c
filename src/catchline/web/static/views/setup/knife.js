// The knife's calibration: press each of the plate's marks, and type where the knife meets it.

import { get } from "../../api.js";
import { ask } from "../../dialogs.js";
import { fill, h, svg } from "../../dom.js";
import { reasonsText, t } from "../../language.js";
import { plot } from "../../plot.js";
import { button, card, field, table } from "../../widgets.js";
import { exact, keyTitle, numberInput, propose, roomIn, stepForm } from "./parts.js";

const MARK_RADIUS_PX = 17;

export function knife(context) {
  const { lane, station, state } = context;
  const [picture, list] = [h(".signal"), h("div")];
  // The knife's [x, y] for each mark that has been pressed, by the mark's index.
  const positions = new Map();
  let plate = null;

  async function press(index) {
    const [x, y] = positions.get(index) ?? [];
    const forget = ({ target }) => {
      positions.delete(index);
      target.closest("dialog").close();
      draw();
    };
    await ask({
      title: t("knife.mark", { number: index + 1 }),
      content: [
        h("p", t("knife.jog")),
        h(
          ".pair",
          field(t("knife.x"), numberInput("x", x)),
          field(t("knife.y"), numberInput("y", y)),
        ),
      ],
      action: t("continue"),
      extra: positions.has(index) && button(t("remove"), forget),
      submit: (form) => positions.set(index, [Number(form.get("x")), Number(form.get("y"))]),
    });
    draw();
  }

  function draw() {
    const { element, drawing, scales } = plot(plate.panel, {
      ...roomIn(picture, 20),
      title: (name) => keyTitle(station, name),
    });
    const target = ([alongMm, acrossMm], index) =>
      svg(
        `g.target${positions.has(index) ? ".done" : ""}`,
        {
          role: "button",
          tabindex: 0,
          "aria-label": t("knife.mark", { number: index + 1 }),
          transform: `translate(${scales.x(alongMm)} ${scales.y(acrossMm)})`,
          onclick: () => press(index),
          onkeyup: ({ key }) => key === " " && press(index),
        },
        svg("circle", { r: MARK_RADIUS_PX }),
        svg("text", { x: MARK_RADIUS_PX + 2, y: 5 }, index + 1),
      );
    drawing.append(...plate.marks.map(target));
    const count = plate.encoder_count;
    fill(
      picture,
      element,
      h("small", t(plate.marks.length ? "knife.press" : "knife.no_marks")),
      count != null && h("small", t("knife.count", { count })),
    );
    const row = ([index, [x, y]]) => [index + 1, exact(x), exact(y)];
    const rows = [...positions].map(row);
    fill(
      list,
      rows.length
        ? table(["", t("knife.x"), t("knife.y")], rows)
        : h("p.muted", t("setup.knife.help")),
    );
  }

  async function tick() {
    // Once a mark is pressed, the picture stays, whatever else passes the laser.
    if (positions.size || document.querySelector("dialog")) return;
    const answer = await get("setup/plate", { lane, seen: plate?.scan });
    if (positions.size || document.querySelector("dialog")) return;
    if (answer.lacking) {
      plate = null;
      fill(picture, h("p.empty", reasonsText(answer.lacking, station)));
    } else if (answer.panel) {
      plate = answer;
      draw();
    }
  }

  const fit = (form) =>
    propose(context, "knife", {
      pairs_mm: Object.fromEntries(
        [...positions].map(([index, knifeMm]) => [index + 1, [...plate.marks[index], ...knifeMm]]),
      ),
      travel_mm: Number(form.get("travel_mm")),
      round: state.round,
    });
  const travel = field(t("knife.travel"), numberInput("travel_mm"));
  fill(list, h("p.muted", t("setup.knife.help")));
  const form = stepForm([list, travel], t("knife.fit"), fit);
  return { element: h(".beside", card(null, picture), card(null, form)), tick };
}
