import { get, latest } from "../api.js";
import { fill, h } from "../dom.js";
import { dateTime, line, t } from "../language.js";
import { headline, showPiece } from "../piece.js";
import {
  badge,
  button,
  checkbox,
  field,
  laneChoices,
  OUTCOMES,
  select,
  table,
} from "../widgets.js";

export function finder(lot) {
  const results = h(".stack");
  const whole = (name) => h("input", { name, type: "number", min: 0, step: 1 });
  const outcomes = OUTCOMES.map((outcome) => [outcome, t(`outcome.${outcome}`)]);
  const onsubmit = (event) => {
    event.preventDefault();
    return form.reportValidity() && search();
  };
  const form = h(
    "form.fields",
    { onsubmit, onchange: onsubmit },
    field(
      t("lot"),
      select(
        [
          [lot.id, t("find.this_lot")],
          ["", t("all_lots")],
        ],
        lot.id,
        { name: "lot" },
      ),
    ),
    field(t("lane"), select([["", t("all_lanes")], ...laneChoices()], "", { name: "lane" })),
    field(t("outcome"), select([["", t("find.any")], ...outcomes], "", { name: "outcome" })),
    field(t("piece.id"), whole("id")),
    field(t("piece.number"), whole("number")),
    h(
      ".double",
      field(t("find.until"), h("input", { name: "until", type: "datetime-local", step: 1 })),
    ),
    checkbox(t("find.labelled"), { name: "labelled", value: "true" }),
    h("button.plain", t("find")),
  );
  const search = latest(
    (before) => {
      const { until, ...filters } = Object.fromEntries(new FormData(form));
      // An id names one piece, wherever it lies. A time covers the whole of its second.
      return get(
        "pieces",
        filters.id
          ? { id: filters.id }
          : { ...filters, before, until_s: until && Date.parse(until) / 1000 + 0.999 },
      );
    },
    ({ pieces, more }) => {
      const header = [
        "piece.id",
        "time",
        "lane",
        "piece.number",
        "outcome",
        "verdict",
        "labels",
      ].map((key) => t(key));
      const older = more && button(t("older"), () => search(pieces.at(-1).id));
      fill(
        results,
        pieces.length ? table(header, pieces.map(row)) : h("p.empty", t("find.none")),
        older,
      );
    },
  );
  search();
  return [form, results];
}

function row(piece) {
  const labels = piece.labels && line.stations[piece.station].values(piece.labels);
  const cells = [
    h("button.text", piece.id),
    dateTime(piece.time_s),
    piece.lane,
    piece.number,
    badge(piece.outcome),
    headline(piece),
    labels,
  ];
  return h(
    "tr.pressable",
    { onclick: () => showPiece(piece.id) },
    cells.map((cell) => h("td", cell)),
  );
}
