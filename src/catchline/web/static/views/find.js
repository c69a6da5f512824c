import { get, latest } from "../api.js";
import { fill, h } from "../dom.js";
import { dateTime, line, t } from "../language.js";
import { headline, showPiece } from "../piece.js";
import {
  button,
  card,
  checkbox,
  fateBadge,
  field,
  laneChoices,
  lotLink,
  OUTCOMES,
  select,
  table,
} from "../widgets.js";
import { lotPicker } from "./lot-list.js";

/** With a `lotId` of null, it searches all lots. */
export function finder(lotId) {
  const results = h(".stack");
  const whole = (name) => h("input", { name, type: "number", min: 0, step: 1 });
  const outcomes = OUTCOMES.map((outcome) => [outcome, t(`outcome.${outcome}`)]);
  const onsubmit = (event) => {
    event.preventDefault();
    return form.reportValidity() && search();
  };
  const onChoose = (lot) => {
    lotId = lot?.id ?? null;
    return search();
  };
  const form = h(
    "form.filters",
    { onsubmit, onchange: onsubmit },
    field(t("lot"), lotPicker({ lotId, onChoose })),
    field(t("lane"), select([["", t("all_lanes")], ...laneChoices()], "", { name: "lane" })),
    field(t("outcome"), select([["", t("find.any")], ...outcomes], "", { name: "outcome" })),
    field(t("piece.id"), whole("id")),
    field(t("piece.number"), whole("number")),
    field(t("find.until"), h("input", { name: "until", type: "datetime-local", step: 1 })),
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
          : { ...filters, lot: lotId, before, until_s: until && Date.parse(until) / 1000 + 0.999 },
      );
    },
    ({ pieces, more }) => {
      const header = [
        "piece.id",
        "time",
        "lane",
        "lot",
        "piece.number",
        "outcome",
        "verdict",
        "labels",
      ].map((key) => t(key));
      const older = more && button(t("older"), () => search(pieces.at(-1).id));
      fill(
        results,
        pieces.length
          ? table(header, pieces.map(row))
          : h("p.empty", t(lotId == null ? "find.none" : "find.none_in_lot")),
        older,
      );
    },
  );
  search();
  return card(null, form, results);
}

function row(piece) {
  const labels = piece.labels && line.stations[piece.station].values(piece.labels);
  const cells = [
    h("button.text", piece.id),
    dateTime(piece.time_s),
    piece.lane,
    lotLink({ id: piece.lot_id, name: piece.lot }),
    piece.number,
    fateBadge(piece),
    headline(piece),
    labels,
  ];
  return h(
    "tr.pressable",
    { onclick: () => showPiece(piece.id) },
    cells.map((cell) => h("td", cell)),
  );
}
