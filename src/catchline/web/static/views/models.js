import { get, latest } from "../api.js";
import { change, toast } from "../dialogs.js";
import { fill, h, update } from "../dom.js";
import { number, reasonsText, stationOf, t } from "../language.js";
import { link } from "../link.js";
import {
  badge,
  button,
  card,
  chosenLane,
  facts,
  field,
  go,
  icon,
  laneField,
  modelName,
  notice,
  select,
  sum,
} from "../widgets.js";
import { aboutModel, candidateCard, shadowFigures } from "./candidate.js";
import { history } from "./history.js";
import { askOptions, askTraining } from "./model-dialogs.js";

export const models = (root, parameters) => new Models(root, parameters);

/** The line takes up a new model only once it has warmed it. */
function stateOf(model, status) {
  if (!status) return "idle";
  if (status.model_id !== (model?.id ?? null)) return "loading";
  return status.collect ? "collecting" : "acting";
}

class Models {
  constructor(root, parameters) {
    const lane = chosenLane(parameters);
    this.job = {
      lane,
      job: Number(
        parameters.get("job") ?? link.live.lanes.find(({ name }) => name === lane)?.job ?? 0,
      ),
    };
    this.station = stationOf(lane);
    this.history = history(lane);
    this.parts = {
      job: h("div"),
      current: h(".stack"),
      training: h(".stack"),
      task: h("div"),
      candidates: h(".stack"),
    };
    const { job, current, training, task, candidates } = this.parts;
    fill(
      root,
      h(".toolbar", laneField("models", lane), job),
      h(".stack", card(t("models.current"), current), card(t("models.train"), training)),
      h(
        ".stack",
        card(t("models.candidates"), h(".stack", task, candidates)),
        this.history.element,
      ),
    );
    const load = latest(
      () => get("models", this.job),
      (overview) => this.#show(overview),
    );
    this.tick = () => Promise.all([load(), this.history.load()]);
    this.tick();
  }

  async change(path, body) {
    await change(path, { ...this.job, ...body });
    await this.tick();
  }

  #show({ jobs, current, previous, can_roll_back, candidates, shadow, labelled, task }) {
    const { parts } = this;
    const status =
      link.state === "live" &&
      link.live.lanes.find(({ name, job }) => name === this.job.lane && job === this.job.job);
    const state = stateOf(current, status);
    const isBusy = task?.state === "running";
    const onchange = ({ target }) => go("models", { ...this.job, job: target.value });
    this.current = current;
    update(
      parts.job,
      jobs,
      () =>
        jobs.length > 1 &&
        field(
          t("job"),
          select(
            jobs.map(({ job, name }) => [job, `${job} ${name}`]),
            this.job.job,
            { onchange },
          ),
        ),
    );
    update(parts.current, [current, previous, can_roll_back, state], () =>
      this.#current(current, can_roll_back, previous, state),
    );
    update(parts.training, [labelled, isBusy], () => this.#training(labelled, isBusy));
    update(parts.task, task && [task.state, task.started_s], () => task && this.#task(task));
    if (isBusy) fill(parts.task.querySelector(".elapsed"), `${number(task.elapsed_s, 0)} s`);
    update(parts.candidates, [candidates, shadow?.model_id, isBusy, current?.id], () =>
      candidates.length
        ? candidates.map((candidate) =>
            candidateCard(this, candidate, candidate.model.id === shadow?.model_id, isBusy),
          )
        : h("p.empty", t("models.no_candidates")),
    );
    if (shadow)
      fill(parts.candidates.querySelector(".agreement"), shadowFigures(this.station, shadow));
  }

  #current(model, canRollBack, previous, state) {
    const rollBack = async () => {
      await this.change("roll-back", { current_id: model.id });
      toast(notice("ok", t("models.rolled_back", { name: modelName(previous) })));
    };
    if (!model)
      return [
        notice("collect", t("models.none"), t("models.none.help")),
        h(
          "ol.steps",
          [1, 2, 3, 4].map((step) => h("li", t(`models.step${step}`))),
        ),
      ];
    const kind = { idle: "stopped", loading: "late", collecting: "collect", acting: "ok" }[state];
    return [
      aboutModel(this.station, model),
      h(
        ".row.state",
        badge(kind, t(`models.${state}`)),
        state === "collecting" &&
          button(t("collect.stop"), () =>
            change("collect", { lane: this.job.lane, collect: false }),
          ),
      ),
      h(
        ".row",
        button(t("models.options"), () => askOptions(this, model)),
        canRollBack &&
          button([icon("undo"), t("models.roll_back", { name: modelName(previous) })], rollBack),
      ),
    ];
  }

  #training(labelled, isBusy) {
    const total = sum(labelled.map(({ count }) => count));
    const mine = labelled.find(({ lane }) => lane === this.job.lane);
    const answers = (mine?.answers ?? []).map(({ name, value, count }) => [
      this.station.value(name, value),
      number(count, 0),
    ]);
    return [
      facts([[t("models.labelled"), number(mine?.count ?? 0, 0)], ...answers]),
      h("p.muted", t("models.train.help")),
      h(
        ".row",
        button(t("models.train.start"), () => askTraining(this, labelled), "primary", {
          disabled: isBusy || !total,
        }),
        button(t("models.label_more"), () => go("review", { lane: this.job.lane })),
      ),
    ];
  }

  #task({ kind, lane, state, reasons }) {
    const headline = `${lane}: ${t(`task.${kind}.${state}`)}`;
    if (state !== "running")
      return (
        lane === this.job.lane &&
        notice(
          { done: "ok", failed: "fault" }[state] ?? "info",
          headline,
          reasonsText(reasons, this.station),
          state === "failed" && t("task.failed.advice"),
        )
      );
    const cancel = button(t("cancel"), () => change("cancel").then(this.tick));
    return h(
      ".stack",
      notice("late", headline, h("span.elapsed")),
      h("progress"),
      h("div", cancel),
    );
  }
}
