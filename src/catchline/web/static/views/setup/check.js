// The daily check, and the reference object that it uses.

import { get, latest } from "../../api.js";
import { change, confirmChange, toast } from "../../dialogs.js";
import { h, update } from "../../dom.js";
import { dateTime, reasonsText, t } from "../../language.js";
import { badge, button, card, checkbox, notice, table } from "../../widgets.js";
import { exact, keyTitle, numberInput, ownerTitle, propose, stepForm } from "./parts.js";

const verdict = (passed) => badge(passed ? "ok" : "fault", t(passed ? "check.good" : "check.bad"));

function findingsTable(station, findings) {
  const row = ({ key, measured, expected, tolerance, passed }) => [
    keyTitle(station, key),
    exact(measured, 4),
    `${exact(expected, 4)}\u00a0±\u00a0${exact(tolerance, 2)}`,
    verdict(passed),
  ];
  const failedFirst = findings.toSorted((one, other) => one.passed - other.passed);
  return table(["", t("setup.measured"), t("check.expected"), ""], failedFirst.map(row), "values");
}

export function check(context) {
  const { station, state } = context;
  if (!Object.keys(state.reference).length && !state.checks.length)
    return { element: notice("info", t("check.no_reference"), t("setup.reference.help")) };
  const { element, tick } = state.mode ? underWay(context) : notStarted(context);
  const [last, ...earlier] = state.checks;
  const by = ({ time_s, who }) => `${dateTime(time_s)} · ${who}`;
  const past = (each) =>
    h(
      "details",
      h("summary", by(each), " ", verdict(each.passed)),
      findingsTable(station, each.findings),
    );
  const results = card(
    null,
    last && [
      h(".title", h("h3", by(last)), verdict(last.passed)),
      findingsTable(station, last.findings),
    ],
    h("div", earlier.map(past)),
  );
  return { element: h(".beside", results, card(null, headline(state), element)), tick };
}

function headline({ holds, check_is_due }) {
  if (holds.CHECK) return notice("fault", t("check.failed"), t("check.failed.help"));
  return check_is_due ? notice("drift", t("check.due")) : notice("ok", t("check.passed"));
}

function notStarted({ lane, reload }) {
  const start = async () => {
    const [title, help] = [t("check.start"), h("p", t("setup.start.help", { lane }))];
    await confirmChange(title, help, title, "setup/check/hold", { lane, action: "start" });
    reload();
  };
  return {
    element: [h("p.muted", t("setup.check.help")), button(t("check.start"), start, "primary")],
  };
}

function underWay({ lane, station, state, reload }) {
  const inputs = [...new Set(Object.keys(state.reference).map((key) => key.split(".")[0]))];
  const arrivals = h(".row");
  const arrival = (arrived) => (name) =>
    badge(
      arrived[name] ? "info" : "late",
      t(arrived[name] ? "check.read" : "check.awaited", { input: ownerTitle(station, name) }),
    );
  const tick = latest(
    () => get("setup/arrivals", { lane }),
    (arrived) => update(arrivals, arrived, () => inputs.map(arrival(arrived))),
  );
  const judge = async () => {
    const { findings } = await change("setup/check", { lane });
    if (findings.every(({ passed }) => passed)) toast(notice("ok", t("check.passed")));
    await reload();
  };
  const leave = () => change("setup/check/hold", { lane, action: "finish" }).then(reload);
  const cancel = state.mode === "check" && button(t("check.leave"), leave);
  return {
    element: stepForm([h("p", t("check.send")), arrivals], t("check.judge"), judge, cancel),
    tick,
  };
}

export function reference(context) {
  const { lane, station, state } = context;
  // Each input is drawn by itself, so that one's new reading leaves the others' fields alone.
  const parts = Object.fromEntries(Object.keys(state.feeds).map((name) => [name, h("fieldset")]));
  const tick = latest(
    () => get("setup/reference", { lane }),
    (inputs) => {
      for (const [name, { lacking, measures }] of Object.entries(inputs)) {
        update(parts[name], lacking ?? measures.map(({ key }) => key), () =>
          lacking ? h("p.muted", reasonsText(lacking, station)) : measuresTable(context, measures),
        );
        for (const [index, cell] of parts[name].querySelectorAll("output").entries())
          cell.value = exact(measures[index].measured, 4);
      }
    },
  );
  const section = (name) => {
    const onchange = ({ target }) => (parts[name].disabled = !target.checked);
    const use = checkbox(ownerTitle(station, name), {
      name: "use",
      value: name,
      checked: true,
      onchange,
    });
    return h(".sensor", use, parts[name]);
  };
  const store = (form) => {
    const given = (prefix) =>
      Object.fromEntries(
        [...form]
          .filter(([name, value]) => name.startsWith(prefix) && value)
          .map(([name, value]) => [name.slice(prefix.length), Number(value)]),
      );
    const body = {
      true_values: given("true_values."),
      tolerances: given("tolerances."),
      left_out: Object.keys(parts).filter((name) => !form.getAll("use").includes(name)),
    };
    return propose(context, "new-reference", body, (_, { findings }) => [
      findings.some(({ passed }) => !passed) && notice("fault", t("reference.off")),
      findingsTable(station, findings),
    ]);
  };
  const form = stepForm(Object.keys(parts).map(section), t("reference.store"), store);
  return { element: card(null, h("p.muted", t("setup.reference.help")), form), tick };
}

function measuresTable({ station, state }, measures) {
  const row = ({ key, needs_true_value }) => {
    const title = keyTitle(station, key.slice(key.indexOf(".") + 1));
    const input = (name, value, required, heading) =>
      numberInput(`${name}.${key}`, value, {
        min: 0,
        required,
        placeholder: !required && t("reference.usual"),
        "aria-label": `${title}: ${t(heading)}`,
      });
    return [
      title,
      h("output"),
      needs_true_value
        ? input("true_values", state.reference[key]?.expected, true, "reference.true")
        : t("reference.as_read"),
      input("tolerances", state.own_tolerances[key], false, "reference.tolerance"),
    ];
  };
  const header = ["", t("setup.measured"), t("reference.true"), t("reference.tolerance")];
  return table(header, measures.map(row), "values");
}
