// What the steps of set-up share.

import { post } from "../../api.js";
import { Cancelled, confirmChange, explain, toast } from "../../dialogs.js";
import { fill, h } from "../../dom.js";
import { hasWord, locale, percent, t } from "../../language.js";
import { clearMarks } from "../../mistakes.js";
import { field, notice, table } from "../../widgets.js";

/** A key such as `settings.mm_per_px` or `back.length_mm`, in the reader's words. */
export function keyTitle(station, key) {
  const parts = key.split(".").filter((part) => part !== "settings" && part !== "inputs");
  const [owners, name] = [parts.slice(0, -1), parts.at(-1)];
  const last = hasWord(`measure.${name}`) ? t(`measure.${name}`) : station.titleWithUnit(name);
  return [...owners.map((part) => ownerTitle(station, part)), last].join(" · ");
}

/** Of an input, a channel or the knife. */
export const ownerTitle = (station, name) =>
  hasWord(`owner.${name}`) ? t(`owner.${name}`) : station.title(name);

/** Calibrations need more digits than the rest of the page shows. */
export function exact(value, digits = 6) {
  if (value == null) return "–";
  if (Array.isArray(value))
    return value.map((each) => exact(each)).join(value.length === 2 ? " … " : ", ");
  return value.toLocaleString(locale(), { maximumSignificantDigits: digits, useGrouping: false });
}

export function figureText(key, value) {
  const isShare = key.endsWith("_share");
  return isShare ? percent(value) : exact(value, 4);
}

export const numberInput = (name, value, attributes = {}) =>
  h("input", { name, value, type: "number", step: "any", required: true, ...attributes });

export const numberField = (name, value, title = t(`measure.${name}`)) =>
  field(title, numberInput(name, value, { min: 0 }));

export const numbersOf = (form) =>
  Object.fromEntries([...form].map(([name, value]) => [name, Number(value)]));

/** A form that stays as it is, and says why, if `submit` fails. */
export function stepForm(content, action, submit, ...further) {
  const problem = h("div", { role: "alert" });
  const confirm = h("button.primary", action);
  const onsubmit = async (event) => {
    event.preventDefault();
    confirm.disabled = true;
    fill(problem);
    clearMarks(form);
    try {
      await submit(new FormData(form));
    } catch (error) {
      if (!(error instanceof Cancelled))
        fill(problem, explain(error, form)).scrollIntoView({ block: "nearest" });
    }
    confirm.disabled = false;
  };
  const form = h("form.stack", { onsubmit }, content, problem, h(".actions", further, confirm));
  return form;
}

/** Measures, shows the result beside the values in force, and saves it if the user agrees. */
export async function propose(context, path, body, show = comparison) {
  const { lane, reload } = context;
  const proposal = await post(`setup/${path}`, { lane, ...body });
  const content = show(context, proposal);
  const change = { lane, offer: proposal.offer };
  await confirmChange(t("setup.result"), content, t("save"), "setup/save", change);
  toast(notice("ok", t("setup.saved")));
  await reload();
}

function comparison({ station, state }, { values, figures }) {
  const row = ([key, value]) => [keyTitle(station, key), exact(state.values[key]), exact(value)];
  const read = ([key, value]) => keyTitle(station, key) + t("colon") + figureText(key, value);
  return [
    table(["", t("setup.now"), t("setup.new")], Object.entries(values).map(row), "values"),
    h("p.muted", Object.entries(figures).map(read).join(" · ")),
  ];
}

/** The room for a picture in this element, down to the window's lower edge. */
export const roomIn = (element, belowPx = 0) => ({
  width: element.clientWidth,
  height: Math.min(
    Math.max(innerHeight - element.getBoundingClientRect().top - scrollY - belowPx - 50, 120),
    560,
  ),
});
