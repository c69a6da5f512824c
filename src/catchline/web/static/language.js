// Words and numbers in the reader's language. A station's own words come from its declaration.

import { COMMON } from "./words/common.js";
import { LOTS } from "./words/lots.js";
import { SETUP } from "./words/setup.js";
import { VIEWS } from "./words/views.js";

export const WORDS = { ...COMMON, ...LOTS, ...SETUP, ...VIEWS };

export const isChinese = () =>
  (localStorage.getItem("language") ?? navigator.language).startsWith("zh");
export const locale = () => (isChinese() ? "zh-CN" : "en-GB");
const pick = (pair) => pair?.[isChinese() ? 1 : 0];

export const hasWord = (key) => key in WORDS;

export function t(key, values = {}) {
  return (pick(WORDS[key]) ?? key).replace(/\{(\w+)\}/g, (_, name) => values[name]);
}

// A name that stands by itself: not part of a file's name, a command or an option.
const NAME = /`[^`]*`|(?<![\w./\\=-])[a-z][a-z0-9_]*(?![\w=/\\-]|\.\w)/g;

/** The server translates each reason by its code. One with no code has only its English.
 *
 * The names of values in it become the page's own words for them.
 */
export function reasonsText(reasons, station) {
  const stations = station ? [station] : Object.values(line.stations);
  const wordFor = (name) => stations.map((each) => each.wordFor(name)).find(Boolean);
  const isLane = (name) => line.lanes.some((lane) => lane.name === name);
  const inWords = ({ text, chinese }) => {
    const isTranslated = isChinese() && chinese;
    return (isTranslated ? chinese : text).replace(NAME, (name) => {
      const word = (isTranslated || name.includes("_")) && !isLane(name) && wordFor(name);
      return word ? (isTranslated ? word : `"${word}"`) : name;
    });
  };
  return reasons.map(inWords).join(" ");
}

export const firstSentence = (text) => text.split(/(?<=[.?!])\s+(?=[^a-z])|(?<=。)/)[0];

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

export function duration(seconds) {
  const whole = Math.round(seconds);
  return `${Math.floor(whole / 3600)}:${two(Math.floor(whole / 60) % 60)}:${two(whole % 60)}`;
}

export const kilograms = (grams) => `${number(grams / 1000, 2)} kg`;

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

  /** For the name of a value, or for one of a value's answers. */
  wordFor(name) {
    const keys = [name, ...this.lot_keys.map((key) => `${key}=${name}`)];
    return pick(keys.map((key) => entry(this.titles, key)).find(Boolean));
  }

  /** What a chute packs: answers such as male/special, or a name from the config. */
  product(name) {
    const word = (answer) =>
      this.lot_keys.map((key) => this.#word(`${key}=${answer}`)).find(Boolean);
    return name
      .split("/")
      .map((answer) => word(answer) ?? answer)
      .join(" ");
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
