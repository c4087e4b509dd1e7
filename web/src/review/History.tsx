import { useState } from "preact/hooks";
import type { Query } from "../api/http";
import type { Action, HistoryEntry } from "../api/types";
import { useList } from "../hooks/useList";
import { useSettled } from "../hooks/useSettled";
import { useMayDecide } from "../hooks/useWorkspace";
import { undo } from "../state/actions";
import { bound, draft } from "../state/drafts";
import { Button } from "../ui/Button";
import { Empty } from "../ui/Empty";
import { SearchField, Select, Switch } from "../ui/fields";
import { actor, number } from "../ui/format";
import { Listing } from "../ui/Loading";
import { Summary } from "../ui/Summary";
import { Time } from "../ui/Time";

const DECIDERS = { "": "Everyone", USER: "People", SYSTEM: "Automatic" };
const DECISIONS: Record<Action | "", string> = {
  "": "Every decision",
  APPROVE: "Approved",
  EDIT: "Edited",
  SUPERSEDE: "Replaced",
  REJECT: "Rejected",
  DISMISS: "Dismissed",
  DEFER: "Deferred",
  SPLIT: "Split",
  CONTRADICT: "Contradiction",
  COMPATIBLE: "Not a conflict",
  RESOLVE: "Resolved",
  MERGE: "Merged",
  ARCHIVE: "Archived",
  RESTORE: "Restored",
  CHANGE: "Other changes",
};

const asked = draft<Record<string, string>>("history", {});

export const History = () => (
  <>
    <div class="toolbar">
      <SearchField label="Search decisions" {...bound(asked, "q")} />
      <Switch<string> label="Decided by" options={DECIDERS} {...bound(asked, "decided_by")} />
      <Select<string> bare label="Decision" options={DECISIONS} {...bound(asked, "decision")} />
    </div>
    <Entries query={{ ...asked.value, q: useSettled(asked.value.q?.trim()) }} />
  </>
);

function Entries({ query }: { query: Query }) {
  const empty = (
    <Empty title="No decisions here">
      Every decision is listed, whether you or the gate made it, and each can be undone.
    </Empty>
  );
  return (
    <Listing of={useList<HistoryEntry>("mrq/history", query)} empty={empty}>
      {(entries) => (
        <ul class="sheet rows">
          {entries.map((each) => (
            <Entry key={each.id} entry={each} />
          ))}
        </ul>
      )}
    </Listing>
  );
}

function Entry({ entry }: { entry: HistoryEntry }) {
  const [opened, setOpened] = useState(false);
  const mayDecide = useMayDecide();
  return (
    <li class={entry.undone ? "undone" : undefined}>
      <div>
        <p class="summary">
          <Summary of={entry} />
        </p>
        <p class="meta">
          <span>
            {entry.decided_by === "SYSTEM" ? "automatically" : `by ${actor(entry.actor)}`}
          </span>
          <Time at={entry.timestamp} />
          {entry.reason && <bdi>{entry.reason}</bdi>}
        </p>
        {entry.size > 1 && (
          <details onToggle={({ currentTarget }) => setOpened(currentTarget.open)}>
            <summary>Each of the {number(entry.size)}</summary>
            {opened && <Entries query={{ batch_id: entry.id }} />}
          </details>
        )}
      </div>
      {entry.undone && <span class="muted">Undone</span>}
      {!entry.undone && mayDecide && (
        <Button tone="quiet" onClick={() => undo(entry)}>
          {entry.size > 1 ? "Undo all" : "Undo"}
        </Button>
      )}
    </li>
  );
}
