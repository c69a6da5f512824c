// A model that is not in charge: how it compares, how its shadow run goes, and its buttons.

import { get } from "../api.js";
import { confirmChange } from "../dialogs.js";
import { h } from "../dom.js";
import { differences } from "../forms.js";
import { dateTime, number, percent, reasonsText, t } from "../language.js";
import { badge, button, figure, modelName, notice, tag } from "../widgets.js";
import { scoreTable } from "./scores.js";

// Promote warns of a model that would send more than this share to recheck.
const MUCH_RECHECKED = 0.25;

const staleTraining = ({ stale_count }) =>
  t("models.stale_training", { count: number(stale_count, 0) });

const staleComparison = ({ stale_count }) =>
  notice("unsure", t("models.stale"), t("models.stale.advice", { count: number(stale_count, 0) }));

export const noteNotices = (station, notes = []) =>
  notes.map((note) => notice("unsure", reasonsText([note], station)));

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
    model.stale_count > 0 && h("p.reason", staleTraining(model)),
  );
}

export function candidateCard(view, { model, comparison, rolled_back }, isShadow, isBusy) {
  const action = t(rolled_back ? "models.restore" : "models.promote");
  const choose = (path, model_id) => () => view.change(path, { model_id });
  return h(
    "article.candidate",
    { "aria-label": modelName(model) },
    h(
      ".title",
      aboutModel(view.station, model),
      h(
        ".row",
        rolled_back && badge("stopped", t("models.was_rolled_back")),
        isShadow && badge("info", t("models.in_shadow")),
      ),
    ),
    rolled_back && changedOptions(view, model).map((text) => h("p.muted", text)),
    noteNotices(view.station, comparison?.notes),
    comparison?.stale_count > 0 && staleComparison(comparison),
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
      button(action, () => promote(view, model, comparison, action), "primary"),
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

function changedOptions(view, model) {
  const shared = (options, others) =>
    Object.fromEntries(Object.entries(options).filter(([name]) => name in others));
  const now = view.current?.options ?? {};
  return differences(view.station, shared(now, model.options), shared(model.options, now));
}

async function promote(view, model, comparison, action) {
  const body = { ...view.job, model_id: model.id };
  const { notes } = await get("notes", body);
  const changed = changedOptions(view, model);
  const isRetrained = model.origin_id !== view.current?.origin_id;
  const status = comparison?.scores.candidate?.status;
  const recheckShare = status && status.unsure.value + status.invalid.value;
  const content = [
    h("p", t("models.promote.help", { name: modelName(model), lane: view.job.lane })),
    noteNotices(view.station, notes),
    recheckShare > MUCH_RECHECKED &&
      notice("unsure", t("models.promote.rechecks", { share: percent(recheckShare, 0) })),
    model.stale_count > 0 && notice("unsure", staleTraining(model)),
    comparison?.stale_count > 0 && staleComparison(comparison),
    isRetrained && !comparison?.count && notice("unsure", t("models.promote.uncompared")),
    changed.length > 0 && notice("unsure", t("models.promote.options"), ...changed),
  ];
  await confirmChange(action, content, action, "promote", body);
  await view.tick();
}
