import { get, latest, post, randomId } from "../api.js";
import { ask, Cancelled, change, toast } from "../dialogs.js";
import { fill, h, update } from "../dom.js";
import { LabelForm } from "../labelling.js";
import { dateTime, number, reasonsText, stationOf, t } from "../language.js";
import { link } from "../link.js";
import { shownValues } from "../piece.js";
import {
  badge,
  button,
  card,
  chosenLane,
  field,
  go,
  icon,
  laneField,
  notice,
  tag,
} from "../widgets.js";
import { collectButton } from "./lane-detail.js";
import { lotPicker } from "./lot-list.js";
import { ReviewStage } from "./review-stage.js";
import { scoreTable } from "./scores.js";

const MAX_SKIPPED = 300;
// Nobody has judged a piece this soon: an answer by then is the second half of a double press.
const SEEN_AFTER_MS = 350;
// The server holds a piece for its reviewer three times as long.
const RESERVE_EVERY_TICKS = 5;
const LONG_TOAST_MS = 15000;
const REVIEWER = sessionStorage.getItem("reviewer") ?? randomId();
sessionStorage.setItem("reviewer", REVIEWER);

export const review = (root, parameters) => new Review(root, parameters);

function lotLabelled(count, leftOut) {
  const causes = Object.entries(leftOut).filter(([, each]) => each > 0);
  return notice(
    count && causes.every(([cause]) => cause === "same") ? "ok" : "unsure",
    t("review.labelled_now", { count: number(count, 0) }),
    ...causes.map(([cause, each]) => t(`review.left_out.${cause}`, { count: number(each, 0) })),
  );
}

class Review {
  waiting = [];
  skipped = [];
  // What undo takes back, last first: the labels' ids, and the piece to show again.
  done = [];
  suggestions = {};
  piece = null;
  ticks = 0;

