// The engineer's password opens set-up, recipes and promotion in this tab, for a while.

export const engineerToken = () => sessionStorage.getItem("engineer");
export const isEngineer = () => engineerToken() != null;
export const unlockEngineer = (token) => sessionStorage.setItem("engineer", token);
export const lockEngineer = () => sessionStorage.removeItem("engineer");
