import { signal } from "@preact/signals";
import type { Memory } from "../api/types";
import { useList } from "../hooks/useList";
import { useSettled } from "../hooks/useSettled";
import { waiting } from "../state/live";
import { Empty } from "../ui/Empty";
import { SearchField, Select } from "../ui/fields";
import { count } from "../ui/format";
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

/** Outlives the page, so that coming back from a memory finds the search as it was left. */
const asked = signal<Record<string, string>>({});

const bound = (name: string) => ({
  value: asked.value[name] ?? "",
  onChange(value: string) {
    asked.value = { ...asked.value, [name]: value };
  },
});

export function Search() {
  const { q, day, ...filters } = asked.value;
  const words = useSettled(q?.trim(), 300);
  const moment = day ? new Date(`${day}T23:59:59`).toJSON() : undefined;
  const query = { ...filters, q: words, as_of: moment };
  const found = useList<Memory>(words ? "search" : "memories", query, words ? 20 : undefined);
  const pending = waiting.value?.pending;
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
        <SearchField label="Search memories" {...bound("q")} />
      </div>
      <div class="toolbar filters">
        {Object.entries(FILTERS).map(([name, [title, options]]) => (
          <Select<string> key={name} bare label={title} options={options} {...bound(name)} />
        ))}
        <label class="check">
          True on
          <input
            type="date"
            value={day ?? ""}
            onChange={(event) => bound("day").onChange(event.currentTarget.value)}
          />
        </label>
      </div>
      <Listing of={found} empty={empty}>
        {(memories) => <MemoryRows memories={memories} />}
      </Listing>
    </>
  );
}
