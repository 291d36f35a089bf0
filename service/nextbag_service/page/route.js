// The address: `#session=ID&view=NAME`. It is all in the fragment, which no server or other site is sent.

export const currentRoute = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

export const href = (route) => `#${new URLSearchParams(route)}`;

/** Takes a link's token out of the address bar, and so out of bookmarks and the Back button. */
export function takeToken() {
  const { token, ...route } = currentRoute();
  if (token !== undefined) history.replaceState(null, "", href(route));
  return token;
}

export const IS_LOOPBACK = /^(localhost|127\.[\d.]+|\[::1\])$/.test(location.hostname);

export function goTo(route) {
  location.hash = href(route);
}
