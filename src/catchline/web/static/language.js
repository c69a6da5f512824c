// Words and numbers in the reader's language. A station's own words come from its declaration.

import { COMMON } from "./words/common.js";
import { VIEWS } from "./words/views.js";

const WORDS = { ...COMMON, ...VIEWS };

export const isChinese = () =>
  (localStorage.getItem("language") ?? navigator.language).startsWith("zh");
export const locale = () => (isChinese() ? "zh-CN" : "en-GB");
const pick = (pair) => pair?.[isChinese() ? 1 : 0];

export const hasWord = (key) => key in WORDS;

export function t(key, values = {}) {
  return (pick(WORDS[key]) ?? key).replace(/\{(\w+)\}/g, (_, name) => values[name]);
}

/** The server translates each reason by its code. One with no code has only its English. */
export const reasonsText = (reasons) =>
  reasons.map(({ text, chinese }) => (isChinese() && chinese) || text).join(" ");

export function number(value, digits) {
  if (value == null) return "–";
  const size = Math.abs(value);
  const precision =
    digits == null && size < 1
      ? { maximumSignificantDigits: 3 }
      : { maximumFractionDigits: digits ?? (size < 10 ? 2 : 1), minimumFractionDigits: digits };
  return value.toLocaleString(locale(), precision);
}

export const percent = (share, digits = 1) =>
  share == null ? "–" : `${number(100 * share, digits)}%`;

const two = (value) => String(value).padStart(2, "0");

export function clock(timeS) {
  const date = new Date(1000 * timeS);
  return [date.getHours(), date.getMinutes(), date.getSeconds()].map(two).join(":");
}

export function dateTime(timeS) {
  const date = new Date(1000 * timeS);
  return `${date.getFullYear()}-${two(date.getMonth() + 1)}-${two(date.getDate())} ${clock(timeS)}`;
}

const UNITS = { mm: "mm", g: "g", ml: "mL", hz: "Hz", ms: "ms", s: "s" };
const entry = (table, key) => (Object.hasOwn(table, key) ? table[key] : undefined);

/** A station's declaration, with the means to put its names and values into words. */
export class Station {
  constructor(name, declaration) {
    Object.assign(this, declaration, { name });
  }

  #word(key) {
    return pick(entry(this.titles, key) ?? entry(WORDS, `name.${key}`));
  }

  unit(name) {
    return name.includes("_") ? (entry(UNITS, name.split("_").at(-1)) ?? "") : "";
  }

  title(name = this.name) {
    const bare = this.unit(name) ? name.slice(0, name.lastIndexOf("_")) : name;
    const title = this.#word(name) ?? bare.replaceAll("_", " ");
    return title.charAt(0).toUpperCase() + title.slice(1);
  }

  titleWithUnit(name) {
    return this.unit(name) ? `${this.title(name)} (${this.unit(name)})` : this.title(name);
  }

  value(name, value) {
    const word = this.#word(`${name}=${value}`);
    if (word) return word;
    if (typeof value === "boolean") return t(value ? "yes" : "no");
    if (Array.isArray(value))
      return value
        .flat()
        .map((part) => this.value("", part))
        .join(", ");
    if (typeof value !== "number") return value ?? "–";
    if (/(confidence|share|probability)$/.test(name)) return percent(value);
    return `${number(value)} ${this.unit(name)}`.trim();
  }

  values(values) {
    return Object.entries(values)
      .map(([name, value]) => this.value(name, value))
      .join(" · ");
  }

  /** A label is dragged on a straightened panel, which does not show how the animal lay. */
  isDragPanel({ name }) {
    return this.labels.some((label) => label.drag_panel === name);
  }

  adviceFor(name) {
    return pick(entry(this.advice, name));
  }
}

/** Filled once the server has described the line. */
export const line = { stations: {}, lanes: [] };
export const stationOf = (lane) =>
  line.stations[line.lanes.find(({ name }) => name === lane).station];
