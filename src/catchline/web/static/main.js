// The frame around the views: navigation, language, login and the state of the connection.

import { get, NoAnswer } from "./api.js";
import { askName, Cancelled, explain, toast } from "./dialogs.js";
import { fill, h, update } from "./dom.js";
import { clock, dateTime, isChinese, line, locale, Station, t } from "./language.js";
import { link, watchLine } from "./link.js";
import { wordBrowserChecks } from "./mistakes.js";
import { finishLogout, hasLogin, isLoggedOut, login, logOut } from "./session.js";
import { ignoreDoubleTaps } from "./taps.js";
import { drift } from "./views/drift.js";
import { live } from "./views/live.js";
import { lots } from "./views/lots.js";
import { models } from "./views/models.js";
import { review } from "./views/review.js";
import { setup } from "./views/setup/view.js";
import { badge, button, icon, notice } from "./widgets.js";

// A view fills its element, and may return `tick`, called every second, and `key`.
const VIEWS = { live, lots, review, models, drift, setup };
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
    setup: lanes.filter((lane) => lane.check_is_due).length,
  };
  document.documentElement.lang = locale();
  document.body.dataset.link = state;
  update(parts.nav, [locale(), route().name, alarms], () =>
    Object.keys(VIEWS).map((name) => tab(name, alarms[name])),
  );
  update(parts.user, [locale(), localStorage.getItem("who"), hasLogin()], userButtons);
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
  const alarm = alarmCount > 0 && badge(name === "setup" ? "late" : "fault", alarmCount);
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
  const leave = () => {
    logOut();
    mount();
  };
  return [
    button(
      [icon("person"), h("span", localStorage.getItem("who") ?? t("who.name"))],
      askName,
      "who",
    ),
    hasLogin() && button(t("log_out"), leave),
    button(isChinese() ? "English" : "中文", switchLanguage),
  ];
}

const isLocked = () => link.state === "locked" || isLoggedOut();

function mount() {
  drawFrame();
  if (!isLocked() && !line.lanes.length) return;
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  const { name, parameters } = route();
  const root = h(`.view-${isLocked() ? "login" : name}`);
  fill(main, root);
  scrollTo(0, 0);
  view = (isLocked() ? login : VIEWS[name])(root, parameters) ?? {};
}

async function onNews() {
  drawFrame();
  if (link.state !== "lost") finishLogout();
  if (isLocked() && !view?.isLogin) return mount();
  if (isTicking || isLocked() || link.state === "lost") return;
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
  const { reason } = event;
  if (reason instanceof Cancelled || reason instanceof NoAnswer) event.preventDefault();
  if (!(reason instanceof Cancelled)) toast(explain(reason), 12000);
});
fill(
  document.querySelector("header"),
  h(".brand", h("img", { src: "static/icon.svg", alt: "" }), h("span", "Catchline")),
  Object.values(parts),
);
ignoreDoubleTaps();
wordBrowserChecks();
drawFrame();
watchLine(onNews);
