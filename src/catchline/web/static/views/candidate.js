// A model that is not in charge: how it compares, how its shadow run goes, and its buttons.

import { confirmChange } from "../dialogs.js";
import { h } from "../dom.js";
import { differences } from "../forms.js";
import { dateTime, number, percent, t } from "../language.js";
import { badge, button, figure, modelName, notice, tag } from "../widgets.js";
import { scoreTable } from "./scores.js";

export function aboutModel(station, model) {
  const trained = model.animal_count
    ? t("models.trained_on", { count: number(model.animal_count, 0) })
    : t("models.untrained");
  const parts = [
    station.value("method", model.method),
    trained,
    dateTime(model.created_s).slice(0, -3),
  ];
  return h(
    "div",
    h("h3.name", modelName(model), " ", !!model.simulated && tag(t("simulated_model"))),
    h("small", parts.join(" · ")),
  );
}

export function candidateCard(view, { model, comparison }, isShadow, isBusy) {
  const choose = (path, model_id) => () => view.change(path, { model_id });
  return h(
    "article.candidate",
    { "aria-label": modelName(model) },
    h(".title", aboutModel(view.station, model), isShadow && badge("info", t("models.in_shadow"))),
    comparison && comparisonTable(view.station, comparison),
    isShadow && h(".agreement"),
    h(
      ".row",
      button(
        t(comparison ? "models.compare_again" : "models.compare"),
        choose("compare", model.id),
        "plain",
        { disabled: isBusy },
      ),
      button(
        t(isShadow ? "models.stop_shadow" : "models.shadow"),
        choose("shadow", isShadow ? null : model.id),
      ),
      button(t("models.promote"), () => promote(view, model, comparison), "primary"),
    ),
  );
}

function comparisonTable(station, { count, new_lots, scores, simulated }) {
  if (!count) return notice("info", t("models.nothing_unseen"));
  const columns = ["current", "candidate"]
    .filter((role) => scores[role])
    .map((role) => [t(`models.role.${role}`), scores[role]]);
  return [
    scoreTable(station, columns, true),
    !new_lots && notice("unsure", t("models.shared_lots"), t("models.shared_lots.advice")),
    h(
      "p.muted",
      t(new_lots ? "models.compared_on_lots" : "models.compared_on", {
        count: number(count, 0),
        lots: new_lots,
      }),
      " ",
      simulated && tag(t("simulated")),
    ),
  ];
}

export function shadowFigures(station, { count, labels, recheck_share, current_recheck_share }) {
  if (!count) return h("p.muted", t("models.shadow.waiting"));
  const label = ({ name, agreement, difference }) =>
    agreement == null
      ? figure(
          t("models.shadow.difference", { name: station.title(name) }),
          station.value(name, difference),
        )
      : figure(t("models.shadow.agreement", { name: station.title(name) }), percent(agreement));
  return h(
    ".row.spread",
    figure(t("models.shadow.count"), number(count, 0)),
    figure(
      t("models.shadow.recheck"),
      percent(recheck_share),
      t("models.shadow.current", { share: percent(current_recheck_share) }),
    ),
    labels.map(label),
  );
}

function promote(view, model, comparison) {
  const shared = (options, others) =>
    Object.fromEntries(Object.entries(options).filter(([name]) => name in others));
  const now = view.current?.options ?? {};
  const changed = differences(view.station, shared(now, model.options), shared(model.options, now));
  const content = [
    h("p", t("models.promote.help", { name: modelName(model), lane: view.job.lane })),
    !comparison?.count && notice("unsure", t("models.promote.uncompared")),
    changed.length > 0 && notice("unsure", t("models.promote.options"), ...changed),
  ];
  return confirmChange(t("models.promote"), content, t("models.promote"), "promote", {
    ...view.job,
    model_id: model.id,
  }).then(view.tick);
}
