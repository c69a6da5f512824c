// A lane's state, rate, shares, boxes and last recheck, coloured by what happens to the product.

import { h, update } from "../dom.js";
import { clock, firstSentence, line, number, percent, reasonsText, t } from "../language.js";
import { address, badge, icon, sum } from "../widgets.js";

const hasRejects = (station) => Object.keys(station.rejects).length > 0;

function stateOf({ faults, ready, collect, drifted }) {
  if (faults.length) return ["fault", "live.fault"];
  if (!ready) return ["late", "live.not_ready"];
  if (collect) return ["collect", "live.collecting"];
  return drifted.length ? ["drift", "drift.drifted"] : ["ok", "live.inspecting"];
}

function boxBar(station, { chute, product, count, weight_g, target_g, target_count, full }) {
  const share = full ? 1 : target_g ? weight_g / target_g : target_count ? count / target_count : 0;
  const amount = target_g
    ? `${number(weight_g, 0)} / ${number(target_g, 0)} g`
    : [count, target_count].filter((part) => part != null).join(" / ");
  const name = t("box.chute", { chute, product: station.product(product) });
  const element = h(
    `.box.${full ? "recheck" : "info"}`,
    { role: "meter", "aria-label": name, "aria-valuenow": Math.round(100 * Math.min(share, 1)) },
    h("b", name),
    h("span", full ? t("box.full") : amount),
  );
  element.style.setProperty("--share", `${100 * Math.min(share, 1)}%`);
  return element;
}

/** Its parts stay in place, so that a press is never lost to a redrawing. */
export class LaneGlance {
  constructor(lane, { isBrief, hasDetail }) {
    Object.assign(this, { isBrief, hasDetail, station: line.stations[lane.station] });
    const names = ["about", "state", "figures", "strip", "boxes", "news"];
    this.parts = Object.fromEntries(names.map((name) => [name, h(`.${name}`)]));
    const { about, state, figures, strip, boxes, news } = this.parts;
    this.element = h(
      ".glance",
      h(
        ".head",
        h("h2", h("a", { href: address("live", { lane: lane.name }) }, lane.name)),
        state,
        about,
      ),
      figures,
      h(".flow", strip, boxes),
      news,
    );
  }

  show(lane) {
    const { about, state, figures, strip, boxes, news } = this.parts;
    const [kind, word] = stateOf(lane);
    const count = sum(lane.fates);
    const share = (fate) => (count ? percent((lane.fates[fate] ?? 0) / count) : "–");
    const shown = [
      ["rate", "live.rate", number(lane.per_minute, 0)],
      ["reject", "outcome.reject", hasRejects(this.station) ? share("reject") : "–"],
      ["recheck", "outcome.recheck", share("recheck")],
    ];
    const figure = ([name, key, value]) => h(`.figure.${name}`, h("small", t(key)), h("b", value));
    this.element.parentElement.dataset.state = kind;
    update(state, [kind, word], () => badge(kind, t(word)));
    update(about, [lane.lot || t("no_lot"), lane.operator], (parts) =>
      h("small", parts.filter(Boolean).join(" · ")),
    );
    update(figures, shown, () => shown.map(figure));
    update(strip, lane.strip, (fates) => fates.map((fate) => h(`span.${fate}`)));
    update(boxes, lane.chutes, (chutes) => chutes.map((chute) => boxBar(this.station, chute)));
    update(news, [lane.faults, lane.last_recheck?.id, count > 0], () => this.#news(lane, count));
  }

  #news({ faults: [fault], last_recheck: piece }, count) {
    const trouble =
      fault &&
      !this.hasDetail &&
      h(
        "p.trouble",
        h("b", t(`fault.${fault.code}`)),
        !this.isBrief && [t("colon"), reasonsText(fault.advice)],
      );
    if (trouble && this.isBrief) return trouble;
    if (!piece) return [trouble, h("p.muted", t(count ? "live.no_recheck" : "live.no_pieces"))];
    const whole =
      piece.outcome !== "collect" && piece.reasons.length
        ? reasonsText(piece.reasons.slice(0, 1), this.station)
        : t(`outcome.${piece.undelivered ? "undelivered" : piece.outcome}.meaning`);
    const text = this.isBrief ? firstSentence(whole) : whole;
    return [trouble, h("p.reason", icon("recheck"), h("time", clock(piece.time_s)), " ", text)];
  }
}
