import type { Page } from "../api/http";
import type { Caller, QueueCounts, Workspace } from "../api/types";
import { workspace } from "../state/session";
import { useGet } from "./useGet";

export const useWhoami = () => useGet<Caller>("whoami", { workspace: null }, { constant: true });

export const useCaller = () => useWhoami().data;

export const useMayDecide = () => useCaller()?.role === "reviewer";

/** `due` is what waits and was not deferred. */
export function useWaiting() {
  const counts = useGet<QueueCounts>("mrq/counts").data;
  return counts && { ...counts, due: counts.pending - counts.deferred };
}

/** Null until its first write has made it. */
export function useWorkspace(): Workspace | null | undefined {
  const found = useGet<Page<Workspace>>("workspaces", { name: workspace }).data?.items;
  return found && (found[0] ?? null);
}
