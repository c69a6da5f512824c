// Who changed what on a lane, and when.

import { get, latest } from "../api.js";
import { h, update } from "../dom.js";
import { differences } from "../forms.js";
import { dateTime, stationOf, t } from "../language.js";
import { button, card, table } from "../widgets.js";

export function history(lane) {
  const body = h(".stack");
  let before = null;
  const turnTo = (id) => {
    before = id;
    return load();
  };
  const row = (entry) => [
    dateTime(entry.time_s),
    entry.who,
    h(".wrap", describe(stationOf(lane), entry)),
  ];
  const load = latest(
    () => get("history", { lane, before }),
    (page) =>
      update(body, page, ({ entries, more }) => [
        entries.length
          ? table([t("time"), t("history.who"), t("history.what")], entries.map(row))
          : h("p.empty", t("history.none")),
        h(
          ".row",
          before && button(t("newest"), () => turnTo(null)),
          more && button(t("older"), () => turnTo(entries.at(-1).id)),
        ),
      ]),
  );
  return { element: card(t("history"), body), load };
}

function describe(station, { action, detail }) {
  const model = (id) => (id == null ? t("no_model") : `#${id}`);
  const isOff =
    (action === "set_collect" && !detail.collect) || (action === "shadow" && detail.after == null);
  const variant = isOff ? ".off" : action === "undo_labels" && detail.piece_id ? ".one" : "";
  const sentence = t(`action.${action}${variant}`, {
    ...detail,
    lot: detail.name ?? (detail.lot_id ? `#${detail.lot_id}` : t("lots.outside")),
    before: model(detail.before),
    after: model(detail.after),
    model: model(detail.model_id),
    against: model(detail.against),
    value: action === "accept_alarm" && station.title(detail.name),
    labels: detail.labels && station.values(detail.labels),
  });
  const changes = detail.changes ? differences(station, detail.replaced, detail.changes) : [];
  return [
    detail.job > 0 && `${t("job")} ${detail.job}: `,
    sentence,
    changes.map((text) => h("p.muted", text)),
  ];
}
