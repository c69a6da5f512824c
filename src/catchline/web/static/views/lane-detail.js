// A lane's alarms with their advice, its last piece, and its timings, devices and model.

import { get } from "../api.js";
import { ask, change, confirmChange } from "../dialogs.js";
import { fill, h, update } from "../dom.js";
import { clock, line, locale, number, reasonsText, t } from "../language.js";
import { headline, showPiece, shownValues } from "../piece.js";
import { picture } from "../plot.js";
import {
  address,
  badge,
  button,
  fateBadge,
  field,
  figure,
  modelName,
  notice,
  outcomeShares,
  select,
  sum,
  tag,
} from "../widgets.js";
import { driftNotices } from "./drift.js";
import { takeOver } from "./lot-dialogs.js";

// A picture costs the line's computer as much as an inspection, so not every piece gets one.
const PICTURE_EVERY_S = 2;
const PICTURE_WAIT_MS = 1500;
const PICTURE_HEIGHT_PX = 150;

export function collectButton({ name, collect, model }) {
  const key = collect ? "collect.stop" : "collect.start";
  const toggle = () =>
    confirmChange(t(key), h("p", t(`${key}.help`, { lane: name })), t(key), "collect", {
      lane: name,
      collect: !collect,
    });
  return model && button(t(key), toggle);
}

function takeBoxAway(lane, chutes) {
  const choices = chutes.map((chute, index) => [index, t("box.chute", chute)]);
  return ask({
    title: t("box.take"),
    content: field(t("box.which"), select(choices, 0, { name: "index" }), t("box.take.help")),
    action: t("box.take"),
    submit(form) {
      const { chute, box } = chutes[form.get("index")];
      return change("empty-box", { lane, chute, box });
    },
  });
}

function budgetText(hours) {
  const rough = (amount) => amount.toLocaleString(locale(), { maximumSignificantDigits: 2 });
  return hours < 1
    ? t("live.raw_minutes", { minutes: rough(60 * hours) })
    : t("live.raw_hours", { hours: rough(hours) });
}

export class LaneDetail {
  constructor(lane) {
    this.station = line.stations[lane.station];
    const names = ["alarms", "pieces", "timings", "health", "footer"];
    this.parts = Object.fromEntries(names.map((name) => [name, h(`.${name}`)]));
    const { alarms, pieces, timings, health, footer } = this.parts;
    // It stays while its content changes, so that a press opens the piece that was shown.
    const onpointerdown = () => (this.pressedId = this.piece.id);
    const onclick = ({ detail }) => showPiece(detail ? this.pressedId : this.piece.id);
    this.tile = h("button.tile", { type: "button", onpointerdown, onclick });
    this.element = h(".detail", alarms, pieces, h(".stack", timings, health, footer));
  }

  show(lane, storage, timeS) {
    const { name, station, faults, drifted, sensor_alarms, devices, losses, recent } = lane;
    const { alarms, timings, health, footer } = this.parts;
    update(alarms, { name, station, faults, drifted, sensor_alarms }, (troubles) => [
      // A sensor alarm has a notice of its own, among those of drift.
      faults.filter(({ code }) => code !== "SENSOR").map((fault) => this.#faultNotice(fault)),
      driftNotices(troubles),
    ]);
    const milliseconds = (value) => (value == null ? "–" : [number(value, 0), h("small", " ms")]);
    fill(
      timings,
      sum(recent) > 0 &&
        h(
          ".whole",
          h("small", t("live.recent", { count: sum(recent) })),
          outcomeShares(recent, lane.fates),
        ),
      figure(t("live.latency"), milliseconds(lane.latency_p50_ms)),
      figure(t("live.latency_p99"), milliseconds(lane.latency_p99_ms)),
    );
    const budget = Object.hasOwn(storage.raw_hours, name) && budgetText(storage.raw_hours[name]);
    update(health, [devices, losses, budget], () => this.#health(lane, budget));
    const filling = lane.chutes.filter(({ box }) => box).map(({ box }) => box);
    const about = [
      lane.collect,
      lane.model,
      lane.shadow,
      lane.simulated,
      lane.last_recheck?.id,
      filling,
    ];
    update(footer, about, () => this.#footer(lane));
    this.#showPiece(lane.last, timeS);
  }

  #faultNotice({ code, reasons, advice }) {
    const why = h("small", reasonsText(reasons, this.station));
    return notice("fault", t(`fault.${code}`), reasonsText(advice), why);
  }

  #health({ devices, losses }, budget) {
    const device = ([name, works]) =>
      badge(
        works ? "ok" : "fault",
        `${this.station.title(name)}${t("colon")}${t(works ? "live.working" : "live.fault")}`,
      );
    return [
      h(".row", Object.entries(devices).map(device)),
      Object.entries(losses).map(
        ([kind, count]) => count > 0 && h("p.loss", h("b", number(count, 0)), t(`loss.${kind}`)),
      ),
      budget && h("small", budget),
    ];
  }

  #footer(lane) {
    const { name, model, shadow, simulated, last_recheck } = lane;
    const filling = lane.chutes.filter(({ box }) => box);
    const train = h("a", { href: address("models", { lane: name }) }, t("live.get_model"));
    return [
      h("p", h("small", t("model")), " ", model ? modelName(model) : train),
      shadow && h("p", h("small", t("shadow")), " ", modelName(shadow)),
      h(
        ".row",
        simulated && tag(t("simulated_devices")),
        !!model?.simulated && tag(t("simulated_model")),
      ),
      h(
        ".row",
        last_recheck && button(t("live.last_recheck"), () => showPiece(last_recheck.id)),
        button(t("lots.take_over"), () => takeOver([name])),
        filling.length > 0 && button(t("box.take"), () => takeBoxAway(name, filling)),
        collectButton(lane),
      ),
    ];
  }

  /** By the server's clock, so that all open pages ask for the same picture. */
  async #showPiece(piece, timeS) {
    const { pieces } = this.parts;
    if (!piece) return update(pieces, null, () => h("p.empty", t("live.no_pieces")));
    const turn = Math.floor(timeS / PICTURE_EVERY_S);
    const isDrawn = piece.id === this.piece?.id && (this.hasPicture || !piece.raw_bytes);
    if (isDrawn || turn === this.turn || this.isLoading) return;
    [this.turn, this.isLoading] = [turn, true];
    const { panels = [] } = await get("picture", { id: piece.id }, PICTURE_WAIT_MS).catch(
      () => ({}),
    );
    this.isLoading = false;
    if (!pieces.isConnected) return;
    Object.assign(this, { piece, hasPicture: panels.length > 0 });
    const shown = panels.filter((panel, index) => !index || !this.station.isDragPanel(panel));
    const size = { width: pieces.clientWidth, height: PICTURE_HEIGHT_PX, bare: true };
    fill(
      this.tile,
      h(".stage", shown.length ? picture(shown.slice(0, 2), this.station, size).element : "–"),
      h(".caption", fateBadge(piece), h("b", headline(piece)), h("small", clock(piece.time_s))),
      shownValues(piece),
    );
    update(pieces, true, () => this.tile);
  }
}
