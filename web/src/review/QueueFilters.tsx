import { ListFilter } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Query } from "../api/http";
import { useSettled } from "../hooks/useSettled";
import { bound, draft, filled } from "../state/drafts";
import { Button } from "../ui/Button";
import { DayField, SearchField, Select, TextField } from "../ui/fields";
import { endOf, startOf } from "../ui/format";

const RISKS = { "": "Any", HIGH: "High", MEDIUM: "Medium", LOW: "Low" };
const SOURCES = {
  "": "Any",
  user: "You",
  agent: "Agents",
  import: "Imports",
  tool: "Tools",
  system: "Upkeep",
};

const asked = draft<Record<string, string>>("queue", {});

function clearFilters(): void {
  asked.value = {};
}

export function useFilters(): Query {
  const { since, until, label, ...rest } = useSettled(filled(asked));
  // A label counts once it has been typed as far as its colon.
  const whole = label?.match(/^[^:]+:.*/)?.[0];
  return { ...rest, label: whole, since: startOf(since), until: endOf(until) };
}

export function QueueFilters() {
  const { q, ...others } = filled(asked);
  const used = Object.keys(others).length;
  const [open, setOpen] = useState(used > 0);
  return (
    <search aria-label="Claims">
      <div class="toolbar">
        <SearchField label="Search these claims" {...bound(asked, "q")} />
        <Button icon={ListFilter} aria-expanded={open} onClick={() => setOpen(!open)}>
          Filters{used > 0 && ` (${used})`}
        </Button>
        {(q || used > 0) && (
          <Button tone="quiet" onClick={clearFilters}>
            Clear
          </Button>
        )}
      </div>
      {open && (
        <div class="form-grid">
          <Select<string> label="Risk" options={RISKS} {...bound(asked, "risk_level")} />
          <Select<string> label="From" options={SOURCES} {...bound(asked, "source_kind")} />
          <TextField label="Agent" {...bound(asked, "agent_id")} />
          <TextField label="About" placeholder="A name" {...bound(asked, "entity")} />
          <TextField label="Tag" {...bound(asked, "tag")} />
          <TextField label="Label" placeholder="key:value" {...bound(asked, "label")} />
          <DayField label="Said from" {...bound(asked, "since")} />
          <DayField label="Said until" {...bound(asked, "until")} />
        </div>
      )}
    </search>
  );
}
