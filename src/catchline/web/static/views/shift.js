// The report of any span of time, over all lots.

import { get, latest } from "../api.js";
import { explain } from "../dialogs.js";
import { fill, h } from "../dom.js";
import { dateTime, number, t } from "../language.js";
import { button, card, facts, field, laneChoices, lotLink, select, table } from "../widgets.js";
import { stationFigures } from "./lot-figures.js";

const SHIFT_S = 8 * 3600;
const minute = (timeS) => dateTime(timeS).slice(0, -3);

export const printButton = () => button(t("print"), () => print());

export const printedNote = () => h("p.muted.paper");
addEventListener("beforeprint", () => {
  for (const note of document.querySelectorAll(".paper"))
    fill(note, t("print.note", { time: minute(Date.now() / 1000) }));
});

export function shiftReport() {
  const content = h(".stack");
  const untilS = Date.now() / 1000 + 60;
  const time = (name, timeS) =>
    h("input", {
      name,
      type: "datetime-local",
      required: true,
      value: minute(timeS).replace(" ", "T"),
    });
  const ask = async () => {
    const { since, until, lane } = Object.fromEntries(new FormData(form));
    const period = { since_s: Date.parse(since) / 1000, until_s: Date.parse(until) / 1000 };
    return get("report", { ...period, lane }).then((found) => report(period, found), explain);
  };
  const load = latest(ask, (drawn) => fill(content, drawn));
  const onsubmit = (event) => {
    event.preventDefault();
    return form.reportValidity() && load();
  };
  const form = h(
    "form.filters.screen",
    { onsubmit, onchange: onsubmit },
    field(t("shift.since"), time("since", untilS - SHIFT_S)),
    field(t("shift.until"), time("until", untilS)),
    field(t("lane"), select([["", t("all_lanes")], ...laneChoices()], "", { name: "lane" })),
    printButton(),
  );
  load();
  return card(null, form, content, printedNote());
}

function report({ since_s, until_s }, { lots, operators, stations }) {
  const row = (lot) => [lotLink(lot), lot.supplier || "–", number(lot.count, 0)];
  return [
    h("h1", t("lots.tab.shift")),
    facts([
      [t("shift.since"), minute(since_s)],
      [t("shift.until"), minute(until_s)],
      [t("lots.operators"), operators.join(t("comma")) || "–"],
    ]),
    lots.length > 0 &&
      table([t("lot"), t("lots.supplier"), t("pieces")], lots.map(row), "last-number"),
    stations.map(stationFigures),
  ];
}
