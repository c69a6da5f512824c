// The forms for adjusting the model in charge, and for training a new one.

import { get, latest } from "../api.js";
import { ask, change, nameInput } from "../dialogs.js";
import { fill, h } from "../dom.js";
import { differences, optionsForm } from "../forms.js";
import { dateTime, isChinese, number, reasonsText, t } from "../language.js";
import { badge, FATES, field, laneChecks, notice, select, table } from "../widgets.js";
import { noteNotices } from "./candidate.js";

export async function askOptions(view, model) {
  const { schema, values, notes } = await get("form", view.job);
  const form = optionsForm(view.station, schema, values);
  const hasOptions = Object.keys(schema.properties).length > 0;
  await ask({
    title: t("models.options"),
    kind: Object.keys(schema.$defs).length ? "wide" : "narrow",
    content: hasOptions
      ? [
          h("p.muted", t("models.options.help")),
          form.element,
          h("p", reasonsText(notes, view.station)),
        ]
      : h("p", t("models.options.none")),
    action: t("models.apply"),
    submit: () =>
      Object.keys(form.changes()).length && confirmOptions(view, model, values, form.changes()),
  });
}

async function confirmOptions(view, model, values, options) {
  const body = { current_id: model.id, options };
  const effect = await change("options/effect", { ...view.job, ...body });
  const replaced = Object.fromEntries(Object.keys(options).map((name) => [name, values[name]]));
  await ask({
    title: t("effect.title"),
    content: [
      noteNotices(view.station, effect.notes),
      h(
        "div",
        differences(view.station, replaced, options).map((text) => h("p", text)),
      ),
      effect.count ? effectTable(view.station, effect) : notice("unsure", t("effect.untried")),
    ],
    action: t("effect.confirm"),
    submit: () => view.change("options", body),
  });
}

function effectTable(station, { count, changed_count, before, after }) {
  const row = (title, read) => [
    title,
    ...[before, after].map((side) => number(read(side) ?? 0, 0)),
  ];
  const [key] = station.lot_keys;
  const fates = FATES.filter((fate) => before.fates[fate] || after.fates[fate]);
  const answers = new Set([...before.answers, ...after.answers].map(([answer]) => answer));
  const rows = [
    ...fates.map((fate) => row(badge(fate), (side) => side.fates[fate])),
    ...[...answers].map((answer) =>
      row([station.title(key), t("colon"), station.value(key, answer)], (side) =>
        new Map(side.answers).get(answer),
      ),
    ),
  ];
  return [
    h("b", t("effect.changed", { count, changed: changed_count })),
    table(["", t("effect.before"), t("effect.after")], rows, "numbers"),
  ];
}

export async function askTraining(view, labelled) {
  const [summary, advanced] = [h("small"), h("div")];
  let options;
  const showMethod = ({ schema, values, summary: text }) => {
    options = optionsForm(view.station, schema, values);
    fill(summary, !isChinese() && text);
    fill(
      advanced,
      Object.keys(schema.properties).length > 0 &&
        h("details", h("summary", t("models.advanced")), options.element),
    );
  };
  const loadMethod = latest((method) => get("form", { ...view.job, method }), showMethod);
  const first = await get("form", { ...view.job, method: "default" });
  showMethod(first);
  const methods = first.methods.map((name) => [name, view.station.value("method", name)]);
  const lane = ({ lane, count }) => ({
    name: lane,
    title: `${lane} (${number(count, 0)})`,
    checked: !first.other_sensors.includes(lane),
  });
  await ask({
    title: t("models.train"),
    content: [
      field(
        t("models.name"),
        nameInput("name", `${view.job.lane} ${dateTime(Date.now() / 1000).slice(5, 16)}`),
      ),
      field(
        t("models.method"),
        select(methods, "default", {
          name: "method",
          onchange: ({ target }) => loadMethod(target.value),
        }),
        summary,
      ),
      laneChecks(t("models.lanes"), labelled.map(lane)),
      advanced,
    ],
    action: t("models.train.go"),
    submit: (form) =>
      view.change("train", {
        name: form.get("name"),
        method: form.get("method"),
        lanes: form.getAll("lanes"),
        options: options.changes(),
      }),
  });
}
