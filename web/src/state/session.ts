import { signal } from "@preact/signals";
import { queries } from "./queries";
import { stored } from "./stored";

export const token = stored<string>("token", "");
export const signedOutBecause = signal("");

export const namedWorkspace = new URLSearchParams(location.search).get("workspace");
/** Changing the workspace loads the page anew, so nothing of one is ever shown in another. */
export const workspace = namedWorkspace || "default";

export const workspaceLink = (name: string) => `?workspace=${encodeURIComponent(name)}`;

token.subscribe(() => queries.clear());

export function signOut(because = ""): void {
  token.value = "";
  signedOutBecause.value = because;
  sessionStorage.clear();
}
