// Logging in and out. Logging out needs no network: the server is told once it answers again.

import { post } from "./api.js";
import { explain } from "./dialogs.js";
import { fill, h } from "./dom.js";
import { lockEngineer } from "./engineer.js";
import { t } from "./language.js";
import { card, field, notice } from "./widgets.js";

export const hasLogin = () => Boolean(localStorage.getItem("token"));
export const isLoggedOut = () => !hasLogin() && Boolean(localStorage.getItem("session"));

/** For a link, which stops working when this login ends. */
export const withSession = (url) =>
  `${url}?${new URLSearchParams({ session: localStorage.getItem("session") ?? "" })}`;

export function logOut() {
  localStorage.removeItem("token");
  lockEngineer();
  return finishLogout();
}

export async function finishLogout() {
  if (!isLoggedOut()) return;
  const session = localStorage.getItem("session");
  const isTold = await post("logout", { session }).catch(() => false);
  if (isTold && localStorage.getItem("session") === session) localStorage.removeItem("session");
}

export function login(root) {
  const password = h("input", {
    type: "password",
    required: true,
    autocomplete: "current-password",
  });
  const problem = h("div", { role: "alert" });
  const onsubmit = async (event) => {
    event.preventDefault();
    try {
      await finishLogout();
      const { token, session } = await post("login", { password: password.value });
      localStorage.setItem("token", token);
      localStorage.setItem("session", session);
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
