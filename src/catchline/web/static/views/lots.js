import { get, latest, post } from "../api.js";
import { ask, askName, change, confirmChange, nameInput, tickedLanes, toast } from "../dialogs.js";
import { fill, h, update } from "../dom.js";
import { dateTime, line, number, t } from "../language.js";
import { link } from "../link.js";
import { badge, button, card, checkbox, field, go, notice, select } from "../widgets.js";
import { finder } from "./find.js";
import { stationFigures } from "./lot-figures.js";

const REFRESH_TICKS = 3;

export function lots(root, parameters) {
  let lotId = parameters.has("id") ? Number(parameters.get("id")) : null;
  let [before, ticks] = [null, 0];
  const isFinding = parameters.has("find");
  const [list, heading, tabs, content] = [h(".lot-list"), h(".title"), h(".tabs"), h(".stack")];
  const turnTo = (id) => {
    before = id;
    return loadList();
  };
  const search = h("input", {
    type: "search",
    placeholder: t("lots.search"),
    "aria-label": t("lots.search"),
    oninput: () => turnTo(null),
  });
  const archived = h("p.muted", { hidden: true });
  fill(
    root,
    h("aside", card(null, button(t("lots.start"), startLot, "primary"), search, list)),
    card(null, heading, archived, tabs, content),
  );

  const loadList = latest(
    () => get("lots", { search: search.value, before }),
    ({ lots, more, outside_count }) => {
      lotId ??= lots[0]?.id ?? 0;
      const shown = more || search.value ? lots : [...lots, { id: 0, count: outside_count }];
      update(list, [shown.map(({ id, ended_s }) => [id, ended_s]), more, before], () => [
        before && button(t("newest"), () => turnTo(null)),
        shown.map((lot) => lotLink(lot, lot.id === lotId)),
        more && button(t("older"), () => turnTo(lots.at(-1).id)),
      ]);
      list
        .querySelectorAll(".count")
        .forEach((cell, index) => fill(cell, number(shown[index].count, 0)));
    },
  );

  async function load() {
    await loadList();
    if (lotId == null) return;
    const { lot, stations, archived_count } = await get("lot", { id: lotId });
    const lanes = stations.flatMap((part) => part.lanes);
    update(heading, [lot, lanes], () => lotHeading(lot, lanes, load));
    archived.hidden = !archived_count;
    fill(archived, t("lots.archived", { count: number(archived_count, 0) }));
    update(tabs, lot.id, (id) => [
      h("a", { href: `#lots?id=${id}`, "aria-current": !isFinding }, t("lots.summary")),
      h("a", { href: `#lots?id=${id}&find`, "aria-current": isFinding }, t("find.title")),
    ]);
    if (isFinding) update(content, lot.id, () => finder(lot));
    else
      update(content, stations, () =>
        stations.length ? stations.map(stationFigures) : h("p.empty", t("live.no_pieces")),
      );
  }
  load();
  return { tick: () => ++ticks % REFRESH_TICKS || load() };
}

const lotName = (lot) => (lot.id ? lot.name : t("lots.outside"));
const isRunning = (lot) => lot.id > 0 && !lot.ended_s;

function lotLink(lot, isChosen) {
  return h(
    "a",
    { href: `#lots?id=${lot.id}`, "aria-current": isChosen },
    h("b", lotName(lot)),
    h("span.count"),
    h("small", lot.id > 0 && dateTime(lot.started_s).slice(0, -3)),
    isRunning(lot) && badge("live", t("lots.running")),
  );
}

function lotHeading(lot, lanes, reload) {
  const end = () =>
    confirmChange(
      t("lots.end"),
      h("p", t("lots.end.help", { name: lot.name })),
      t("lots.end"),
      "lots/end",
      { id: lot.id },
    ).then(reload);
  const takeOver = async () => {
    await askName();
    await change("lots/take-over", { id: lot.id });
    toast(notice("ok", t("lots.taken_over")));
  };
  const span =
    lot.id > 0 &&
    `${dateTime(lot.started_s)} – ${lot.ended_s ? dateTime(lot.ended_s) : t("lots.running")} · ${lot.operator}`;
  return [
    h("div", h("h1", lotName(lot)), h("small", span)),
    h(
      ".row",
      button(t("export"), () => exportPieces(lot, lanes)),
      isRunning(lot) && [button(t("lots.take_over"), takeOver), button(t("lots.end"), end)],
    ),
  ];
}

async function startLot() {
  const lanes = link.live.lanes.length ? link.live.lanes : line.lanes;
  const lane = ({ name, lot }) =>
    checkbox(lot ? t("lots.lane_busy", { name, lot }) : name, {
      name: "lanes",
      value: name,
      checked: !lot || lanes.every((other) => other.lot === lot),
    });
  const { id } = await ask({
    title: t("lots.start"),
    content: [
      field(t("lots.name"), nameInput("name")),
      h("fieldset", h("legend", t("lanes")), lanes.map(lane)),
    ],
    action: t("lots.start"),
    submit: (form) => change("lots/start", { name: form.get("name"), lanes: tickedLanes(form) }),
  });
  go("lots", { id });
}

function exportPieces(lot, lanes) {
  const progress = h("p.muted", { role: "status" });
  const formats = ["xlsx", "csv", "zip"].map((format) => [format, t(`export.${format}`)]);
  return ask({
    title: t("export"),
    content: [
      field(
        t("lot"),
        select(
          [
            [lot.id, lotName(lot)],
            ["", t("all_lots")],
          ],
          lot.id,
          { name: "lot" },
        ),
      ),
      field(
        t("lane"),
        select([["", t("all_lanes")], ...lanes.map((name) => [name, name])], "", { name: "lane" }),
      ),
      field(t("export.format"), select(formats, "xlsx", { name: "format" })),
      progress,
    ],
    action: t("export"),
    async submit(form) {
      fill(progress, t("export.working"));
      const given = Object.fromEntries([...form].filter(([, value]) => value !== ""));
      const { url } = await post("export", given).finally(() => fill(progress));
      h("a", { href: url, download: true }).click();
    },
  });
}
