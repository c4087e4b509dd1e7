import type { Memory } from "../api/types";
import { useList } from "../hooks/useList";
import { useMayDecide } from "../hooks/useWorkspace";
import { change } from "../memory/changes";
import { MemoryRows } from "../memory/MemoryRows";
import { Button } from "../ui/Button";
import { Empty } from "../ui/Empty";
import { Listing } from "../ui/Loading";

export function Stale() {
  const stale = useList<Memory>("memories/stale");
  const mayDecide = useMayDecide();
  const empty = (
    <Empty title="Nothing has expired">
      A memory whose time has passed leaves recall, and waits here for you to say if it still holds.
    </Empty>
  );
  const actions = (memory: Memory) => {
    const first = memory === stale.data?.[0];
    return (
      <>
        <Button hotkey={first && "a"} onClick={() => change(memory, "confirm")}>
          Still true
        </Button>
        <Button hotkey={first && "x"} onClick={() => change(memory, "archive")}>
          Archive
        </Button>
      </>
    );
  };
  return (
    <Listing of={stale} empty={empty}>
      {(memories) => <MemoryRows memories={memories} actions={mayDecide ? actions : undefined} />}
    </Listing>
  );
}
