import { useLayoutEffect, useState } from "preact/hooks";
import { useBusy } from "../hooks/useBusy";
import type { List } from "../hooks/useList";
import { useLoad } from "../hooks/useLoad";
import { revision, summoned } from "../state/queries";

/** So many cards before the end of what is loaded, more are asked for. */
const AHEAD = 5;

export interface Kind<T> {
  idOf: (item: T) => string;
  /** Whether undoing a decision on this proposal should bring the item into focus. */
  holds: (item: T, proposalId: string) => boolean;
  /** What a decision rests on. Other changes reach the card in focus without a word. */
  essence: (item: T) => unknown;
  /** Finds an item that is not in the loaded part of the list. Null if it no longer exists. */
  lookUp?: (id: string) => Promise<T | null>;
  /** Whether what was looked up is still to be decided here. */
  isOpen?: (now: T, seen: T) => boolean;
}

export interface Deck<T> {
  items: T[];
  /** Of the card in focus, which may not have come yet. */
  id?: string;
  current?: T;
  /** What has happened to the card in focus since it was shown. */
  news?: "changed" | "gone";
  /** A decision is on its way, or the list does not show it yet. */
  busy: boolean;
  /** A form is open on the card, which therefore cannot be left. */
  editing: boolean;
  setEditing: (editing: boolean) => void;
  place: number;
  idOf: (item: T) => string;
  focus: (id?: string) => void;
  move: (by: 1 | -1) => void;
  catchUp: () => void;
  /** Decides the card in focus. It stays until the service has answered, and then the next comes. */
  decide: (decision: () => Promise<boolean>, stays?: boolean) => Promise<boolean>;
}

interface Held<T> {
  id: string;
  seen?: T;
}

/** One card in focus over a live list. Nothing but the person moves the focus. */
export function useDeck<T>(list: List<T>, kind: Kind<T>, firstId?: string): Deck<T> {
  const { idOf } = kind;
  const [held, setHeld] = useState<Held<T> | undefined>(firstId ? { id: firstId } : undefined);
  // The next card is chosen from a list that knows of the decision, which may have changed it.
  const [decided, setDecided] = useState<{ revision: number; next: string[] }>();
  const [editing, setEditing] = useState(false);
  const [sending, send] = useBusy();
  const items = list.data ?? [];
  const loadedAt = list.outdated ? -1 : (list.revision ?? -1);
  const find = (id?: string) => items.find((item) => idOf(item) === id);
  const listed = find(held?.id);
  const found = useLookUp(listed || decided ? undefined : held?.id, kind);
  const latest = listed ?? found;
  const seen = held?.seen ?? latest ?? undefined;
  const busy = sending || decided !== undefined;
  const place = listed ? items.indexOf(listed) : -1;

  const essence = (item?: T) => item && JSON.stringify(kind.essence(item));
  const isGone = latest === null || (found && seen && !kind.isOpen?.(found, seen));
  const changed = latest && essence(latest) !== essence(seen);
  const news = busy ? undefined : isGone ? "gone" : changed ? "changed" : undefined;

  const focus = (id?: string) => {
    setHeld(id ? { id, seen: find(id) } : undefined);
    setEditing(false);
  };
  const following = () => [...items.slice(place + 1), ...items.slice(0, Math.max(place, 0))];
  const back = summoned.value;

  useLayoutEffect(() => {
    if (decided) {
      if (loadedAt < decided.revision) return;
      focus(decided.next.find(find) ?? (items[0] && idOf(items[0])));
      setDecided(undefined);
    } else if (back && back.revision <= loadedAt) {
      summoned.value = null;
      const item = items.find((each) => kind.holds(each, back.id));
      if (item && !editing) focus(idOf(item));
    } else if (held && !held.seen && latest) setHeld({ ...held, seen: latest });
    else if (!held && items[0] && !list.outdated) focus(idOf(items[0]));
    else if (place >= items.length - AHEAD && !list.error) list.showMore?.();
  });

  return {
    items,
    id: held?.id,
    current: latest === null && !busy ? undefined : news || busy ? seen : (latest ?? seen),
    news,
    busy,
    editing,
    setEditing,
    place,
    idOf,
    focus,
    move(by) {
      const next = following().at(by === 1 ? 0 : -1);
      if (next) focus(idOf(next));
    },
    catchUp: () => (isGone ? focus() : setHeld(held && { id: held.id })),
    async decide(decision, stays) {
      const next = [...(stays && held ? [held.id] : []), ...following().map(idOf)];
      let saved = false;
      await send(async () => {
        saved = await decision();
        if (saved) setDecided({ revision, next });
      });
      return saved;
    },
  };
}

/** An item as it stands now: null if it is gone, undefined while that is not known. */
function useLookUp<T>(id: string | undefined, kind: Kind<T>) {
  const load = async () => (id && (await kind.lookUp?.(id))) || null;
  const found = useLoad(["card", id], load, { enabled: id !== undefined });
  return id === undefined || found.outdated ? undefined : found.data;
}
