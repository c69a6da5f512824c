// Marks a field that the browser or the server refuses, and says why beside it.

import { h } from "./dom.js";
import { hasWord, number, reasonsText, t } from "./language.js";

function mark(element, text) {
  const message = h("small.mistake", { role: "alert" }, text);
  element.setAttribute("aria-invalid", true);
  if (element.matches("input, select")) (element.closest(".stepper") ?? element).after(message);
  else element.append(message);
  element.closest("details")?.setAttribute("open", "");
  document.querySelector(".mistake")?.scrollIntoView({ block: "center" });
}

export function clearMarks(root) {
  for (const each of root.querySelectorAll(".mistake")) each.remove();
  for (const each of root.querySelectorAll("[aria-invalid]")) each.removeAttribute("aria-invalid");
}

/** `kind` is pydantic's name for it. */
function wordsFor({ kind, limit, reasons = [] }) {
  if (reasons.length) return reasonsText(reasons);
  const key = hasWord(`mistake.${kind}`) ? `mistake.${kind}` : "mistake.other";
  return t(key, { limit: number(limit) });
}

/** The innermost element on a path of names and list positions. */
function locate(form, path) {
  let found = null;
  for (const key of path) {
    const within = found ?? form;
    const next = Number.isInteger(key)
      ? within.querySelectorAll(":scope > .item")[key]
      : within.querySelector(`[data-key="${CSS.escape(key)}"], [name="${CSS.escape(key)}"]`);
    found = next ?? found;
  }
  return found?.matches("[type=checkbox]") ? found.closest("fieldset") : found;
}

/** Returns the words for those that have no field in this form. */
export function markMistakes(form, mistakes) {
  return mistakes.flatMap((mistake) => {
    const element = form && locate(form, mistake.path);
    if (!element) return [wordsFor(mistake)];
    // A mistake between two fields is the group's, and names them.
    const named = mistake.reasons?.flatMap(({ text }) => text.match(/\w+/g)) ?? [];
    for (const input of element.querySelectorAll("[data-key]"))
      if (named.includes(input.dataset.key)) input.setAttribute("aria-invalid", true);
    if (!element.hasAttribute("aria-invalid")) mark(element, wordsFor(mistake));
    return [];
  });
}

function mistakeIn({ validity, min, max }) {
  if (validity.badInput) return { kind: "float_type" };
  if (validity.rangeUnderflow) return { kind: "greater_than_equal", limit: +min };
  if (validity.rangeOverflow) return { kind: "less_than_equal", limit: +max };
  return { kind: validity.stepMismatch ? "int_type" : "missing" };
}

/** The browser's own messages are in its language, which need not be the page's. */
export function wordBrowserChecks() {
  const oninvalid = (event) => {
    event.preventDefault();
    if (!event.target.hasAttribute("aria-invalid"))
      mark(event.target, wordsFor(mistakeIn(event.target)));
  };
  addEventListener("invalid", oninvalid, true);
  addEventListener("input", ({ target }) => clearMarks(target.closest("form, .card") ?? target));
}
