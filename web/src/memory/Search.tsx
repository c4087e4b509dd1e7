import { useEffect } from "preact/hooks";
import type { Memory } from "../api/types";
import { useList } from "../hooks/useList";
import { useSettled } from "../hooks/useSettled";
import { useWaiting } from "../hooks/useWorkspace";
import { bound, draft } from "../state/drafts";
import { showAddress } from "../state/route";
import { Empty } from "../ui/Empty";
import { SearchField, Select } from "../ui/fields";
import { count, lateOn } from "../ui/format";
import { Listing } from "../ui/Loading";
import { STORES } from "./changes";
import { MemoryRows } from "./MemoryRows";

const FILTERS: Record<string, [string, Record<string, string>]> = {
  review_status: [
    "Review",
    { "": "Any review", approved: "Approved", unreviewed: "Unreviewed", stale: "Stale" },
  ],
  confidence_level: [
    "Confidence",
    { "": "Any confidence", high: "High", medium: "Medium", low: "Low" },
  ],
  source_kind: [
    "Source",
    { "": "Any source", user: "You", agent: "Agents", import: "Imports", system: "Upkeep" },
  ],
  store: ["Store", { "": "Any store", ...STORES }],
  state: [
    "State",
    { "": "Current", superseded: "Superseded", archived: "Archived", any: "Past too" },
  ],
};

export const asked = draft<Record<string, string>>("search", {});
const counted = draft("counted", "");

/** A search is a recall once. Loading it again, as every change does, is not. */
function once(words: string) {
  const peek = counted.peek() === words;
  counted.value = words;
  return { peek };
}

/** With `state`, a link has asked for the memories in that state. */
export function Search({ state }: { state?: string }) {
  useEffect(() => {
    if (!state) return;
    asked.value = { state };
    showAddress("memory");
  }, [state]);
  const { q, day, ...filters } = asked.value;
  const words = useSettled(q?.trim(), 300);
  const query = { ...filters, q: words, as_of: day && lateOn(day) };
  const how = words ? { step: 20, extra: () => once(words) } : {};
  const found = useList<Memory>(words ? "search" : "memories", query, { ...how, keep: true });
  const pending = useWaiting()?.pending;
  const narrowed = Object.values(asked.value).some(Boolean);
  const empty = (
    <Empty title={narrowed ? "Nothing matches" : "Nothing is remembered yet"}>
      Only what has passed the gate is here.
      {pending ? ` ${count(pending, "claim is", "claims are")} still waiting for you.` : ""}
    </Empty>
  );
  return (
    <>
      <div class="toolbar">
        <SearchField label="Search memories" {...bound(asked, "q")} />
      </div>
      <div class="toolbar filters">
        {Object.entries(FILTERS).map(([name, [title, options]]) => (
          <Select<string> key={name} bare label={title} options={options} {...bound(asked, name)} />
        ))}
        <label class="check">
          True on
          <input
            type="date"
            value={day ?? ""}
            onChange={(event) => bound(asked, "day").onChange(event.currentTarget.value)}
          />
        </label>
      </div>
      <Listing of={found} empty={empty}>
        {(memories) => <MemoryRows memories={memories} />}
      </Listing>
    </>
  );
}
