import { signal } from "@preact/signals";
import { QueryClient } from "@tanstack/preact-query";

const QUIET_MS = 200;
const PATIENCE_MS = 5000;

export const sleep = (ms: number) => new Promise((resume) => setTimeout(resume, ms));

/** Nothing goes stale with time: the service says when to load again. */
export const queries = new QueryClient({
  defaultOptions: {
    queries: { staleTime: Infinity, gcTime: 0, retry: false, networkMode: "always" },
  },
});

/** Goes up when the workspace may have changed. What is asked for afterwards shows that change. */
export let revision = 0;

/** Starts to load again all that is on screen, and drops the answers that are on their way. */
export async function refresh(): Promise<void> {
  revision++;
  await queries.cancelQueries();
  void queries.invalidateQueries();
}

/** Resolves once what is being loaded has come, or has failed. */
export async function loaded(queryKey?: unknown[]): Promise<void> {
  const underWay = { queryKey, fetchStatus: "fetching" } as const;
  while (queries.isFetching(underWay)) {
    await queries.refetchQueries(underWay, { cancelRefetch: false });
    await sleep(0);
  }
}

let behind = false;
let catchingUp = false;

/** After an event. One round at a time, so that a burst cannot keep every answer from arriving. */
export async function catchUp(): Promise<void> {
  behind = true;
  if (catchingUp) return;
  catchingUp = true;
  while (behind) {
    await sleep(QUIET_MS);
    await Promise.race([loaded(), sleep(PATIENCE_MS)]);
    behind = false;
    await refresh();
  }
  catchingUp = false;
}

/** A proposal to bring into focus, as soon as a list is that recent. */
export const summoned = signal<{ id: string; revision: number } | null>(null);

export function summon(id: string): void {
  summoned.value = { id, revision };
}
