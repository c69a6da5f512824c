// The Lots view: a lot's report, finding a piece, and a shift's report.

import { get, latest } from "../api.js";
import { confirmChange } from "../dialogs.js";
import { fill, h, update } from "../dom.js";
import { dateTime, number, t } from "../language.js";
import { address, button, card, facts, lotName } from "../widgets.js";
import { finder } from "./find.js";
import { editSupplier, exportPieces, startLot, takeOver } from "./lot-dialogs.js";
import { stationFigures } from "./lot-figures.js";
import { isRunning, lotList } from "./lot-list.js";
import { printButton, printedNote, shiftReport } from "./shift.js";

const REFRESH_TICKS = 3;

export function lots(root, parameters) {
  const lotId = parameters.has("id") ? Number(parameters.get("id")) : null;
  const current = ["find", "shift"].find((name) => parameters.has(name)) ?? "list";
  const tab = (name, href) =>
    h("a", { href, "aria-current": name === current }, t(`lots.tab.${name}`));
  fill(
    root,
    h(".tabs", tab("list", "#lots"), tab("find", "#lots?find"), tab("shift", "#lots?shift")),
  );
  if (current === "list") return lotReport(root, lotId);
  root.append(current === "find" ? finder(lotId) : shiftReport());
}

function lotReport(root, lotId) {
  let [shown, ticks] = [null, 0];
  const [heading, content] = [h(".stack"), h(".stack")];
  const list = lotList({ chosenId: lotId });
  const start = button(t("lots.start"), () => startLot(shown), "primary", { disabled: true });
  root.append(
    h("aside", card(null, start, list.element)),
    card(null, heading, content, printedNote()),
  );

  const show = ({ lot, stations, archived_count }) => {
    [shown, start.disabled] = [lot, false];
    update(heading, [lot, archived_count], () => lotHeading(lot, archived_count, load));
    update(content, stations, () =>
      stations.length ? stations.map(stationFigures) : h("p.empty", t("live.no_pieces")),
    );
  };
  const loadLot = latest(() => get("lot", { id: lotId }), show);
  async function load() {
    const firstId = await list.load();
    lotId ??= firstId;
    if (lotId != null) await loadLot();
  }
  load();
  return { tick: () => ++ticks % REFRESH_TICKS || load() };
}

function lotHeading(lot, archivedCount, reload) {
  const end = () =>
    confirmChange(
      t("lots.end"),
      h("p", t("lots.end.help", { name: lot.name })),
      t("lots.end"),
      "lots/end",
      {
        id: lot.id,
      },
    ).then(reload);
  const hasLanes = lot.running_lanes.length > 0;
  const earlier = lot.operators.filter((name) => !lot.on_duty.includes(name));
  const names = (list) => [...new Set(list)].join(t("comma")) || "–";
  const supplier = button(
    lot.supplier || t("add"),
    () => editSupplier(lot).then(reload),
    lot.supplier ? "text" : "text.screen",
  );
  const pairs = [
    lot.id > 0 && [t("lots.supplier"), supplier],
    lot.id > 0 && [t("lots.started"), dateTime(lot.started_s)],
    lot.ended_s && [t("lots.ended"), dateTime(lot.ended_s)],
    hasLanes && [t("lots.on_duty"), h("span.on-duty", names(lot.on_duty))],
    earlier.length > 0 && [
      t(hasLanes ? "lots.earlier_operators" : "lots.operators"),
      names(earlier),
    ],
  ];
  return [
    h(
      ".title",
      h("h1", lotName(lot)),
      h(
        ".row.screen",
        hasLanes && button(t("lots.take_over"), () => takeOver(lot.running_lanes).then(reload)),
        isRunning(lot) && button(t("lots.end"), end),
        button(t("export"), () => exportPieces(lot)),
        printButton(),
      ),
    ),
    facts(pairs.filter(Boolean)),
    h("p.screen", h("a", { href: address("lots", { id: lot.id, find: "" }) }, t("lots.find_in"))),
    archivedCount > 0 && h("p.muted", t("lots.archived", { count: number(archivedCount, 0) })),
  ];
}
