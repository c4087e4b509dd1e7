import { signal } from "@preact/signals";
import { type Query, QueryClient } from "@tanstack/preact-query";

const QUIET_MS = 200;
const PATIENCE_MS = 5000;
const REST = 3;
const LONGEST_REST_MS = 2000;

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
export const refresh = () => reload(++revision);

/** Loads again what was asked for before that revision, or has failed. */
async function reload(since: number): Promise<void> {
  const predicate = ({ state, meta }: Query) => {
    const askedAt = (state.data as { revision: number } | undefined)?.revision;
    return state.error !== null || askedAt === undefined || (askedAt < since && !meta?.constant);
  };
  await queries.cancelQueries({ predicate });
  void queries.invalidateQueries({ predicate });
}

/** Resolves once what is being loaded has come, or has failed. */
export async function loaded(queryKey?: unknown[]): Promise<void> {
  const underWay = { queryKey, fetchStatus: "fetching" } as const;
  while (queries.isFetching(underWay)) {
    await queries.refetchQueries(underWay, { cancelRefetch: false });
    await sleep(0);
  }
}

/** The revision of the latest event, until a round has begun for it. */
let heard = 0;
let catchingUp = false;

/** After an event. One round at a time, so that a burst cannot keep every answer from arriving. */
export async function catchUp(): Promise<void> {
  heard = ++revision;
  if (catchingUp) return;
  catchingUp = true;
  while (heard) {
    await sleep(QUIET_MS);
    const began = performance.now();
    await Promise.race([loaded(), sleep(PATIENCE_MS)]);
    // Slow answers mean a large list or a busy service, whose work this must not crowd out.
    await sleep(Math.min(REST * (performance.now() - began), LONGEST_REST_MS));
    const since = heard;
    heard = 0;
    await reload(since);
  }
  catchingUp = false;
}

/** A proposal to bring into focus, as soon as a list is that recent. */
export const summoned = signal<{ id: string; revision: number } | null>(null);

export function summon(id: string): void {
  summoned.value = { id, revision };
}
