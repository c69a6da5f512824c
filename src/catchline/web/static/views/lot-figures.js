// One station's part of a lot: counts by its lot keys, its measures, and their trends.

import { h } from "../dom.js";
import { dateTime, line, number, percent, t } from "../language.js";
import { plot } from "../plot.js";
import { figure, outcomeShares, sum, table } from "../widgets.js";

export function stationFigures(part) {
  const station = line.stations[part.station];
  const { outcomes, classes, measures } = part;
  const title = h(".title", h("h2", station.title()), h("small", part.lanes.join(" · ")));
  if (!sum(outcomes)) return h("section.part", title, h("p.empty", t("live.no_pieces")));
  const flags = station.labels.filter(
    ({ name, kind }) => kind === "flag" && station.lot_keys.includes(name),
  );
  const measure = (name) => {
    const { mean, deviation, total } = measures[name];
    const note =
      station.unit(name) === "g" && t("lots.total", { value: `${number(total / 1000)} kg` });
    return figure(
      t("lots.mean", { name: station.title(name) }),
      [station.value(name, mean), h("small", ` ± ${number(deviation)}`)],
      note,
    );
  };
  const rate = ({ name }) =>
    figure(
      t("lots.rate", { name: station.value(name, true) }),
      percent(shareOf(part, name, true)),
      t("lots.of_ok"),
    );
  return h(
    "section.part",
    title,
    h(
      ".row.spread",
      figure(t("pieces"), number(sum(outcomes), 0)),
      flags.map(rate),
      presentMeasures(station, part).map(measure),
      Object.entries(part.figures).map(([name, value]) =>
        figure(
          station.title(name),
          number(value),
          t("lots.of_last", { count: number(part.figures_count, 0) }),
        ),
      ),
    ),
    outcomeShares(outcomes, true),
    h(
      ".charts",
      classes.length > 0 && h(".chart", h("h3", t("lots.counts")), classTable(station, classes)),
      trends(station, part),
    ),
  );
}

const presentMeasures = (station, { measures }) =>
  station.lot_measures.filter((name) => name in measures);
const countOf = (classes, isWanted) =>
  sum(classes.filter(({ keys }) => isWanted(keys)).map(({ count }) => count));
/** Sizes such as u10 and 11/15 go by their first number. */
const rank = (answer) => Number(/\d+/.exec(answer)?.[0] ?? 1e9);
const answersOf = (classes, name) =>
  [...new Set(classes.map(({ keys }) => keys[name]))].sort().sort((a, b) => rank(a) - rank(b));
const shareOf = ({ classes, outcomes }, name, answer) =>
  outcomes.ok ? countOf(classes, (keys) => keys[name] === answer) / outcomes.ok : null;

/** The lot key with more answers runs down the side, and a second, if any, along the top. */
function classTable(station, classes) {
  const [down, across] = station.lot_keys
    .filter((name) => classes.some(({ keys }) => name in keys))
    .sort((a, b) => answersOf(classes, b).length - answersOf(classes, a).length);
  const columns = across ? answersOf(classes, across) : [];
  const row = (answer) => {
    const count = (isWanted) => countOf(classes, (keys) => keys[down] === answer && isWanted(keys));
    const cells = columns.map((column) =>
      number(
        count((keys) => keys[across] === column),
        0,
      ),
    );
    return [
      station.value(down, answer),
      ...cells,
      number(count(Boolean), 0),
      percent(count(Boolean) / countOf(classes, Boolean)),
    ];
  };
  const header = [
    station.title(down),
    ...columns.map((column) => station.value(across, column)),
    t("pieces"),
    t("share"),
  ];
  return table(header, answersOf(classes, down).map(row), "numbers");
}

function trends(station, part) {
  const { trend, step_s, classes } = part;
  const times = Array.from(
    { length: (trend.at(-1).time_s - trend[0].time_s) / step_s + 1 },
    (_, index) => trend[0].time_s + index * step_s,
  );
  const series = (label, read) => {
    const y = times
      .map((time) => trend.find(({ time_s }) => time_s === time))
      .map((step) => (step && read(step)) ?? null);
    const lone = y.map((value, index) =>
      y[index - 1] == null && y[index + 1] == null ? value : null,
    );
    return [
      { kind: "curve", label, x: times, y },
      { kind: "points", label, x: times, y: lone },
    ];
  };
  const chart = (title, marks, yText = number, isFromZero = true) => {
    const values = marks.flatMap(({ y }) => y).filter((value) => value != null);
    const [low, high] = [isFromZero ? 0 : Math.min(...values), Math.max(...values)];
    const pad = 0.15 * (high - low) || 0.05 * Math.abs(high) || 0.1;
    const xText = (time) => dateTime(time).slice(times.at(-1) - times[0] > 86400 ? 5 : 11, 16);
    const xTicks = [
      ...new Set([0.1, 0.5, 0.9].map((place) => times[Math.round(place * (times.length - 1))])),
    ];
    const box = [
      times[0] - step_s / 2,
      times.at(-1) + step_s / 2,
      isFromZero ? 0 : low - pad,
      high + pad,
    ];
    const { element } = plot(
      { name: title, box, marks, xTicks, xText, yText },
      { width: 280, height: 130 },
    );
    return values.length > 0 && h(".chart", h("h3", title), element);
  };
  const asPercent = (share) => `${number(100 * share)}%`;
  const keyChart = (name) => {
    const answers = answersOf(classes, name).map((answer) => (answer === false ? true : answer));
    const marks = [...new Set(answers)].flatMap((answer) =>
      series(station.value(name, answer), (step) => shareOf(step, name, answer)),
    );
    return chart(t("lots.share_of", { name: station.title(name) }), marks, asPercent);
  };
  const meanChart = (name) =>
    chart(
      t("lots.mean", { name: station.titleWithUnit(name) }),
      series("", (step) => step.measures[name]?.mean),
      number,
      false,
    );
  return [
    station.lot_keys.slice(0, 1).map(keyChart),
    presentMeasures(station, part).map(meanChart),
    chart(
      t("lots.pieces_per", { minutes: step_s / 60 }),
      series("", (step) => sum(step.outcomes)),
    ),
    chart(
      t("lots.recheck_share"),
      series("", ({ outcomes }) => 1 - (outcomes.ok ?? 0) / sum(outcomes)),
      asPercent,
    ),
  ];
}
