// Every lane at a glance. A lane's details are one press away, or below it where there is room.

import { openDialog } from "../dialogs.js";
import { fill, h, update } from "../dom.js";
import { number, percent, t } from "../language.js";
import { link } from "../link.js";
import { button, notice } from "../widgets.js";
import { LaneDetail } from "./lane-detail.js";
import { LaneGlance } from "./lane-glance.js";

const ROOMY = matchMedia("(min-width: 1100px) and (min-height: 700px)");
// More lanes than this get no details on a desktop, and only one sentence each on a panel.
const FEW_LANES = 4;

export function live(root, parameters) {
  const chosen = parameters.get("lane");
  const [warnings, grid, usage] = [h(".warnings"), h(".lanes.now"), h("p.muted.now")];
  const back = chosen && h("a.back", { href: "#live" }, `‹ ${t("all_lanes")}`);
  let parts = [];
  fill(root, back, warnings, grid, usage);

  function tick() {
    const { lanes: all, storage, time_s } = link.live;
    const lanes = all.some(({ name }) => name === chosen)
      ? all.filter(({ name }) => name === chosen)
      : all;
    const isFew = lanes.length <= FEW_LANES;
    const hasDetail = chosen ? lanes.length === 1 : isFew && ROOMY.matches;
    const isBrief = !isFew && !ROOMY.matches;
    update(warnings, storageWarnings(storage), (found) => found.map(warning));
    update(grid, [lanes.map(({ name }) => name), hasDetail, isBrief], () => {
      grid.dataset.layout = hasDetail
        ? chosen
          ? "one"
          : "columns"
        : isBrief
          ? "brief"
          : lanes.length < FEW_LANES
            ? "rows"
            : "cards";
      parts = lanes.map((lane) => [
        new LaneGlance(lane, { isBrief, hasDetail }),
        ...(hasDetail ? [new LaneDetail(lane)] : []),
      ]);
      return lanes.map(({ name }, index) =>
        h(
          "section.card.lane",
          { "aria-label": name },
          parts[index].map(({ element }) => element),
        ),
      );
    });
    lanes.forEach((lane, index) =>
      parts[index].forEach((part) => part.show(lane, storage, time_s)),
    );
    const share = percent(storage.raw_bytes / storage.budget_bytes, 0);
    const budget = number(storage.budget_bytes / 1e9);
    const isShown = storage.budget_bytes > 0 && (hasDetail || ROOMY.matches);
    fill(usage, isShown && t("live.storage", { share, budget }));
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

/** A short screen shows only the headline, and a press gives the advice. */
function warning([headline, advice]) {
  const explain = () => {
    const close = button(t("close"), () => dialog.close(), "primary");
    const dialog = openDialog(headline, h(".stack", h("p", advice), h(".actions", close)));
  };
  return h(".pressable", { onclick: explain }, notice("unsure", headline, advice));
}
