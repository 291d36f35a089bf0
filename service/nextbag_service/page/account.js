// Who is at this tab. The token and the name end with the tab, so the next person inherits neither.

const TOKEN = "nextbag.token";
const NAME = "nextbag.name";

export const account = {
  get token() {
    return sessionStorage.getItem(TOKEN);
  },

  get name() {
    return sessionStorage.getItem(NAME);
  },

  /** The name last used in this browser, which is offered but never assumed. */
  get lastName() {
    return localStorage.getItem(NAME);
  },

  signIn(token) {
    if (token !== this.token) this.signOut();
    sessionStorage.setItem(TOKEN, token);
  },

  setName(name) {
    sessionStorage.setItem(NAME, name);
    localStorage.setItem(NAME, name);
  },

  signOut() {
    sessionStorage.removeItem(TOKEN);
    sessionStorage.removeItem(NAME);
  },
};
