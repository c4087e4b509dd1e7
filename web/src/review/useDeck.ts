import { useLayoutEffect, useState } from "preact/hooks";
import type { List } from "../hooks/useList";
import { useLoad } from "../hooks/useLoad";
import { summoned } from "../state/actions";
import { revision } from "../state/live";

/** A card that a decision brought up may be changed by that very decision, before it is read. */
const UNREAD_MS = 1200;

export interface Kind<T> {
  idOf: (item: T) => string;
  /** Whether undoing a decision on this proposal should bring the item into focus. */
  holds: (item: T, proposalId: string) => boolean;
  /** What a decision rests on. Other changes reach the card in focus without a word. */
  essence: (item: T) => unknown;
  /** Items that come into focus only when they are picked. */
  passOver?: (item: T) => boolean;
  /** Finds an item that has left the loaded part of the list, unless it has been decided. */
  lookUp?: (item: T) => Promise<T | null>;
}

export interface Deck<T> {
  items: T[];
  current?: T;
  /** What has happened to the card in focus since it was shown. */
  news?: "changed" | "gone";
  place: number;
  idOf: (item: T) => string;
  focus: (item: T) => void;
  move: (by: 1 | -1) => void;
  catchUp: () => void;
  /** Takes items out at once, and puts them back if their decision fails, or they still wait. */
  takeOut: (items: T[], decision: Promise<boolean>, stays?: boolean) => Promise<void>;
}

interface Held<T> {
  item: T;
  unreadUntil: number;
}

/** One card in focus over a live list. Nothing but the person moves the focus. */
export function useDeck<T>(list: List<T>, kind: Kind<T>): Deck<T> {
  const { idOf } = kind;
  const [held, setHeld] = useState<Held<T>>();
  const [hiddenUntil, setHiddenUntil] = useState<Record<string, number>>({});
  const loadedAt = list.revision ?? 0;
  const items = (list.data ?? []).filter((item) => (hiddenUntil[idOf(item)] ?? 0) <= loadedAt);
  const offered = (item: T) => !kind.passOver?.(item);
  const shown = held?.item ?? items.find(offered);
  const place = shown ? items.findIndex((item) => idOf(item) === idOf(shown)) : -1;
  const latest = useLatest(shown, items[place], kind);
  const essence = (item?: T) => item && JSON.stringify(kind.essence(item));
  const changed = latest && essence(latest) !== essence(shown);
  const news = latest === null ? "gone" : changed ? "changed" : undefined;

  const hold = (item?: T | null, graceMs = 0) =>
    setHeld(item ? { item, unreadUntil: Date.now() + graceMs } : undefined);

  useLayoutEffect(() => {
    const back = summoned.value;
    if (back && list.data && back.revision <= loadedAt) {
      summoned.value = null;
      hold(items.find((item) => kind.holds(item, back.id)) ?? shown, UNREAD_MS);
    } else if (!held && shown) hold(shown, UNREAD_MS / 4);
    else if (held && news && Date.now() < held.unreadUntil) hold(latest);
  });
  // Read while rendering, so that an undo runs the effect above.
  void summoned.value;

  const following = () => [...items.slice(place + 1), ...items.slice(0, Math.max(place, 0))];
  const hide = (ids: string[], until: number) =>
    setHiddenUntil((old) => ({ ...old, ...Object.fromEntries(ids.map((id) => [id, until])) }));

  return {
    items,
    current: news ? shown : (latest ?? shown),
    news,
    place,
    idOf,
    focus: (item) => hold(item),
    move: (by) => hold(following().at(by === 1 ? 0 : -1) ?? shown),
    catchUp: () => hold(latest),
    async takeOut(leaving, decision, stays) {
      if (stays) {
        hold(shown, Number.POSITIVE_INFINITY);
        await decision;
        return hold(shown, 2 * UNREAD_MS);
      }
      const ids = leaving.map(idOf);
      const wasInFocus = shown && ids.includes(idOf(shown));
      hide(ids, Number.POSITIVE_INFINITY);
      if (wasInFocus) {
        hold(
          following().find((item) => offered(item) && !ids.includes(idOf(item))),
          UNREAD_MS,
        );
      }
      const succeeded = await decision;
      hide(ids, succeeded ? revision.peek() : 0);
      if (!succeeded && wasInFocus) hold(shown);
    },
  };
}

/** An item as it stands now: null if it is gone, undefined while that is not known. */
function useLatest<T>(shown: T | undefined, listed: T | undefined, kind: Kind<T>) {
  const missing = listed ? undefined : shown;
  const found = useLoad(missing ? kind.idOf(missing) : "", async () =>
    missing ? ((await kind.lookUp?.(missing)) ?? null) : undefined,
  );
  return listed ?? (found.outdated ? undefined : found.data);
}