  constructor(root, parameters) {
    this.lane = chosenLane(parameters);
    this.lot = parameters.get("lot") ?? "";
    this.station = stationOf(this.lane);
    this.stage = new ReviewStage(this.station);
    this.parts = {
      save: h(".save"),
      collect: h("div"),
      piece: h("section.card.piece", h("progress")),
      answer: h(".stack"),
      accuracy: h(".stack"),
    };
    const { save, collect, piece, answer, accuracy } = this.parts;
    this.skipButton = button([t("review.skip"), h("kbd", "S")], () => this.#skip(), "plain", {
      disabled: true,
    });
    this.undoButton = button(
      [icon("undo"), t("undo"), h("kbd", "U")],
      () => this.#undo(),
      "plain",
      { disabled: true },
    );
    const labelLot = this.lot && button(t("review.label_lot"), () => this.#labelLot());
    // A clicked button must not keep the focus, or Enter would press it again in place of saving.
    const onmousedown = (event) => event.preventDefault();
    const lot = lotPicker({
      lane: this.lane,
      lotId: this.lot === "" ? null : Number(this.lot),
      onChoose: (chosen) => go("review", { lane: this.lane, lot: chosen?.id ?? "" }),
    });
    fill(
      root,
      h(".toolbar", laneField("review", this.lane), field(t("lot"), lot), labelLot),
      piece,
      h(
        "section.card.answer",
        answer,
        h(".steps-row", { onmousedown }, save, this.skipButton, this.undoButton),
      ),
      h(".accuracy", card(t("review.accuracy"), accuracy, collect)),
    );
    this.loadAccuracy = latest(
      () => get("accuracy", { lane: this.lane, job: this.#status()?.job }),
      (found) => this.#showAccuracy(found),
    );
    this.#showCollect();
    this.loadAccuracy();
    this.#inTurn(async () => {
      await this.#refill();
      if (parameters.has("piece"))
        this.#putFirst({
          ...(await get("piece", { id: parameters.get("piece") })),
          isAskedFor: true,
        });
      await this.#next();
    });
  }

  tick() {
    this.#showCollect();
    if (!this.piece) return this.#lookForPieces();
    if (++this.ticks % RESERVE_EVERY_TICKS === 0) return this.#reserve(this.piece);
  }

  key(event) {
    const key = event.key.toLowerCase();
    const isTyping = event.target.matches("input, select");
    const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
    // A key held down must not label one piece after another.
    if (event.repeat && !key.startsWith("arrow")) return;
    if (!isTyping && key === (hasModifier ? "z" : "u")) this.undoButton.click();
    else if (hasModifier) return;
    else if (!isTyping && key === "s") this.skipButton.click();
    else if (!isTyping && key === "z") this.stage.zoomButton?.click();
    else if (this.isBusy || !this.form?.key(event)) return;
    event.preventDefault();
  }

  #status = () => link.live.lanes.find(({ name }) => name === this.lane);

  /** Presses during a step are dropped, so that none lands on a piece that nobody has seen. */
  async #inTurn(step) {
    if (this.isBusy) return;
    this.isBusy = true;
    this.parts.piece.setAttribute("aria-busy", true);
    const before = this.piece;
    try {
      await step();
      if (this.piece && this.piece !== before)
        await new Promise((seen) => setTimeout(seen, SEEN_AFTER_MS));
    } finally {
      this.isBusy = false;
      this.parts.piece.setAttribute("aria-busy", false);
      this.parts.answer.inert = !this.piece;
      this.undoButton.disabled = !this.done.length;
      this.skipButton.disabled = !this.piece;
    }
  }

  #queue() {
    const skip = JSON.stringify(this.skipped.slice(-MAX_SKIPPED));
    return get("queue", { lane: this.lane, lot: this.lot, skip, reviewer: REVIEWER });
  }

  /** Outside any turn, so that looking in vain drops no press. */
  async #lookForPieces() {
    if (!this.isBusy && (await this.#queue()).pieces.length && !this.piece)
      await this.#inTurn(() => this.#next());
  }

  async #refill() {
    const { pieces, suggestions } = await this.#queue();
    this.waiting = pieces;
    for (const [name, texts] of Object.entries(suggestions)) this.#suggest(name, texts);
  }

  /** New ones go last, so that no key changes its meaning. */
  #suggest(name, texts) {
    this.suggestions[name] = [...new Set([...(this.suggestions[name] ?? []), ...texts])];
  }

  #putFirst(...pieces) {
    const all = [...pieces, ...this.waiting].filter(Boolean);
    this.waiting = all.filter(
      (piece, index) => all.findIndex(({ id }) => id === piece.id) === index,
    );
  }

  #reserve = async ({ id }) => (await post("reserve", { id, reviewer: REVIEWER })).reserved;

  /** Passes over what others are looking at or have labelled, unless it was asked for by name. */
  async #firstFree() {
    for (const mayRefill of [false, true]) {
      if (mayRefill) await this.#refill();
      for (; this.waiting.length; this.waiting.shift())
        if ((await this.#reserve(this.waiting[0])) || this.waiting[0].isAskedFor)
          return this.waiting[0];
    }
  }

  async #next() {
    this.piece = this.form = null;
    this.parts.answer.inert = true;
    const piece = await this.#firstFree();
    if (!piece) {
      fill(this.parts.answer);
      fill(this.parts.save);
      return fill(this.parts.piece, notice("info", t("review.none"), t("review.none.help")));
    }
    const { panels } = await get("picture", { id: piece.id, large: true });
    if (!this.parts.piece.isConnected) return;
    this.waiting.shift();
    this.#show(piece, panels);
    // Drawn ahead, so that the next piece appears at once.
    if (this.waiting.length)
      get("picture", { id: this.waiting[0].id, large: true }).catch(() => {});
  }

  #show(piece, panels) {
    // A reviewer who saw the model's answer would lean towards it, and flatter its accuracy.
    const isBlind = piece.sampled && piece.status === "ok" && !piece.labels;
    const dragged = this.station.labels.find((label) => label.drag_panel);
    const guess = dragged && !isBlind && piece.results[dragged.name];
    const initial = piece.labels ?? (guess ? { [dragged.name]: Math.round(10 * guess) / 10 } : {});
    this.piece = piece;
    this.form = new LabelForm(this.station, {
      initial,
      suggestions: this.suggestions,
      onSave: (labels) => this.#save(piece, labels),
    });
    const why = isBlind
      ? badge("info", t("review.sample"))
      : piece.status === "unsure" &&
        piece.model_id != null &&
        badge("unsure", t("review.doubtful"));
    const about = [
      dateTime(piece.time_s),
      piece.lot,
      piece.number != null && `${t("piece.number")} ${piece.number}`,
    ];
    fill(this.parts.answer, this.form.element);
    fill(this.parts.save, !this.form.isOnePress && this.form.saveButton);
    fill(
      this.parts.piece,
      h(
        ".title",
        h("div", h("h2", t("piece.title", piece)), h("small", about.filter(Boolean).join(" · "))),
        h(".row", !!piece.simulated && tag(t("simulated")), why),
      ),
      this.stage.element,
      isBlind
        ? h("p.muted", t("review.blind"))
        : [
            shownValues(piece),
            piece.reason && h("p.reason", reasonsText(piece.reasons, this.station)),
          ],
    );
    this.stage.show(panels, this.form, isBlind);
  }

  #save(piece, labels) {
    return this.#inTurn(async () => {
      const saved = await change("label", { id: piece.id, labels, shown: piece.labels }).catch(
        (error) => {
          // Another's label was left to stand, so there is nothing more to do with this piece.
          if (!(error instanceof Cancelled && error.question === "labelled_meanwhile")) throw error;
        },
      );
      if (saved) this.done.push({ label_ids: saved.label_ids, piece });
      for (const name in this.suggestions)
        if (saved?.labels[name]) this.#suggest(name, [saved.labels[name]]);
      this.loadAccuracy();
      await this.#next();
    });
  }

  #skip() {
    return this.#inTurn(() => {
      this.skipped.push(this.piece.id);
      return this.#next();
    });
  }

  #undo() {
    return this.#inTurn(async () => {
      const step = this.done.pop();
      const { replaced_count } = await change("undo", { label_ids: step.label_ids }).catch(
        (error) => {
          // A refusal is final, but a step that got no answer can be tried again.
          if (error.status !== 400) this.done.push(step);
          throw error;
        },
      );
      if (replaced_count)
        toast(
          notice("unsure", t("review.undone_replaced", { count: replaced_count })),
          LONG_TOAST_MS,
        );
      this.#putFirst(
        step.piece && !replaced_count && { ...step.piece, isAskedFor: true },
        this.piece,
      );
      this.loadAccuracy();
      await this.#next();
    });
  }

  #labelLot() {
    const form = new LabelForm(this.station, { suggestions: this.suggestions });
    return this.#inTurn(async () => {
      const { label_ids, left_out } = await ask({
        title: t("review.label_lot"),
        content: [h("p", t("review.label_lot.help")), form.element],
        action: t("save"),
        submit: () => change("label-lot", { lane: this.lane, lot: this.lot, labels: form.labels }),
      });
      toast(lotLabelled(label_ids.length, left_out), LONG_TOAST_MS);
      if (label_ids.length) this.done.push({ label_ids });
      this.waiting = [];
      this.loadAccuracy();
      await this.#next();
    });
  }

  #showCollect() {
    const { name, collect, model } = this.#status() ?? {};
    update(this.parts.collect, { name, collect, model }, (lane) =>
      h(".row", collect && badge("collect", t("live.collecting")), collectButton(lane)),
    );
  }

  #showAccuracy({ labelled_count, scores }) {
    fill(
      this.parts.accuracy,
      scores
        ? scoreTable(this.station, [[t("review.estimate"), scores]])
        : h("p", t("review.accuracy.none")),
      h("p.muted", t("review.accuracy.help")),
      h("p.labelled", t("review.labelled", { count: number(labelled_count, 0) })),
    );
  }
}
