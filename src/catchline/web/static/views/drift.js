import { get } from "../api.js";
import { confirmChange } from "../dialogs.js";
import { fill, h, update } from "../dom.js";
import { line, percent, t } from "../language.js";
import { plot } from "../plot.js";
import { badge, button, figure, notice } from "../widgets.js";

export function driftNotices({ name, station: stationName, drifted, sensor_alarms }) {
  const station = line.stations[stationName];
  const ofAnimals = drifted.filter((value) => !Object.hasOwn(sensor_alarms, value));
  return [
    Object.entries(sensor_alarms).map((alarm) => sensorNotice(name, station, ...alarm)),
    animalsNotice(name, station, ofAnimals),
  ];
}

function sensorNotice(lane, station, name, acceptedBy) {
  const words = { lane, name: station.title(name), who: acceptedBy };
  const advice = station.adviceFor(name) ?? t("sensor.advice");
  if (acceptedBy) return notice("drift", t("sensor.accepted", words), advice);
  const accept = () =>
    confirmChange(
      t("sensor.accept"),
      h("p", t("sensor.accept.help", words)),
      t("sensor.accept"),
      "accept-alarm",
      { lane, name },
    );
  const element = notice("fault", t("sensor.alarm", words), `${t("sensor.withheld")} ${advice}`);
  element.append(button(t("sensor.accept"), accept));
  return element;
}

function animalsNotice(name, station, drifted) {
  if (!drifted.length) return null;
  const titles = drifted.map((value) =>
    value === "unsure" ? t("drift.unsure") : station.title(value),
  );
  const advice = new Set(drifted.map((value) => station.adviceFor(value) ?? t("drift.advice")));
  return notice(
    "drift",
    `${name}: ${t("drift.alarm", { names: titles.join(t("comma")) })}`,
    [...advice].join(" "),
  );
}

const alarmsFirst = (one, other) => Math.sign(other.drifted.length) - Math.sign(one.drifted.length);

export function drift(root) {
  const lanes = h(".stack.now");
  fill(root, h("p.muted", t("drift.help")), lanes);
  const tick = async () =>
    update(lanes, (await get("drift")).lanes, (all) => all.sort(alarmsFirst).map(laneCard));
  tick();
  return { tick };
}

function laneCard(lane) {
  const station = line.stations[lane.station];
  const isWatched = lane.values.length > 0 || lane.trained_unsure_share != null;
  const state = ({ name, judging }) => {
    if (lane.drifted.includes(name)) return badge("drift", t("drift.drifted"));
    return judging ? badge("ok", t("drift.steady")) : badge("late", t("drift.not_judging"));
  };
  const box = (watched, title, ...content) =>
    h(".chart", h(".title", h("h3", title), state(watched)), content);
  const pair = (trained, recent) =>
    h(
      ".row.spread",
      figure(t("drift.trained"), trained),
      figure(t("drift.recent", { count: lane.count }), recent),
    );
  const valueBox = (value) => {
    const medians = [value.trained, value.recent].map((sample) =>
      station.value(value.name, sample?.median),
    );
    return box(value, station.title(value.name), pair(...medians), histograms(value));
  };
  const unsure = pair(
    percent(lane.trained_unsure_share),
    percent(lane.count ? lane.unsure_share : null),
  );
  return h(
    "section.card",
    { "aria-label": lane.name },
    h(".title", h("h2", lane.name), h("small", station.title())),
    driftNotices(lane),
    isWatched
      ? h(
          ".charts",
          lane.values.map(valueBox),
          lane.trained_unsure_share != null &&
            box({ name: "unsure", judging: lane.judging }, t("drift.unsure"), unsure),
        )
      : notice("info", t("drift.unwatched"), t("drift.unwatched.help")),
  );
}

function histograms({ low, high, trained, recent }) {
  const steps = (label, kind, { shares }) => {
    const edge = (index) => low + ((high - low) * index) / shares.length;
    const x = [low, ...shares.flatMap((_, index) => [edge(index), edge(index + 1)]), high];
    return { kind, label, x, y: [0, ...shares.flatMap((share) => [share, share]), 0] };
  };
  const marks = [
    recent && steps(t("drift.now"), "curve", recent),
    steps(t("drift.trained"), "area", trained),
  ].filter(Boolean);
  const top = 1.1 * Math.max(...marks.flatMap((mark) => mark.y));
  const panel = { name: "", box: [low, high, 0, top], marks, yText: (share) => percent(share, 0) };
  return plot(panel, { width: 300, height: 120 }).element;
}
