// Keeps an owner's browser signed in. The installation's own token cannot be revoked, so it is never kept.

import { account } from "./account.js";
import { Api } from "./api.js";
import { ignoreApiError } from "./retry.js";
import { IS_LOOPBACK } from "./route.js";

export const KEPT_NAME = "A browser that stays signed in";

const isInstallations = (me) => me.name === null;

/** Resolves to whose token it is, or to null if the service does not know it. */
export async function holderOf(token) {
  try {
    return await new Api(token).get("/me");
  } catch (error) {
    if (error.isSignedOut) return null;
    throw error;
  }
}

export const isKept = async () => Boolean(account.kept && (await holderOf(account.kept.token)));

export async function keepSignedIn({ service, me }) {
  const { id, token } = isInstallations(me)
    ? await service.call("POST", "/tokens", { body: { role: "admin", name: KEPT_NAME, tied: true } })
    : { token: account.token };
  account.keep({ id, token });
}

/** On the service's own computer, whoever has the owner's browser can read the token's file as well. */
export async function welcomeOwner(context) {
  if (account.isOwner) return;
  account.becomeOwner();
  if (IS_LOOPBACK && isInstallations(context.me) && !(await isKept())) await keepSignedIn(context);
}

export async function signOut() {
  const kept = account.isOwner && account.kept;
  account.signOut();
  if (kept) account.keep(null);
  if (kept?.id) await new Api(kept.token).call("DELETE", `/tokens/${kept.id}`).catch(ignoreApiError);
  location.reload();
}
