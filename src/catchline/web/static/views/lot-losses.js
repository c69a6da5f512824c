// What a lot or a shift lost: rechecks by cause, downtime, and weight given away in boxes.

import { h } from "../dom.js";
import {
  duration,
  firstSentence,
  kilograms,
  number,
  percent,
  reasonsText,
  t,
} from "../language.js";
import { sum, table } from "../widgets.js";

const block = (title, ...content) => h(".block", h("h3", title), content);

export function recheckTable(station, { causes, outcomes }) {
  const row = ({ cause, count, reasons }) => [
    h(
      ".wrap",
      reasons.length ? firstSentence(reasonsText(reasons, station)) : t(`outcome.${cause}`),
    ),
    number(count, 0),
    percent(count / sum(outcomes)),
  ];
  const header = [t("report.cause.example"), t("pieces"), t("share")];
  return (
    causes.length > 0 && block(t("report.rechecks"), table(header, causes.map(row), "numbers"))
  );
}

export function downtimeTable({ states }) {
  if (!states.length) return null;
  const total = (lane) =>
    sum(states.filter((each) => each.lane === lane).map((each) => each.duration_s));
  const down = states.filter(({ state, duration_s }) => state !== "ready" && duration_s >= 0.5);
  const row = ({ lane, state, count, duration_s }) => [
    h(".wrap", h("b", lane), " ", t(`fault.${state}`)),
    number(count, 0),
    duration(duration_s),
    percent(duration_s / total(lane)),
  ];
  const header = [t("report.cause"), t("report.stops"), t("report.duration"), t("share")];
  return block(
    t("report.downtime"),
    down.length ? table(header, down.map(row), "numbers") : h("p.muted", t("report.no_downtime")),
  );
}

export function boxTable(station, { boxes }) {
  const row = ({ lane, product, box_count, weight_g, given_away_g, given_away_share }) => [
    h(".wrap", h("b", lane), " ", station.product(product)),
    number(box_count, 0),
    kilograms(weight_g),
    given_away_share == null ? "–" : `${kilograms(given_away_g)} (${percent(given_away_share, 2)})`,
  ];
  const header = [
    t("report.product"),
    t("report.boxes"),
    t("report.weight"),
    t("report.given_away"),
  ];
  return boxes.length > 0 && block(t("report.boxes"), table(header, boxes.map(row), "numbers"));
}
