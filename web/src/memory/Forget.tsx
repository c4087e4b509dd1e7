import { useEffect, useState } from "preact/hooks";
import { call, type Page } from "../api/http";
import type { Entity, Import, Selected, Selection, Workspace } from "../api/types";
import { useGet } from "../hooks/useGet";
import { LARGEST_PAGE, useLoad } from "../hooks/useLoad";
import { useOnChange } from "../hooks/useOnChange";
import { useSettled } from "../hooks/useSettled";
import { decide } from "../state/actions";
import { bound, draft, filled } from "../state/drafts";
import { workspace } from "../state/session";
import { Button } from "../ui/Button";
import { Callout } from "../ui/Callout";
import { Checkbox, shareOf } from "../ui/Checkbox";
import { Empty } from "../ui/Empty";
import { DayField, Form, Select, TextField } from "../ui/fields";
import { count, number } from "../ui/format";
import { Loading, More } from "../ui/Loading";
import { Panel } from "../ui/Page";
import { MemoryRows } from "./MemoryRows";

const STEP = 50;

const asked = draft<Record<string, string>>("forget", {});

/** Forget, move or copy many memories as one decision. With `entityId`, all that is about it. */
export function Forget({ entityId }: { entityId?: string }) {
  const [wanted, setWanted] = useState<Selection | undefined>(
    entityId ? { person: entityId } : undefined,
  );
  const [round, setRound] = useState(0);
  // A preview is of the fields as they stand.
  useOnChange(() => setWanted(undefined), asked.value);
  const show = (selection: Selection) => {
    setWanted(selection);
    setRound(round + 1);
  };
  return (
    <div class="stack">
      {entityId ? <About id={entityId} /> : <Criteria onPreview={show} />}
      {wanted && <Preview key={round} wanted={wanted} />}
    </div>
  );
}

const About = ({ id }: { id: string }) => (
  <h2>
    All about <bdi>{useGet<{ entity: Entity }>(`graph/entities/${id}`).data?.entity.name}</bdi>
  </h2>
);

function Criteria({ onPreview }: { onPreview: (wanted: Selection) => void }) {
  const imports = useGet<Page<Import>>("harvest/imports").data?.items ?? [];
  const named = imports.flatMap(({ id, name, committed_count: n }) => (n ? [[id, name]] : []));
  const { imported, ...rest } = filled(asked);
  const wanted = { ...rest, ...(imported && { source: imported }) };
  return (
    <Panel title="Which memories?" lead="All that you fill in must fit. Nothing changes yet.">
      <Form class="stack" onSubmit={() => onPreview(wanted)}>
        <div class="form-grid">
          <TextField label="Topic" {...bound(asked, "topic")} />
          <TextField label="By or about" placeholder="A name" {...bound(asked, "person")} />
          <TextField
            label="Agent, or start of a reference"
            disabled={Boolean(imported)}
            {...bound(asked, "source")}
          />
          {(imported || named.length > 0) && (
            <Select<string>
              label="Import"
              options={{ "": "Any", ...Object.fromEntries(named) }}
              {...bound(asked, "imported")}
            />
          )}
          <DayField label="Said from" {...bound(asked, "since")} />
          <DayField label="Said until" {...bound(asked, "until")} />
        </div>
        <div class="actions">
          <Button type="submit" disabled={!Object.keys(wanted).length}>
            Preview
          </Button>
        </div>
      </Form>
    </Panel>
  );
}

function Preview({ wanted }: { wanted: Selection }) {
  const [limit, setLimit] = useState(STEP);
  const loaded = useLoad(["bulk", wanted, limit], () =>
    call<Selected>("POST", "bulk/preview", { body: wanted, query: { limit } }),
  );
  // What fitted at first is ticked. What comes to fit later is listed, but not ticked unseen.
  const [ticked, setTicked] = useState<Set<string>>();
  const found = loaded.data;
  useEffect(() => setTicked(ticked ?? (found && new Set(found.ids))), [found]);
  if (!found || !ticked) return <Loading of={loaded} />;
  const { ids, items } = found;
  if (!ids.length) return <Empty title="No memory fits">Only current memories are listed.</Empty>;
  const chosen = ids.filter((id) => ticked.has(id));
  const hasMore = items.length < Math.min(ids.length, LARGEST_PAGE);
  const showMore = hasMore ? () => setLimit(Math.min(limit * 2, LARGEST_PAGE)) : undefined;
  return (
    <section class="sheet preview" aria-label="Preview">
      <header class="row">
        <Checkbox
          label="Select all"
          checked={shareOf(chosen.length, ids.length)}
          onChange={(on) => setTicked(new Set(on ? ids : []))}
        />
        <h2 class="eyebrow">{count(ids.length, "memory fits", "memories fit")}</h2>
        {items.length < ids.length && <span class="meta">{number(items.length)} shown</span>}
      </header>
      {found.truncated && (
        <Callout tone="medium">More fit than one decision takes. The rest come up next.</Callout>
      )}
      <MemoryRows memories={items} ticked={ticked} onTick={setTicked} />
      <More of={{ outdated: loaded.outdated, showMore }} />
      <Decide ids={chosen} />
    </section>
  );
}

function Decide({ ids }: { ids: string[] }) {
  const [typed, setTyped] = useState("");
  const to = typed.trim();
  const q = useSettled(to);
  const alike = useGet<Page<Workspace>>("workspaces", { workspace: null, q, limit: 20 });
  const exact = useGet<Page<Workspace>>("workspaces", { workspace: null, name: q, limit: 1 });
  const names = alike.data?.items.map(({ name }) => name).filter((name) => name !== workspace);
  const isNew = q && !exact.outdated && exact.data?.items.length === 0;
  const send = (verb: string) => () => decide(verb, `bulk/${verb}`, { ids, to });
  return (
    <footer>
      <fieldset class="inline-form" disabled={!ids.length}>
        <div>
          <Button tone="primary" onClick={() => decide("forget", "bulk/forget", { ids })}>
            Forget {number(ids.length)}
          </Button>
        </div>
        <TextField
          label={isNew ? "Or to a new workspace" : "Or to the workspace"}
          suggestions={names}
          value={typed}
          onChange={setTyped}
        />
        <Button disabled={!to} onClick={send("move")}>
          Move {number(ids.length)}
        </Button>
        <Button disabled={!to} onClick={send("copy")}>
          Copy {number(ids.length)}
        </Button>
      </fieldset>
    </footer>
  );
}
