// The form for a station's labels, by touch or keyboard, with a line to drag where one is declared.

import { h, svg } from "./dom.js";
import { number, t } from "./language.js";
import { button, field } from "./widgets.js";

const NUDGE = 0.5;

export class LabelForm {
  /** `onSave` is called with the labels. A form with a single choice saves on the first press. */
  constructor(station, { initial = {}, suggestions = {}, onSave }) {
    Object.assign(this, {
      station,
      onSave,
      values: { ...initial },
      choices: [],
      inputs: new Map(),
    });
    this.dragged = station.labels.find((label) => label.drag_panel);
    const isMain = (label) => label.kind !== "number" || label === this.dragged;
    const [first, ...others] = station.labels.filter(isMain);
    this.isOnePress = Boolean(onSave) && !others.length && first?.choices.length > 0;
    const measured = station.labels.filter((label) => !isMain(label));
    const questions = station.labels.filter(isMain);
    this.isOnePress = Boolean(onSave) && questions.length === 1 && questions[0].choices.length > 0;
    const main = questions.map((label) => this.#control(label, suggestions[label.name]));
    const extras = h(
      ".fields",
      measured.map((label) => this.#control(label)),
    );
    this.saveButton = button([t("save"), h("kbd", "↵")], () => this.save(), "primary");
    this.element = h(
      `.labels.stack${this.isOnePress ? ".one-press" : ""}`,
      { "data-key": "labels" },
      main,
      measured.length > 0 &&
        h("details", { open: !main.length }, h("summary", t("review.measured")), extras),
    );
    this.#show();
  }

  get labels() {
    return Object.fromEntries(
      Object.entries(this.values).filter(([, value]) => value != null && value !== ""),
    );
  }

  save() {
    const isValid = [...this.inputs.values()].every((input) => input.reportValidity());
    if (isValid && !this.saveButton.disabled) return this.onSave(this.labels);
  }

  set(name, value) {
    this.values[name] = value;
    this.#show();
    if (this.isOnePress && !this.inputs.has(name)) return this.save();
  }

  /** Returns whether the key was one of the form's. */
  key(event) {
    const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const isTyping = event.target.matches("input, select");
    if (
      event.key === "Enter" &&
      (isTyping || !this.isOnePress) &&
      !event.target.matches("a, summary, button:not(.choice)")
    )
      this.save();
    else if (isTyping) return false;
    else if (direction && this.dragged) this.#nudge(direction * NUDGE * (event.shiftKey ? 10 : 1));
    else if (/^[1-9]$/.test(event.key)) this.choices[event.key - 1]?.element.click();
    else return false;
    return true;
  }

  /** Lays the line over a plot whose x axis is the label. A touch anywhere on it moves the line. */
  attach({ drawing, scales }, [left, right]) {
    const { area } = scales;
    const [knobY, name] = [area.y + area.height - 18, this.dragged.name];
    const handle = svg(
      "g.handle",
      {
        role: "slider",
        tabindex: 0,
        "aria-label": this.station.title(name),
        "aria-valuemin": 0,
        "aria-valuemax": right,
      },
      svg("path.edge", { d: `M0 ${area.y}v${area.height}` }),
      svg("path.line", { d: `M0 ${area.y}v${area.height}` }),
      svg("circle", { cy: knobY, r: 16 }),
      svg("path.arrows", { d: `M-4 ${knobY - 5}l-5 5 5 5m8-10l5 5-5 5` }),
    );
    const move = (event) => {
      const { x } = new DOMPoint(event.clientX, event.clientY).matrixTransform(
        drawing.getScreenCTM().inverse(),
      );
      this.#place(scales.valueAt(x));
    };
    drawing.classList.add("draggable");
    drawing.append(handle);
    drawing.addEventListener("pointerdown", (event) => {
      drawing.setPointerCapture(event.pointerId);
      handle.focus({ preventScroll: true });
      move(event);
    });
    drawing.addEventListener(
      "pointermove",
      (event) => drawing.hasPointerCapture(event.pointerId) && move(event),
    );
    this.slider = { handle, scales, high: right, start: (left + right) / 2 };
    this.#show();
  }

  #place(value) {
    const bounded = Math.min(Math.max(value, 0.1), this.slider?.high ?? Infinity);
    this.set(this.dragged.name, Math.round(10 * bounded) / 10);
  }

  #nudge(step) {
    this.#place((this.values[this.dragged.name] ?? this.slider?.start ?? 0) + step);
  }

  #control(label, suggested = []) {
    const { name, kind } = label;
    const title = this.station.titleWithUnit(name);
    const choice = (value) => {
      const shortcut = this.choices.length < 9 && this.onSave && h("kbd", this.choices.length + 1);
      const toggle = () =>
        this.set(name, this.values[name] === value && !this.isOnePress ? null : value);
      const element = button(
        [h("span", this.station.value(name, value)), shortcut],
        toggle,
        "choice",
      );
      this.choices.push({ name, value, element });
      return element;
    };
    const group = (...content) => h("fieldset", h("legend", title), h(".choices", content));
    if (label.choices.length) return group(label.choices.map(choice));
    const oninput = ({ target }) =>
      this.set(name, kind === "text" ? target.value.trim() : target.value && +target.value);
    const type =
      kind === "text"
        ? { maxlength: 100, placeholder: t("review.other") }
        : { type: "number", step: "any", min: 0, max: label.most };
    const input = h("input", { ...type, oninput, "aria-label": title, "data-key": name });
    this.inputs.set(name, input);
    if (kind === "text") return group(suggested.map(choice), input);
    if (label !== this.dragged) return field(title, input);
    const step = (sign, text) =>
      button(text, () => this.#nudge(sign * NUDGE), "choice", {
        "aria-label": `${text}${number(NUDGE)}`,
      });
    return h("fieldset", h("legend", title), h(".stepper", step(-1, "−"), input, step(1, "+")));
  }

  #show() {
    for (const { name, value, element } of this.choices)
      element.setAttribute("aria-pressed", this.values[name] === value);
    for (const [name, input] of this.inputs) {
      const value = this.values[name] ?? "";
      const isChosen = this.choices.some(
        (choice) => choice.name === name && choice.value === value,
      );
      const isTyped =
        input === document.activeElement &&
        (input.type === "number" ? +input.value === +value : input.value.trim() === value);
      if (!isTyped) input.value = isChosen ? "" : value;
    }
    this.saveButton.disabled = !Object.keys(this.labels).length;
    if (!this.slider) return;
    const { handle, scales, start } = this.slider;
    const value = this.labels[this.dragged.name];
    handle.setAttribute("transform", `translate(${scales.x(value ?? start)})`);
    handle.setAttribute("aria-valuenow", value ?? start);
    handle.classList.toggle("unset", value == null);
  }
}
