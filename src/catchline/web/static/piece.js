// One piece in full: its picture, verdict, circumstances and labels.

import { get } from "./api.js";
import { change, openDialog } from "./dialogs.js";
import { fill, h } from "./dom.js";
import { dateTime, line, number, reasonsText, t } from "./language.js";
import { picture } from "./plot.js";
import { button, facts, fateBadge, go, lotLink, modelName, notice, tag } from "./widgets.js";

export function shownValues(piece) {
  const station = line.stations[piece.station];
  const names = station.shown.filter((name) => name in piece.results);
  return facts(
    names.map((name) => [station.title(name), station.value(name, piece.results[name])]),
  );
}

/** The values that say most about a piece: its lot keys, or else the first that is shown. */
export function headline(piece) {
  const station = line.stations[piece.station];
  const names = station.lot_keys.length ? station.lot_keys : station.shown.slice(0, 1);
  const known = names.filter((name) => name in piece.results);
  const inWords = (name) => {
    const text = station.value(name, piece.results[name]);
    return /^\d+$/.test(text) ? `${station.title(name)} ${text}` : text;
  };
  return known.map(inWords).join(" · ");
}

/** What the PLC was told, in the knife's frame. A guillotine's cut is not the picture's. */
function knifeCut(points) {
  if (!points) return [];
  const ends = [points[0], points.at(-1)].map(([x, y]) => `(${number(x, 1)}, ${number(y, 1)})`);
  return [[t("piece.knife_cut"), `${ends.join(" – ")} mm`]];
}

/** What really happened. A piece with no number was started by its sensor, not by the PLC. */
function story({ outcome, number, undelivered }) {
  if (number == null) return t("outcome.untold");
  return t(`outcome.${undelivered ? "undelivered" : outcome}.meaning`);
}

let isOpening = false;

export async function showPiece(id) {
  if (isOpening || document.querySelector("dialog.piece")) return;
  isOpening = true;
  const [piece, { panels, differs }] = await Promise.all([
    get("piece", { id }),
    get("picture", { id, large: true }),
  ]).finally(() => (isOpening = false));
  const station = line.stations[piece.station];
  const stage = h(".stage");
  const labelling = ({ labels, who, time_s, undone_s }) =>
    h(
      "li",
      h(undone_s ? "s" : "b", station.values(labels)),
      ` ${who}, ${dateTime(time_s)} `,
      undone_s && tag(t("piece.undone")),
    );
  const undo = async () => {
    await change("undo", { label_ids: [piece.history.findLast(({ undone_s }) => !undone_s).id] });
    dialog.close();
    dialog.remove();
    await showPiece(id);
  };
  const content = h(
    ".stack",
    h(
      ".row",
      fateBadge(piece),
      h("span.muted", story(piece)),
      !!piece.simulated && tag(t("simulated")),
    ),
    piece.reason &&
      notice(piece.status === "ok" ? "unsure" : piece.status, reasonsText(piece.reasons, station)),
    differs && notice("info", t("piece.differs"), t("piece.differs.help")),
    h(
      ".sides",
      stage,
      h(
        ".stack",
        shownValues(piece),
        facts([
          [t("time"), dateTime(piece.time_s)],
          [t("lane"), piece.lane],
          [t("lot"), lotLink({ id: piece.lot_id, name: piece.lot })],
          [t("piece.number"), piece.number ?? "–"],
          [t("job"), piece.job],
          [t("operator"), piece.operator || "–"],
          [t("piece.encoder"), piece.encoder_count ?? "–"],
          [t("model"), modelName(piece.model)],
          [t("latency"), `${number(piece.latency_ms, 1)} ms`],
          ...knifeCut(piece.results.knife_cut_mm),
          ...(piece.box ? [[t("box"), t("box.at", piece.box)]] : []),
        ]),
      ),
    ),
    piece.history.length > 0 &&
      h("div", h("h3", t("labels")), h("ul.plain", piece.history.map(labelling))),
    h(
      ".actions",
      piece.labels && button(t("piece.undo"), undo),
      piece.raw_bytes > 0 &&
        button(t("piece.label"), () => go("review", { lane: piece.lane, piece: id })),
      button(t("close"), () => dialog.close(), "primary"),
    ),
  );
  const dialog = openDialog(t("piece.title", { id }), content, "wide.piece");
  const size = { width: stage.clientWidth, height: Math.max(0.42 * innerHeight, 200) };
  fill(
    stage,
    panels.length ? picture(panels, station, size).element : h("p.empty", t("piece.no_raw")),
  );
}
