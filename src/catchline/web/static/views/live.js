import { get } from "../api.js";
import { confirmChange } from "../dialogs.js";
import { fill, h, update } from "../dom.js";
import { clock, line, locale, number, percent, reasonsText, t } from "../language.js";
import { link } from "../link.js";
import { headline, showPiece, shownValues } from "../piece.js";
import { picture } from "../plot.js";
import { badge, button, figure, modelName, notice, outcomeShares, sum, tag } from "../widgets.js";
import { driftNotices } from "./drift.js";

const PICTURE_WAIT_MS = 700;

export function live(root) {
  const [alarms, grid, usage] = [h(".stack"), h(".lanes.now"), h("p.muted.now")];
  const cards = new Map();
  fill(root, alarms, grid, usage);

  function tick() {
    const { lanes, storage } = link.live;
    const troubles = lanes.map(({ name, station, faults, drifted, sensor_alarms }) => ({
      name,
      station,
      faults,
      drifted,
      sensor_alarms,
    }));
    const warnings = storageWarnings(storage);
    update(alarms, [troubles, warnings], () => [
      troubles.map(faultNotices),
      troubles.map(driftNotices),
      warnings.map((texts) => notice("unsure", ...texts)),
    ]);
    for (const lane of lanes) if (!cards.has(lane.name)) cards.set(lane.name, new LaneCard(lane));
    update(
      grid,
      lanes.map(({ name }) => name),
      (names) => names.map((name) => cards.get(name).element),
    );
    for (const lane of lanes) cards.get(lane.name).show(lane, storage.raw_hours[lane.name]);
    const share = percent(storage.raw_bytes / storage.budget_bytes, 0);
    const budget = number(storage.budget_bytes / 1e9);
    fill(usage, storage.budget_bytes > 0 && t("live.storage", { share, budget }));
  }
  tick();
  return { tick };
}

function storageWarnings({ budget_full, raw_missing, disk_filling, days_left }) {
  const days = number(Math.max(Math.ceil(days_left), 1), 0);
  return [
    budget_full && [t("live.budget_full"), t("live.budget_full.advice")],
    raw_missing && [t("live.raw_missing"), t("live.raw_missing.advice")],
    disk_filling && [t("live.disk_filling", { days }), t("live.disk_filling.advice")],
  ].filter(Boolean);
}

/** A sensor alarm has a notice of its own, among those of drift. */
const faultNotices = ({ name, faults }) =>
  faults
    .filter(({ code }) => code !== "SENSOR")
    .map(({ code, reasons, advice }) =>
      notice(
        "fault",
        `${name}: ${t(`fault.${code}`)}`,
        reasonsText(advice),
        h("small", reasonsText(reasons)),
      ),
    );

function stateBadge({ faults, ready, collect }) {
  if (faults.length) return badge("fault", t("live.fault"));
  if (!ready) return badge("late", t("live.not_ready"));
  return collect ? badge("collect", t("live.collecting")) : badge("ok", t("live.inspecting"));
}

export function collectButton({ name, collect, model }) {
  const key = collect ? "collect.stop" : "collect.start";
  const toggle = () =>
    confirmChange(t(key), h("p", t(`${key}.help`, { lane: name })), t(key), "collect", {
      lane: name,
      collect: !collect,
    });
  return model && button(t(key), toggle);
}

class LaneCard {
  constructor(lane) {
    this.station = line.stations[lane.station];
    this.parts = Object.fromEntries(
      ["title", "pieces", "figures", "health", "footer"].map((name) => [name, h(`.${name}`)]),
    );
    this.element = h("section.card.lane", { "aria-label": lane.name }, Object.values(this.parts));
    this.panelsById = new Map();
  }

