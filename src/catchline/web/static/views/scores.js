// Scores with their 95% intervals, one column for each model.

import { h } from "../dom.js";
import { number, percent, t } from "../language.js";
import { table } from "../widgets.js";

/** `columns` are [title, scores] pairs. `withStatus` is for scores over unsure pieces too. */
export function scoreTable(station, columns, withStatus = false) {
  const share = (value) => percent(value);
  const row = (title, read, text = share) => {
    const measures = columns.map(([, scores]) => read(scores));
    const cell = (measure) => {
      if (measure?.value == null) return "–";
      return [
        h("b", text(measure.value)),
        measure.low != null && h("small", ` ${text(measure.low)} – ${text(measure.high)}`),
      ];
    };
    return measures.some((measure) => measure?.value != null) && [title, ...measures.map(cell)];
  };
  const labelRows = ({ name, kind, measure_names }) => {
    const measure = (key) => (scores) => scores.labels[name]?.measures[key];
    const count = Math.max(...columns.map(([, scores]) => scores.labels[name]?.count ?? 0));
    const first = (key) => [
      t(key, { name: station.title(name) }),
      h("small", ` ${t("score.count", { count: number(count, 0) })}`),
    ];
    const amount = (value) => station.value(name, value);
    if (kind === "number") {
      return [
        row(first("score.error"), measure("MAE"), amount),
        withStatus &&
          row(h("span.indent", t("score.error_among_ok")), measure("MAE_among_ok"), amount),
        row(h("span.indent", t("score.coverage")), measure("interval_coverage")),
      ];
    }
    const [accuracy = "accuracy", ...recalls] = measure_names ?? [];
    const recall = (key, index) =>
      row(
        h("span.indent", t("score.recall", { answer: station.value(name, !index) })),
        measure(key),
      );
    return [
      row(first("score.right"), measure(accuracy)),
      ...recalls.map(recall),
      withStatus && row(h("span.indent", t("score.wrong_ok")), measure("error_among_ok")),
    ];
  };
  const statusRows = withStatus
    ? ["unsure", "invalid"].map((status) =>
        row(t(`outcome.${status}`), (scores) => scores.status[status]),
      )
    : [];
  // A station's own figures are shares, unless their names end in a unit.
  const extraRow = (name) =>
    row(
      station.title(name),
      (scores) => scores.extra[name],
      station.unit(name) ? (value) => station.value(name, value) : share,
    );
  const extraRows = withStatus ? Object.keys(columns[0][1].extra).map(extraRow) : [];
  const rows = [...station.labels.flatMap(labelRows), ...extraRows, ...statusRows].filter(Boolean);
  return table([t("score.header"), ...columns.map(([title]) => title)], rows, "scores");
}
