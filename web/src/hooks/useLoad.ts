import { keepPreviousData, useQuery } from "@tanstack/preact-query";
import { reasonOf, statusOf } from "../api/errors";
import { queries, revision } from "../state/queries";

export interface Loaded<T> {
  data?: T;
  error?: string;
  /** The service says that there is no such thing. */
  missing?: boolean;
  /** The revision at which `data` was asked for: it shows every change made before that. */
  revision?: number;
  /** Whether `data` still answers an earlier `key`. */
  outdated: boolean;
}

export interface LoadOptions {
  /** For what changes without an event. */
  everyMs?: number;
  /** Keeps the answer after its screen is left, so that Back finds the screen as it was. */
  keep?: boolean;
  /** No change in the workspace changes it. */
  constant?: boolean;
  enabled?: boolean;
}

/** The most that the service lists in one answer. */
export const LARGEST_PAGE = 1000;
const KEPT_MS = 10 * 60_000;

/**
 * Loads for `key`, and again whenever the workspace changes. The last answer stays on screen
 * meanwhile and while the service is away, but not once the service has refused to give it.
 */
export function useLoad<T>(
  key: unknown[],
  load: () => T | Promise<T>,
  how?: LoadOptions,
): Loaded<T> {
  const { data, error, isPlaceholderData } = useQuery(
    {
      queryKey: key,
      queryFn: async () => ({ revision, data: await load() }),
      placeholderData: keepPreviousData,
      refetchInterval: how?.everyMs,
      gcTime: how?.keep ? KEPT_MS : 0,
      enabled: how?.enabled,
      meta: { constant: how?.constant },
    },
    queries,
  );
  const refused = [401, 403, 404].includes(statusOf(error) ?? 0);
  return {
    ...(!refused && data),
    error: error ? reasonOf(error) : undefined,
    missing: statusOf(error) === 404,
    outdated: isPlaceholderData,
  };
}
