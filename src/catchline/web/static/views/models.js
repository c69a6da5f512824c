import { get, latest } from "../api.js";
import { ask, change, confirmChange, nameInput, toast } from "../dialogs.js";
import { fill, h, update } from "../dom.js";
import { differences, optionsForm } from "../forms.js";
import { dateTime, isChinese, number, percent, stationOf, t } from "../language.js";
import { link } from "../link.js";
import { badge, button, card, checkbox, chosenLane, facts, field, figure, go, icon, laneField, modelName, notice, select, sum, tag } from "../widgets.js";
import { history } from "./history.js";
import { scoreTable } from "./scores.js";

export const models = (root, parameters) => new Models(root, parameters);

class Models {
  constructor(root, parameters) {
    const lane = chosenLane(parameters);
    this.job = { lane, job: Number(parameters.get("job") ?? link.live.lanes.find(({ name }) => name === lane)?.job ?? 0) };
    this.station = stationOf(lane);
    this.history = history(lane);
    this.parts = { job: h("div"), current: h(".stack"), training: h(".stack"), task: h("div"), candidates: h(".stack") };
    const { job, current, training, task, candidates } = this.parts;
    fill(
      root,
      h(".toolbar", laneField("models", lane), job),
      h(".stack", card(t("models.current"), current), card(t("models.train"), training)),
      h(".stack", card(t("models.candidates"), h(".stack", task, candidates)), this.history.element),
    );
    const load = latest(() => get("models", this.job), (overview) => this.#show(overview));
    this.tick = () => Promise.all([load(), this.history.load()]);
    this.tick();
  }

  async #change(path, body) {
    await change(path, { ...this.job, ...body });
    await this.tick();
  }

  #show({ jobs, current, previous, can_roll_back, candidates, shadow, labelled, task }) {
    const { parts } = this;
    const status = link.state === "live" && link.live.lanes.find(({ name, job }) => name === this.job.lane && job === this.job.job);
    const state = !status ? "idle" : status.model_id !== (current?.id ?? null) ? "loading" : status.collect ? "collecting" : "acting";
    const isBusy = task?.state === "running";
    const onchange = ({ target }) => go("models", { ...this.job, job: target.value });
    this.current = current;
    update(parts.job, jobs, () =>
      jobs.length > 1 && field(t("job"), select(jobs.map(({ job, name }) => [job, `${job} ${name}`]), this.job.job, { onchange })),
    );
    update(parts.current, [current, previous, can_roll_back, state], () => this.#current(current, can_roll_back, previous, state));
    update(parts.training, [labelled, isBusy], () => this.#training(labelled, isBusy));
    update(parts.task, task && [task.state, task.started_s], () => task && this.#task(task));
    if (isBusy) fill(parts.task.querySelector(".elapsed"), `${number(task.elapsed_s, 0)} s`);
    update(parts.candidates, [candidates, shadow?.model_id, isBusy, current?.id], () =>
      candidates.length
        ? candidates.map((candidate) => this.#candidate(candidate, candidate.model.id === shadow?.model_id, isBusy))
        : h("p.empty", t("models.no_candidates")),
    );
    if (shadow) fill(parts.candidates.querySelector(".agreement"), this.#agreement(shadow));
  }

  #about(model) {
    const trained = model.animal_count ? t("models.trained_on", { count: number(model.animal_count, 0) }) : t("models.untrained");
    const parts = [this.station.value("method", model.method), trained, dateTime(model.created_s).slice(0, -3)];
    return h("div", h("h3.name", modelName(model), " ", !!model.simulated && tag(t("simulated_model"))), h("small", parts.join(" · ")));
  }

  #current(model, canRollBack, previous, state) {
    const rollBack = async () => {
      await this.#change("roll-back", { current_id: model.id });
      toast(notice("ok", t("models.rolled_back", { name: modelName(previous) })));
    };
    if (!model) return [notice("collect", t("models.none"), t("models.none.help")), h("ol.steps", [1, 2, 3, 4].map((step) => h("li", t(`models.step${step}`))))];
    const kind = { idle: "stopped", loading: "late", collecting: "collect", acting: "ok" }[state];
    return [
      this.#about(model),
      h(".row.state", badge(kind, t(`models.${state}`)), state === "collecting" && button(t("collect.stop"), () => change("collect", { lane: this.job.lane, collect: false }))),
      h(
        ".row",
        button(t("models.options"), () => this.#adjust(model)),
        canRollBack && button([icon("undo"), t("models.roll_back", { name: modelName(previous) })], rollBack),
      ),
    ];
  }

  async #adjust(model) {
    const { schema, values } = await get("form", this.job);
    const form = optionsForm(this.station, schema, values);
    const hasOptions = Object.keys(schema.properties).length > 0;
    await ask({
      title: t("models.options"),
      kind: Object.keys(schema.$defs).length ? "wide" : "narrow",
      content: hasOptions ? [h("p.muted", t("models.options.help")), form.element] : h("p", t("models.options.none")),
      action: t("models.apply"),
      submit: () => Object.keys(form.changes()).length && this.#change("options", { current_id: model.id, options: form.changes() }),
    });
  }

  #training(labelled, isBusy) {
    const total = sum(labelled.map(({ count }) => count));
    const mine = labelled.find(({ lane }) => lane === this.job.lane);
    const answers = (mine?.answers ?? []).map(({ name, value, count }) => [this.station.value(name, value), number(count, 0)]);
    return [
      facts([[t("models.labelled"), number(mine?.count ?? 0, 0)], ...answers]),
      h("p.muted", t("models.train.help")),
      h(
        ".row",
        button(t("models.train.start"), () => this.#train(labelled), "primary", { disabled: isBusy || !total }),
        button(t("models.label_more"), () => go("review", { lane: this.job.lane })),
      ),
    ];
  }

  async #train(labelled) {
    const [summary, advanced] = [h("small"), h("div")];
    let options;
    const showMethod = ({ schema, values, summary: text }) => {
      options = optionsForm(this.station, schema, values);
      fill(summary, !isChinese() && text);
      fill(advanced, Object.keys(schema.properties).length > 0 && h("details", h("summary", t("models.advanced")), options.element));
    };
    const loadMethod = latest((method) => get("form", { ...this.job, method }), showMethod);
    const first = await get("form", { ...this.job, method: "default" });
    showMethod(first);
    const methods = first.methods.map((name) => [name, this.station.value("method", name)]);
    const lane = ({ lane, count }) => checkbox(`${lane} (${number(count, 0)})`, { name: "lanes", value: lane, checked: true });
    await ask({
      title: t("models.train"),
      content: [
        field(t("models.name"), nameInput("name", `${this.job.lane} ${dateTime(Date.now() / 1000).slice(5, 16)}`)),
        field(t("models.method"), select(methods, "default", { name: "method", onchange: ({ target }) => loadMethod(target.value) }), summary),
        h("fieldset", h("legend", t("models.lanes")), labelled.map(lane)),
        advanced,
      ],
      action: t("models.train.go"),
      submit: (form) =>
        this.#change("train", { name: form.get("name"), method: form.get("method"), lanes: form.getAll("lanes"), options: options.changes() }),
    });
  }

  #task({ kind, lane, state, error }) {
    const headline = `${lane}: ${t(`task.${kind}.${state}`)}`;
    if (state !== "running") return lane === this.job.lane && notice({ done: "ok", failed: "fault" }[state] ?? "info", headline, error, error && t("task.failed.advice"));
    const cancel = button(t("cancel"), () => change("cancel").then(this.tick));
    return h(".stack", notice("late", headline, h("span.elapsed")), h("progress"), h("div", cancel));
  }

