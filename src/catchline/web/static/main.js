// The frame around the views: navigation, language, login and the state of the connection.

import { get, post } from "./api.js";
import { askName, Cancelled, explain, toast } from "./dialogs.js";
import { fill, h, update } from "./dom.js";
import { clock, dateTime, isChinese, line, locale, Station, t } from "./language.js";
import { link, watchLine } from "./link.js";
import { drift } from "./views/drift.js";
import { live } from "./views/live.js";
import { lots } from "./views/lots.js";
import { models } from "./views/models.js";
import { review } from "./views/review.js";
import { badge, button, card, field, icon, notice } from "./widgets.js";

// A view fills its element, and may return `tick`, called every second, and `key`.
const VIEWS = { live, lots, review, models, drift };
const main = document.querySelector("main");
const parts = { nav: h("nav"), link: h(".link"), user: h(".user") };
let view = null;
let isTicking = false;

function route() {
  const [name, query] = location.hash.slice(1).split("?");
  return {
    name: Object.hasOwn(VIEWS, name) ? name : "live",
    parameters: new URLSearchParams(query),
  };
}

function drawFrame() {
  const { state } = link;
  const lanes = state === "live" ? link.live.lanes : [];
  const alarms = {
    live: lanes.filter((lane) => lane.faults.length).length,
    drift: lanes.filter((lane) => lane.drifted.length).length,
  };
  document.documentElement.lang = locale();
  document.body.dataset.link = state;
  update(parts.nav, [locale(), route().name, alarms], () =>
    Object.keys(VIEWS).map((name) => tab(name, alarms[name])),
  );
  update(
    parts.user,
    [locale(), localStorage.getItem("who"), localStorage.getItem("token")],
    userButtons,
  );
  const kind = { live: "ok", stopped: "stopped", lost: "lost" }[state];
  fill(
    parts.link,
    kind && badge(kind, state === "live" ? clock(link.live.time_s) : t(`link.${state}`)),
  );
  const sinceS = state === "lost" ? link.heardMs / 1000 : state === "stopped" && link.live.time_s;
  update(document.getElementById("banner"), [locale(), state, sinceS], () => {
    const advice = sinceS
      ? t(`link.${state}.advice`, { time: dateTime(sinceS) })
      : t("link.waiting");
    return kind && kind !== "ok" && notice(kind, t(`link.${state}`), advice);
  });
}

function tab(name, alarmCount) {
  const current = name === route().name ? "page" : "false";
  const alarm = alarmCount > 0 && badge("fault", alarmCount);
  return h(
    "a",
    { href: `#${name}`, "aria-current": current },
    icon(name),
    h("span", t(`view.${name}`)),
    alarm,
  );
}

function userButtons() {
  const switchLanguage = () => {
    localStorage.setItem("language", isChinese() ? "en" : "zh");
    mount();
  };
  const logOut = async () => {
    await post("logout");
    localStorage.removeItem("token");
    location.reload();
  };
  return [
    button(
      [icon("person"), h("span", localStorage.getItem("who") ?? t("who.name"))],
      askName,
      "who",
    ),
    localStorage.getItem("token") && button(t("log_out"), logOut),
    button(isChinese() ? "English" : "中文", switchLanguage),
  ];
}

function login(root) {
  const password = h("input", {
    type: "password",
    required: true,
    autocomplete: "current-password",
  });
  const problem = h("div", { role: "alert" });
  const onsubmit = async (event) => {
    event.preventDefault();
    try {
      localStorage.setItem("token", (await post("login", { password: password.value })).token);
      location.reload();
    } catch (error) {
      fill(problem, error.status === 403 ? notice("fault", t("wrong_password")) : explain(error));
    }
  };
  const form = h(
    "form.stack",
    { onsubmit },
    field(t("password"), password),
    problem,
    h("button.primary", t("log_in")),
  );
  fill(root, h(".login", card(t("log_in"), form)));
  password.focus();
  return { isLogin: true };
}

function mount() {
  drawFrame();
  const isLocked = link.state === "locked";
  if (!isLocked && !line.lanes.length) return;
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  const { name, parameters } = route();
  const root = h(`.view-${isLocked ? "login" : name}`);
  fill(main, root);
  view = (isLocked ? login : VIEWS[name])(root, parameters);
}

async function onNews() {
  drawFrame();
  if (link.state === "locked" && !view?.isLogin) return mount();
  if (isTicking || link.state === "locked" || link.state === "lost") return;
  isTicking = true;
  try {
    const isNew = (lane) => !line.lanes.some(({ name }) => name === lane.name);
    if (!line.lanes.length || view.isLogin || link.live.lanes.some(isNew)) {
      const { stations, lanes } = await get("setup");
      for (const [name, declaration] of Object.entries(stations))
        line.stations[name] = new Station(name, declaration);
      line.lanes = lanes;
      mount();
    } else if (!document.hidden) await view.tick?.();
  } finally {
    isTicking = false;
  }
}

addEventListener("hashchange", mount);
addEventListener("who", drawFrame);
addEventListener("keydown", (event) => document.querySelector("dialog") || view?.key?.(event));
addEventListener("unhandledrejection", (event) => {
  if (event.reason instanceof Cancelled) event.preventDefault();
  else toast(explain(event.reason), 12000);
});
fill(
  document.querySelector("header"),
  h(".brand", h("img", { src: "static/icon.svg", alt: "" }), h("span", "Catchline")),
  Object.values(parts),
);
drawFrame();
watchLine(onNews);
