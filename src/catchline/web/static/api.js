import { engineerToken } from "./engineer.js";

const READ_TIMEOUT_MS = 20000;

/** The server's answer to a request that it would not carry out. */
export class Refusal extends Error {
  constructor(status, body) {
    super(body.error);
    Object.assign(this, { status, body });
  }
}

/** No answer came from Catchline, so the request may have been carried out. */
export class NoAnswer extends Error {}

async function request(path, options) {
  const token = localStorage.getItem("token");
  const response = await fetch(`api/${path}`, {
    ...options,
    headers: {
      "Content-Type": "application/json",
      ...(token && { Authorization: `Bearer ${token}` }),
      ...(engineerToken() && { "X-Engineer-Token": engineerToken() }),
    },
  }).catch(({ message }) => Promise.reject(new NoAnswer(message)));
  if (response.ok) return response.json();
  const body = await response.json().catch(() => null);
  if (body) throw new Refusal(response.status, body);
  throw new NoAnswer(`${response.status} ${response.statusText}`); // A proxy's.
}

/** Empty parameters are left out. */
export function get(path, parameters = {}, timeoutMs = READ_TIMEOUT_MS) {
  const given = Object.entries(parameters).filter(([, value]) => value != null && value !== "");
  return request(`${path}?${new URLSearchParams(given)}`, {
    signal: AbortSignal.timeout(timeoutMs),
  });
}

export function post(path, body = {}) {
  return request(path, { method: "POST", body: JSON.stringify(body) });
}

/** Tells one open page or one task from another. It guards nothing. */
export const randomId = () => crypto.getRandomValues(new Uint32Array(2)).join("-");

/** Wraps a loader so that, of overlapping calls, only the last one's result is shown. */
export function latest(load, show) {
  let turn = 0;
  return async (...given) => {
    const mine = ++turn;
    const result = await load(...given);
    if (mine === turn) show(result);
  };
}