  show(lane, rawHours) {
    const { name, collect, model, shadow, devices, losses, recent } = lane;
    const { title, figures, health, footer } = this.parts;
    const about = [this.station.title(), lane.lot || t("no_lot"), lane.operator]
      .filter(Boolean)
      .join(" · ");
    fill(title, h("div", h("h2", name), h("small", about)), h("span.state", stateBadge(lane)));
    const milliseconds = (value) => (value == null ? "–" : [number(value, 0), h("small", " ms")]);
    fill(
      figures,
      figure(t("live.rate"), number(lane.per_minute, 0)),
      figure(t("live.latency"), milliseconds(lane.latency_p50_ms)),
      figure(t("live.latency_p99"), milliseconds(lane.latency_p99_ms)),
      sum(recent) > 0 &&
        h(".whole", h("small", t("live.recent", { count: sum(recent) })), outcomeShares(recent)),
    );
    const hours = rawHours?.toLocaleString(locale(), { maximumSignificantDigits: 2 });
    update(health, [devices, losses, hours], () => [
      h(
        ".row",
        h("small", t("live.devices")),
        Object.entries(devices).map(([device, works]) =>
          badge(
            works ? "ok" : "fault",
            `${this.station.title(device)}: ${t(works ? "live.working" : "live.fault")}`,
          ),
        ),
      ),
      Object.entries(losses).map(
        ([kind, count]) => count > 0 && h("p.loss", h("b", number(count, 0)), t(`loss.${kind}`)),
      ),
      hours && h("small", t("live.raw_hours", { hours })),
    ]);
    update(footer, [collect, model, shadow, lane.simulated], () => [
      h(
        "div",
        h(
          "p",
          h("small", t("model")),
          " ",
          model
            ? modelName(model)
            : h(
                "a",
                { href: `#models?${new URLSearchParams({ lane: name })}` },
                t("live.get_model"),
              ),
        ),
        shadow && h("p", h("small", t("shadow")), " ", modelName(shadow)),
        h(
          ".row",
          lane.simulated && tag(t("simulated_devices")),
          !!model?.simulated && tag(t("simulated_model")),
        ),
      ),
      collectButton({ name, collect, model }),
    ]);
    this.#showPieces(lane.pieces);
  }

  /** Always the newest that is missing, so that a busy server skips pieces and does not lag. */
  async #loadPictures() {
    const tried = new Set(this.panelsById.keys());
    const next = () => this.pieces.find(({ id, raw_bytes }) => raw_bytes && !tried.has(id))?.id;
    for (let id = next(); id; id = next()) {
      tried.add(id);
      const { panels = [] } = await get("picture", { id }).catch(() => ({}));
      if (panels.length) this.panelsById.set(id, panels);
    }
  }

  /** Waits a moment for the pictures, to avoid flicker, but never lets them delay a verdict. */
  async #showPieces(pieces) {
    this.pieces = pieces;
    this.loading ??= this.#loadPictures().finally(() => (this.loading = null));
    await Promise.race([this.loading, new Promise((done) => setTimeout(done, PICTURE_WAIT_MS))]);
    const known = this.panelsById;
    for (const id of known.keys()) if (id < pieces.at(-1)?.id) known.delete(id);
    const width = this.parts.pieces.clientWidth;
    if (!width) return; // The view was left meanwhile.
    const [last, ...earlier] = pieces;
    update(this.parts.pieces, [width, pieces.map(({ id }) => [id, known.has(id)])], () =>
      last
        ? [
            this.#tile(last, "last", width, 150),
            h(".verdict", last.reason ? h("p.reason", reasonsText(last.reasons)) : shownValues(last)),
            h(
              ".earlier",
              earlier.map((piece) => this.#tile(piece, "small", width / 3 - 8, 52)),
            ),
          ]
        : h("p.empty", t("live.no_pieces")),
    );
  }

  #tile(piece, kind, width, height) {
    const panels = (this.panelsById.get(piece.id) ?? [])
      .filter((panel, index) => !index || !this.station.isDragPanel(panel))
      .slice(0, kind === "last" ? 2 : 1);
    const drawn = panels.length
      ? picture(panels, this.station, { width, height, bare: true }).element
      : h("small", "–");
    const caption =
      kind === "last"
        ? [badge(piece.outcome), h("b", headline(piece)), h("small", clock(piece.time_s))]
        : badge(piece.outcome, (piece.outcome === "ok" && headline(piece)) || undefined);
    // The tile may be replaced between press and release, which would lose a click.
    const onpointerdown = ({ pointerType, button }) =>
      pointerType === "mouse" && !button && showPiece(piece.id);
    const onclick = ({ pointerType }) => pointerType !== "mouse" && showPiece(piece.id);
    return h(
      `button.tile.${kind}`,
      { type: "button", onpointerdown, onclick },
      h(".stage", drawn),
      h(".caption", caption),
    );
  }
}
