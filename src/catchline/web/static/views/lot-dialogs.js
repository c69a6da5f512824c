// Starting a lot, taking lanes over, naming a supplier and exporting.

import { get, post, randomId } from "../api.js";
import { ask, change, nameInput, rememberName, toast } from "../dialogs.js";
import { fill, h } from "../dom.js";
import { line, t } from "../language.js";
import { link } from "../link.js";
import { withSession } from "../session.js";
import { field, go, laneChecks, laneChoices, lotName, notice, select } from "../widgets.js";

/** The record also remembers lanes that the config no longer has. */
const presentLanes = () => (link.live.lanes.length ? link.live.lanes : line.lanes);

const supplierField = (suppliers, value) => [
  field(
    t("lots.supplier"),
    h("input", { name: "supplier", value, maxlength: 100, list: "suppliers", autocomplete: "off" }),
  ),
  h(
    "datalist",
    { id: "suppliers" },
    suppliers.map((name) => h("option", { value: name })),
  ),
];

/** The next lot usually follows the one on the screen, so it ticks that lot's lanes.
 *
 * It never ticks a lane that would leave some other lot.
 */
export async function startLot(shown) {
  const { lots, lanes, suppliers } = await get("lots");
  const check = ({ name }) => {
    const { lot_id } = lanes.find((lane) => lane.name === name);
    const lot = lots.find(({ id }) => id === lot_id)?.name;
    const follows = shown.running_lanes.length ? shown.running_lanes : shown.lanes;
    const checked = follows.includes(name) && [0, shown.id].includes(lot_id);
    return { name, title: lot ? t("lots.lane_busy", { name, lot }) : name, checked };
  };
  const { id } = await ask({
    title: t("lots.start"),
    content: [
      h(".pair", field(t("lots.name"), nameInput("name")), supplierField(suppliers)),
      laneChecks(t("lanes"), presentLanes().map(check)),
    ],
    action: t("lots.start"),
    submit: (form) =>
      change("lots/start", { ...Object.fromEntries(form), lanes: form.getAll("lanes") }),
  });
  go("lots", { id });
}

export async function takeOver(ticked) {
  const check = ({ name, operator }) => ({
    name,
    title: operator ? `${name} (${operator})` : name,
    checked: ticked.includes(name),
  });
  await ask({
    title: t("lots.take_over"),
    content: [
      field(t("who.name"), nameInput("who", localStorage.getItem("who"))),
      laneChecks(t("lanes"), presentLanes().map(check)),
    ],
    action: t("lots.take_over"),
    submit(form) {
      rememberName(form.get("who"));
      return change("take-over", { lanes: form.getAll("lanes") });
    },
  });
  toast(notice("ok", t("lots.taken_over")));
}

export async function editSupplier(lot) {
  const { suppliers } = await get("lots");
  await ask({
    title: t("lots.supplier"),
    content: supplierField(suppliers, lot.supplier),
    action: t("save"),
    submit: (form) => change("lots/supplier", { id: lot.id, supplier: form.get("supplier") }),
  });
}

export function exportPieces(lot) {
  const progress = h("p.muted", { role: "status" });
  const formats = ["xlsx", "csv", "zip"].map((format) => [format, t(`export.${format}`)]);
  const lots = [
    [lot.id, lotName(lot)],
    ["", t("all_lots")],
  ];
  return ask({
    title: t("export"),
    content: [
      h(
        ".pair",
        field(t("lot"), select(lots, lot.id, { name: "lot" })),
        field(t("lane"), select([["", t("all_lanes")], ...laneChoices()], "", { name: "lane" })),
      ),
      field(t("export.format"), select(formats, "xlsx", { name: "format" })),
      progress,
    ],
    action: t("export"),
    async submit(form, closed) {
      fill(progress, t("export.working"));
      const given = Object.fromEntries([...form].filter(([, value]) => value !== ""));
      const ticket = randomId();
      closed.onabort = () => post("export/cancel", { ticket });
      const { url } = await post("export", { ...given, ticket }).finally(() => {
        closed.onabort = null;
        fill(progress);
      });
      if (!closed.aborted) h("a", { href: withSession(url), download: true }).click();
    },
  });
}
