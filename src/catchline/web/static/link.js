// Asks for the line's state every second, and knows when the last answer is too old to trust.

import { get } from "./api.js";

const PERIOD_MS = 1000;
const LOST_AFTER_MS = 4000;

/** `state` is starting, live, stopped (the server answers but the line does not), lost or locked. */
export const link = { state: "starting", live: null, heardMs: Date.now() };

export function watchLine(onNews) {
  const become = (state) => {
    link.state = state;
    onNews();
  };
  async function poll() {
    const askedMs = Date.now();
    let state;
    try {
      link.live = await get("live", {}, LOST_AFTER_MS);
      link.heardMs = askedMs;
      state = link.live.running ? "live" : "stopped";
    } catch (error) {
      state = error.status === 401 ? "locked" : "lost";
    }
    // On the second, so that all open pages see the same pieces and share their pictures.
    setTimeout(poll, PERIOD_MS - (Date.now() % PERIOD_MS));
    become(state);
  }
  // Timers sleep with the screen, so what it shows on waking may be hours old.
  const checkAge = () => {
    const isCurrent = link.state === "live" || link.state === "stopped";
    if (isCurrent && Date.now() - link.heardMs > LOST_AFTER_MS + PERIOD_MS) become("lost");
  };
  setInterval(checkAge, 250);
  document.addEventListener("visibilitychange", checkAge);
  poll();
}