  #candidate({ model, comparison }, isShadow, isBusy) {
    const choose = (path, model_id) => () => this.#change(path, { model_id });
    return h(
      "article.candidate",
      { "aria-label": modelName(model) },
      h(".title", this.#about(model), isShadow && badge("info", t("models.in_shadow"))),
      comparison && this.#comparison(comparison),
      isShadow && h(".agreement"),
      h(
        ".row",
        button(t(comparison ? "models.compare_again" : "models.compare"), choose("compare", model.id), "plain", { disabled: isBusy }),
        button(t(isShadow ? "models.stop_shadow" : "models.shadow"), choose("shadow", isShadow ? null : model.id)),
        button(t("models.promote"), () => this.#promote(model, comparison), "primary"),
      ),
    );
  }

  #comparison({ count, scores, simulated }) {
    if (!count) return notice("info", t("models.nothing_unseen"));
    const columns = ["current", "candidate"].filter((role) => scores[role]).map((role) => [t(`models.role.${role}`), scores[role]]);
    return [
      scoreTable(this.station, columns, true),
      h("p.muted", t("models.compared_on", { count: number(count, 0) }), " ", simulated && tag(t("simulated"))),
    ];
  }

  #agreement({ count, labels, recheck_share, current_recheck_share }) {
    if (!count) return h("p.muted", t("models.shadow.waiting"));
    const label = ({ name, agreement, difference }) =>
      agreement == null
        ? figure(t("models.shadow.difference", { name: this.station.title(name) }), this.station.value(name, difference))
        : figure(t("models.shadow.agreement", { name: this.station.title(name) }), percent(agreement));
    return h(
      ".row.spread",
      figure(t("models.shadow.count"), number(count, 0)),
      figure(t("models.shadow.recheck"), percent(recheck_share), t("models.shadow.current", { share: percent(current_recheck_share) })),
      labels.map(label),
    );
  }

  #promote(model, comparison) {
    const shared = (options, others) => Object.fromEntries(Object.entries(options).filter(([name]) => name in others));
    const now = this.current?.options ?? {};
    const changed = differences(this.station, shared(now, model.options), shared(model.options, now));
    const content = [
      h("p", t("models.promote.help", { name: modelName(model), lane: this.job.lane })),
      !comparison?.count && notice("unsure", t("models.promote.uncompared")),
      changed.length > 0 && notice("unsure", t("models.promote.options"), ...changed),
    ];
    return confirmChange(t("models.promote"), content, t("models.promote"), "promote", { ...this.job, model_id: model.id }).then(this.tick);
  }
}
