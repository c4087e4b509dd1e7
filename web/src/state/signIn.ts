import { reasonOf } from "../api/errors";
import { call } from "../api/http";
import type { Caller } from "../api/types";
import { fail } from "./notices";
import { signedOutBecause, token } from "./session";

export async function takeTokenFromAddress(): Promise<void> {
  const address = new URL(location.href);
  const given = address.searchParams.get("token");
  if (given === null) return;
  address.searchParams.delete("token");
  history.replaceState(null, "", address);
  await signIn(given);
}

/** Takes a token, or a whole sign-in link. All tabs share the token, so it is tried first. */
export async function signIn(pasted: string): Promise<void> {
  const secret = (new URLSearchParams(pasted.split("?")[1]).get("token") ?? pasted).trim();
  try {
    if (!/^[\x20-\x7e]+$/.test(secret)) throw new Error("That is not a token.");
    const { role } = await call<Caller>("GET", "whoami", { secret, query: { workspace: null } });
    if (!["reviewer", "viewer"].includes(role)) {
      throw new Error(`That token has the role ${role}. Use a reviewer’s or a viewer’s.`);
    }
    token.value = secret;
  } catch (error) {
    if (token.value) fail("That sign-in link was refused, and you are signed in as before", error);
    else signedOutBecause.value = reasonOf(error);
  }
}
