import { post, Refusal } from "./api.js";
import { fill, h } from "./dom.js";
import { hasWord, t } from "./language.js";
import { button, field, notice } from "./widgets.js";

/** Thrown when the user backs out, to end whatever was waiting for the answer. */
export class Cancelled extends Error {}

export function explain(error) {
  if (error instanceof Refusal) {
    const key = `refusal.${error.status}`;
    return hasWord(key) ? notice("fault", t(key)) : notice("fault", t("not_done"), error.message);
  }
  return notice("fault", t("no_answer"), error.message);
}

let toastTimer;

export function toast(content, durationMs = 4000) {
  const element = fill(document.getElementById("toast"), content);
  element.onclick = () => fill(element);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(element.onclick, durationMs);
}

export function openDialog(title, content, kind = "narrow") {
  const dialog = h(
    `dialog.${kind}`,
    { "aria-label": title, onclose: () => dialog.remove() },
    h("h2", title),
    content,
  );
  document.body.append(dialog);
  dialog.showModal();
  // Not its first field: a panel's keyboard would cover the rest.
  if (kind === "wide") dialog.focus();
  return dialog;
}

/** Resolves with what `submit` gives. If that fails, the form stays open and says why. */
export function ask({ title, content, action, submit, kind, extra }) {
  return new Promise((resolve, reject) => {
    const problem = h("div", { role: "alert" });
    const confirm = h("button.primary", action);
    const onsubmit = async (event) => {
      event.preventDefault();
      confirm.disabled = true;
      fill(problem);
      try {
        resolve(await submit(new FormData(form)));
        dialog.close();
      } catch (error) {
        if (!(error instanceof Cancelled))
          fill(problem, explain(error)).scrollIntoView({ block: "nearest" });
      }
      confirm.disabled = false;
    };
    const actions = h(
      ".actions",
      extra,
      button(t("cancel"), () => dialog.close()),
      confirm,
    );
    const form = h("form.stack", { onsubmit }, content, problem, actions);
    const dialog = openDialog(title, form, kind);
    dialog.addEventListener("close", () => reject(new Cancelled()));
  });
}

export const nameInput = (name, value) =>
  h("input", {
    name,
    value,
    required: true,
    maxlength: 100,
    pattern: ".*\\S.*",
    autocomplete: "off",
  });

export function tickedLanes(form) {
  if (!form.has("lanes")) throw new Refusal(400, t("tick_a_lane"));
  return form.getAll("lanes");
}

export function askName() {
  return ask({
    title: t("who.title"),
    content: field(t("who.name"), nameInput("who", localStorage.getItem("who")), t("who.help")),
    action: t("continue"),
    submit(form) {
      localStorage.setItem("who", form.get("who").trim());
      dispatchEvent(new Event("who"));
    },
  });
}

/** Every change is recorded under a name. */
export async function change(path, body) {
  if (!localStorage.getItem("who")) await askName();
  return post(path, { who: localStorage.getItem("who"), ...body });
}

export const confirmChange = (title, content, action, path, body) =>
  ask({ title, content, action, submit: () => change(path, body) });
