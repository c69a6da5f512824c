import { h, svg } from "./dom.js";
import { line, number, percent, t } from "./language.js";

const RING = "M12 3a9 9 0 1 0 0 18a9 9 0 0 0 0-18";
const ICONS = {
  ok: "M5 12.5l4.5 4.5L19 7.5",
  pass: "M5 12.5l4.5 4.5L19 7.5",
  reject: "M3.5 7H10a6 6 0 0 1 6 6v7M11.5 15.5L16 20l4.5-4.5",
  recheck: "M19 12a7 7 0 1 1-2.2-5.1M17.5 3v4.5H13",
  unsure: "M8.5 9a3.5 3.5 0 1 1 5.3 3c-1.2.8-1.8 1.4-1.8 2.7M12 19v.2",
  invalid: "M6.5 6.5l11 11M17.5 6.5l-11 11",
  late: `${RING}M12 7.5V12l3 2`,
  undelivered: `${RING}M12 7.5V12l3 2`,
  collect: "M12 4v10M8 10.5l4 4 4-4M4.5 15v4.5h15V15",
  fault: "M12 3.5l9.5 16.5h-19zM12 10v4.5M12 17.3v.1",
  info: `${RING}M12 11v5.5M12 7.7v.1`,
  lost: `${RING}M5.7 5.7l12.6 12.6`,
  stopped: "M8.5 5.5v13M15.5 5.5v13",
  live: "M2.5 13h4l3-8 4.5 14 3-8 1 2h3.5",
  lots: "M3.5 7.5L12 3.5l8.5 4v9L12 20.5l-8.5-4zM3.5 7.5l8.5 4 8.5-4M12 11.5v9",
  review: "M4 20l1-4.5L16.5 4 20 7.5 8.5 19zM14 6.5l3.5 3.5",
  models: "M3.5 8.5L12 4l8.5 4.5L12 13zM3.5 12.5L12 17l8.5-4.5M3.5 16.5L12 21l8.5-4.5",
  drift: "M3.5 18l5.5-5 3.5 3 8-9M15.5 7h5v5",
  setup: "M4 7h9M17 7h3M4 17h3M11 17h9M15 4.5v5M9 14.5v5",
  person: "M12 4.5a3.5 3.5 0 1 0 0 7a3.5 3.5 0 0 0 0-7M5 20c0-7 14-7 14 0",
  undo: "M8.5 5L4 9.5 8.5 14M4 9.5h10.5a5 5 0 0 1 0 10H10",
};
export const OUTCOMES = ["ok", "unsure", "invalid", "late", "collect", "fault"];

export const FATES = ["pass", "reject", "recheck"];

export const icon = (name) =>
  svg("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": true }, svg("path", { d: ICONS[name] }));

/** A state is always a shape and a word, as well as a colour. */
export const badge = (kind, text = t(`outcome.${kind}`)) =>
  h(`span.badge.${kind}`, icon(kind), h("span", text));

/** By what happens to the product. A piece for recheck says why in one word. */
export const fateBadge = ({ fate, outcome, undelivered }) =>
  badge(fate, t(`outcome.${undelivered ? "undelivered" : outcome === "ok" ? fate : outcome}`));

export const tag = (text) => h("span.tag", text);

export const notice = (kind, headline, ...more) =>
  h(
    `.notice.${kind}`,
    icon(kind),
    h(
      "div",
      h("strong", headline),
      more.map((text) => text && h("p", text)),
    ),
  );

export const button = (text, onclick, kind = "plain", attributes = {}) =>
  h(`button.${kind}`, { type: "button", onclick, ...attributes }, text);

export const field = (title, control, help) =>
  h("label.field", h("span", title), control, help && h("small", help));

export const checkbox = (title, attributes) =>
  h("label.check", h("input", { type: "checkbox", ...attributes }), h("span", title));

/** `choices` are [value, text] pairs. */
export function select(choices, chosen, attributes = {}) {
  const option = ([value, text]) =>
    h("option", { value, selected: String(value) === String(chosen) }, text);
  return h("select", attributes, choices.map(option));
}

export const card = (title, ...content) => h("section.card", title && h("h2", title), content);

export const figure = (title, value, note) =>
  h(".figure", h("small", title), h("b", value), note && h("small", note));

export const facts = (pairs) =>
  h(
    "dl.facts",
    pairs.map(([title, value]) => h("div", h("dt", title), h("dd", value))),
  );

/** A row is a list of cells, or a finished `tr`. */
export function table(header, rows, kind = "plain") {
  const row = (cells) =>
    Array.isArray(cells)
      ? h(
          "tr",
          cells.map((cell) => h("td", cell)),
        )
      : cells;
  const head = h(
    "thead",
    h(
      "tr",
      header.map((title) => h("th", title)),
    ),
  );
  return h(".scroll", h(`table.${kind}`, head, h("tbody", rows.map(row))));
}

export const sum = (counts) => Object.values(counts).reduce((total, count) => total + count, 0);

/** Sure pieces are parted into passed and rejected, and the others by their outcome. */
export function outcomeShares(outcomes, fates, withCounts = false) {
  const counts = { ...outcomes, ok: 0, pass: fates.pass, reject: fates.reject };
  const present = [...FATES, ...OUTCOMES, "undelivered"].filter((outcome) => counts[outcome]);
  const segment = (outcome) => {
    const element = h(`span.${outcome}`);
    element.style.flexGrow = counts[outcome];
    return element;
  };
  const legend = (outcome) => {
    const share = h("b", percent(counts[outcome] / sum(outcomes)));
    return h("li", badge(outcome), share, withCounts && h("small", number(counts[outcome], 0)));
  };
  return h(".shares", h(".bar", present.map(segment)), h("ul", present.map(legend)));
}

export const modelName = (model) => (model ? `${model.name} #${model.id}` : t("no_model"));

export const address = (view, parameters = {}) => `#${view}?${new URLSearchParams(parameters)}`;

export const go = (view, parameters) => (location.hash = address(view, parameters));

export const lotName = ({ id, name }) => (id ? name : t("lots.outside"));

export const lotLink = (lot) =>
  h(
    "a",
    { href: address("lots", { id: lot.id }), onclick: (event) => event.stopPropagation() },
    lotName(lot),
  );

/** `lanes` have a `name`, and may have a `title` and be `checked`. */
export const laneChecks = (legend, lanes) =>
  h(
    "fieldset.checks",
    h("legend", legend),
    lanes.map(({ name, title = name, checked }) =>
      checkbox(title, { name: "lanes", value: name, checked }),
    ),
  );

/** The lane in the address, or else the one chosen last, so that views stay on one lane. */
export function chosenLane(parameters) {
  const wanted = parameters.get("lane") ?? sessionStorage.getItem("lane");
  const { name } = line.lanes.find((lane) => lane.name === wanted) ?? line.lanes[0];
  sessionStorage.setItem("lane", name);
  return name;
}

export const laneChoices = () => line.lanes.map(({ name }) => [name, name]);

export const laneField = (view, lane) =>
  field(
    t("lane"),
    select(laneChoices(), lane, { onchange: ({ target }) => go(view, { lane: target.value }) }),
  );
