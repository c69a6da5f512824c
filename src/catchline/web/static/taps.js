// A double tap is one press. Its second half would land on whatever the first one brought up.

const DOUBLE_TAP_MS = 500;
const DOUBLE_TAP_PX = 30;
// These are meant to be pressed again and again.
const REPEATING = ".stepper, label, input, select";

export function ignoreDoubleTaps() {
  let last = { timeMs: -Infinity };
  const onclick = (event) => {
    if (!event.detail) return; // From the keyboard, or from a script.
    const { clientX: x, clientY: y, timeStamp: timeMs } = event;
    const repeating = event.target.closest(REPEATING);
    const isSecond =
      timeMs - last.timeMs < DOUBLE_TAP_MS && Math.hypot(x - last.x, y - last.y) < DOUBLE_TAP_PX;
    if (!isSecond || (repeating && repeating === last.repeating)) {
      last = { x, y, timeMs, repeating };
      return;
    }
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("click", onclick, true);
}
