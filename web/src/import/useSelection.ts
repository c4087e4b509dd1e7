import { useRef, useState } from "preact/hooks";
import { post } from "../api/http";
import type { ImportItem, ItemFilter } from "../api/types";
import { attempt } from "../state/actions";
import { loaded, revision } from "../state/queries";

export type Selection = ReturnType<typeof useSelection>;

interface Tick {
  selected: boolean;
  /** Rows that were loaded at this revision or later know of it. */
  until: number;
}

/** The server keeps the selection. A tick shows at once, and is taken back if it fails. */
export function useSelection(importId: string) {
  const [ticks, setTicks] = useState<Record<string, Tick>>({});
  const [unsaved, setUnsaved] = useState(0);
  const sending = useRef<Promise<unknown>>(Promise.resolve());

  function select(shown: ImportItem[], selected: boolean, filter?: ItemFilter): void {
    const ids = shown.map(({ id }) => id);
    const tick = { selected, until: Number.POSITIVE_INFINITY };
    setTicks((old) => ({ ...old, ...Object.fromEntries(ids.map((id) => [id, tick])) }));
    setUnsaved((n) => n + 1);
    const body = filter ? { selected, filter } : { selected, ids };
    // In order, so that the last click wins.
    sending.current = sending.current.then(async () => {
      const sent = post(`harvest/imports/${importId}/selection`, body);
      const saved = await attempt({ verb: "change the selection" }, sent);
      tick.until = saved ? revision : 0;
      void loaded().then(() => setUnsaved((n) => n - 1));
    });
  }

  function isSelected(item: ImportItem, loadedAt = 0): boolean {
    const tick = ticks[item.id];
    return tick && loadedAt < tick.until ? tick.selected : item.selected;
  }

  /** `settled` says that the counts on screen are the service's, with every tick in them. */
  return { select, isSelected, settled: unsaved === 0 };
}
