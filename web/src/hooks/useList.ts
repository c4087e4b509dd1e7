import { useState } from "preact/hooks";
import { get, type Page, type Query } from "../api/http";
import { LARGEST_PAGE, type Loaded, type LoadOptions, useLoad } from "./useLoad";

const STEP = 50;

export interface List<T> extends Loaded<T[]> {
  /** Present while the server has more. */
  showMore?: () => void;
}

interface Options extends LoadOptions {
  step?: number;
  /** Added to each request, and no part of what the list is. */
  extra?: () => Query;
}

const keptPages = new Map<string, number>();

/** A live list. It reloads from the top, so that pages never overlap as items come and go. */
export function useList<T>(path: string, query?: Query, how: Options = {}): List<T> {
  const key = JSON.stringify([path, query]);
  const [grown, setGrown] = useState<Record<string, number>>({});
  const pages = grown[key] ?? keptPages.get(key) ?? 1;
  const wanted = pages * (how.step ?? STEP);
  const load = () => first<T>(wanted, path, { ...query, ...how.extra?.() });
  const loaded = useLoad([path, query, wanted], load, how);
  const showMore = () => {
    if (loaded.outdated) return;
    if (how.keep) keptPages.set(key, pages + 1);
    setGrown({ [key]: pages + 1 });
  };
  const more = loaded.data?.next_cursor ? showMore : undefined;
  return { ...loaded, data: loaded.data?.items, showMore: more };
}

async function first<T>(count: number, path: string, query?: Query): Promise<Page<T>> {
  const all: Page<T> = { items: [], next_cursor: null };
  do {
    const limit = Math.min(count - all.items.length, LARGEST_PAGE);
    const page = await get<Page<T>>(path, { ...query, limit, cursor: all.next_cursor });
    all.items.push(...page.items);
    all.next_cursor = page.next_cursor;
  } while (all.next_cursor && all.items.length < count);
  return all;
}
