import { post, Refusal } from "./api.js";
import { fill, h } from "./dom.js";
import { lockEngineer, unlockEngineer } from "./engineer.js";
import { hasWord, reasonsText, t } from "./language.js";
import { clearMarks, markMistakes } from "./mistakes.js";
import { wordQuestion } from "./questions.js";
import { button, field, notice } from "./widgets.js";

/** Thrown when the user backs out, to end whatever was waiting for the answer. */
export class Cancelled extends Error {}

/** Given a form, it marks the fields that were refused. */
export function explain(error, form) {
  if (!(error instanceof Refusal))
    return notice("fault", t("no_answer"), h("small", error.message));
  const { reasons, mistakes } = error.body;
  const key = `refusal.${error.status}`;
  if (hasWord(key)) return notice("fault", t(key));
  if (!mistakes)
    return notice("fault", t("not_done"), reasons ? reasonsText(reasons) : error.message);
  const unmarked = markMistakes(form, mistakes);
  return notice("fault", t("not_done"), ...(unmarked.length ? unmarked : [t("mistake.marked")]));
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
  if (kind.startsWith("wide")) dialog.focus();
  return dialog;
}

/** Resolves with what `submit` gives. If that fails, the form stays open and says why.
 *
 * `submit` gets the form's data, and a signal that is aborted when the dialog closes.
 */
export function ask({ title, content, action, submit, kind, extra }) {
  return new Promise((resolve, reject) => {
    const problem = h("div", { role: "alert" });
    const confirm = h("button.primary", action);
    const closing = new AbortController();
    const onsubmit = async (event) => {
      event.preventDefault();
      confirm.disabled = true;
      fill(problem);
      clearMarks(form);
      try {
        resolve(await submit(new FormData(form, event.submitter), closing.signal));
        dialog.close();
      } catch (error) {
        if (!(error instanceof Cancelled)) {
          fill(problem, explain(error, form));
          (form.querySelector(".mistake") ?? problem).scrollIntoView({ block: "center" });
        }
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
    dialog.addEventListener("close", () => {
      closing.abort();
      reject(new Cancelled());
    });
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

export function rememberName(name) {
  if (name.trim() !== localStorage.getItem("who")) lockEngineer();
  localStorage.setItem("who", name.trim());
  dispatchEvent(new Event("who"));
}

export function askName() {
  return ask({
    title: t("who.title"),
    content: field(t("who.name"), nameInput("who", localStorage.getItem("who")), t("who.help")),
    action: t("continue"),
    submit: (form) => rememberName(form.get("who")),
  });
}

function askEngineer() {
  lockEngineer();
  const input = h("input", {
    type: "password",
    name: "password",
    required: true,
    autocomplete: "off",
  });
  const wrong = (error) => {
    throw error.status === 403 ? new Refusal(403, { error: t("wrong_password") }) : error;
  };
  return ask({
    title: t("engineer.title"),
    content: field(t("password"), input, t("engineer.help")),
    action: t("continue"),
    submit: () =>
      post("engineer", { password: input.value }).then(({ token }) => unlockEngineer(token), wrong),
  });
}

/** Every change is recorded under a name. Whatever the server asks first is put to the user. */
export async function change(path, body) {
  if (!localStorage.getItem("who")) await askName();
  try {
    return await post(path, { who: localStorage.getItem("who"), ...body });
  } catch (error) {
    if (error.status === 423) return askEngineer().then(() => change(path, body));
    if (!error.body?.question) throw error;
    const answer = await choose(wordQuestion(error.body, body?.confirmed)).catch((cancelled) => {
      throw Object.assign(cancelled, { question: error.body.question });
    });
    return change(path, { ...body, ...answer });
  }
}

function choose({ title, content, answers }) {
  const other = ([text], index) => h("button.plain", { name: "answer", value: index }, text);
  return ask({
    title,
    content,
    action: answers.at(-1)[0],
    extra: answers.slice(0, -1).map(other),
    submit: (form) => answers.at(form.get("answer") ?? -1)[1],
  });
}

export const confirmChange = (title, content, action, path, body) =>
  ask({ title, content, action, submit: () => change(path, body) });
