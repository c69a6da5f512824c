// The forms for adjusting the model in charge, and for training a new one.

import { get, latest } from "../api.js";
import { ask, nameInput, tickedLanes } from "../dialogs.js";
import { fill, h } from "../dom.js";
import { optionsForm } from "../forms.js";
import { dateTime, isChinese, number, reasonsText, t } from "../language.js";
import { checkbox, field, select } from "../widgets.js";

export async function askOptions(view, model) {
  const { schema, values, notes } = await get("form", view.job);
  const form = optionsForm(view.station, schema, values);
  const hasOptions = Object.keys(schema.properties).length > 0;
  await ask({
    title: t("models.options"),
    kind: Object.keys(schema.$defs).length ? "wide" : "narrow",
    content: hasOptions
      ? [h("p.muted", t("models.options.help")), form.element, h("p", reasonsText(notes))]
      : h("p", t("models.options.none")),
    action: t("models.apply"),
    submit: () =>
      Object.keys(form.changes()).length &&
      view.change("options", { current_id: model.id, options: form.changes() }),
  });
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
  const lane = ({ lane, count }) =>
    checkbox(`${lane} (${number(count, 0)})`, {
      name: "lanes",
      value: lane,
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
      h("fieldset", h("legend", t("models.lanes")), labelled.map(lane)),
      advanced,
    ],
    action: t("models.train.go"),
    submit: (form) =>
      view.change("train", {
        name: form.get("name"),
        method: form.get("method"),
        lanes: tickedLanes(form),
        options: options.changes(),
      }),
  });
}
