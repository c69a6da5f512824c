// One station's part of a lot or a shift: counts by its lot keys, its measures, and their trends.

import { h } from "../dom.js";
import { dateTime, kilograms, line, number, percent, t } from "../language.js";
import { plot } from "../plot.js";
import { figure, outcomeShares, sum, table } from "../widgets.js";
import { boxTable, downtimeTable, recheckTable } from "./lot-losses.js";

export function stationFigures(part) {
  const station = line.stations[part.station];
  const { outcomes, classes, measures } = part;
  const title = h(".title", h("h2", station.title()), h("small", part.lanes.join(" · ")));
  if (!sum(outcomes))
    return h("section.part", title, h("p.muted", t("live.no_pieces")), downtimeTable(part));
  const flags = station.labels.filter(
    ({ name, kind }) => kind === "flag" && station.lot_keys.includes(name),
  );
  const measure = (name) => {
    const { mean, deviation } = measures[name];
    return figure(
      t("lots.mean", { name: station.title(name) }),
      [station.value(name, mean), h("small", ` ± ${number(deviation)}`)],
      t("lots.of_ok.mean"),
    );
  };
  const weight = (name) => {
    const { total, total_all, count_all } = measures[name];
    const unmeasured = sum(outcomes) - count_all;
    const notes = [
      t("lots.total.sure", { value: kilograms(total) }),
      unmeasured > 0 && t("lots.total.unmeasured", { count: number(unmeasured, 0) }),
    ];
    const title = t("lots.total", { name: station.title(name) });
    return figure(title, kilograms(total_all), notes.filter(Boolean).join(" · "));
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
      weights(station, part).map(weight),
      presentMeasures(station, part).map(measure),
      Object.entries(part.figures).map(([name, value]) =>
        figure(
          station.title(name),
          station.value(name, value),
          t("lots.of_last", { count: number(part.figures_count, 0) }),
        ),
      ),
    ),
    outcomeShares(outcomes, part.fates, true),
    classes.length > 0 && h(".block", h("h3", t("lots.counts")), classTable(station, part)),
    boxTable(station, part),
    recheckTable(station, part),
    downtimeTable(part),
    part.trend && h(".charts", trends(station, part)),
  );
}

const presentMeasures = (station, { measures }) =>
  station.lot_measures.filter((name) => measures[name]?.mean != null);
const weights = (station, { measures }) =>
  station.lot_measures.filter((name) => name in measures && station.unit(name) === "g");
const countOf = (classes, isWanted) =>
  sum(classes.filter(({ keys }) => isWanted(keys)).map(({ count }) => count));
/** Sizes such as u10 and 11/15 go by their first number. */
const rank = (answer) => Number(/\d+/.exec(answer)?.[0] ?? 1e9);
const answersOf = (classes, name) =>
  [...new Set(classes.map(({ keys }) => keys[name]))].sort().sort((a, b) => rank(a) - rank(b));
const shareOf = ({ classes, outcomes }, name, answer) =>
  outcomes.ok ? countOf(classes, (keys) => keys[name] === answer) / outcomes.ok : null;

/** The lot key with more answers runs down the side, and a second, if any, along the top. */
function classTable(station, part) {
  const { classes } = part;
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
      ...weights(station, part).map((name) =>
        kilograms(
          sum(
            classes
              .filter(({ keys }) => keys[down] === answer)
              .map(({ totals }) => totals[name] ?? 0),
          ),
        ),
      ),
    ];
  };
  const header = [
    station.title(down),
    ...columns.map((column) => station.value(across, column)),
    t("pieces"),
    t("share"),
    ...weights(station, part).map((name) => station.title(name)),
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
