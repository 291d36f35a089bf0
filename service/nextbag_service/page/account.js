// Who is at this tab. The token and the name end with the tab, unless an owner's browser is kept signed in.

const TOKEN = "nextbag.token";
const NAME = "nextbag.name";
const IS_OWNER = "nextbag.owner";
const GUEST = "nextbag.guest";
/** Services behind different path prefixes share one storage. */
const KEPT = `nextbag.kept${location.pathname}`;

export const account = {
  /** Empty once the tab is signed out. */
  get token() {
    return sessionStorage.getItem(GUEST) ?? sessionStorage.getItem(TOKEN) ?? this.kept?.token;
  },

  get name() {
    return sessionStorage.getItem(NAME);
  },

  /** The name last used in this browser, which is offered but never assumed. */
  get lastName() {
    return localStorage.getItem(NAME);
  },

  /** Whether the tab's own token is known to be an admin's. */
  get isOwner() {
    return sessionStorage.getItem(IS_OWNER) !== null;
  },

  /** Whether an owner is using someone's invitation for a while. */
  get isGuest() {
    return sessionStorage.getItem(GUEST) !== null;
  },

  /** The `{ token, id }` that signs new tabs in. It has an id if it was issued for this browser. */
  get kept() {
    return JSON.parse(localStorage.getItem(KEPT));
  },

  keep(kept) {
    localStorage.setItem(KEPT, JSON.stringify(kept));
  },

  signIn(token) {
    if (token !== this.token) this.signOut();
    sessionStorage.setItem(TOKEN, token);
  },

  becomeOwner() {
    sessionStorage.setItem(IS_OWNER, "");
  },

  visit(token) {
    sessionStorage.setItem(GUEST, token);
  },

  endVisit() {
    sessionStorage.removeItem(GUEST);
  },

  setName(name) {
    sessionStorage.setItem(NAME, name);
    localStorage.setItem(NAME, name);
  },

  signOut() {
    for (const entry of [NAME, IS_OWNER, GUEST]) sessionStorage.removeItem(entry);
    sessionStorage.setItem(TOKEN, "");
  },
};
