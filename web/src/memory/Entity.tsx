import { useState } from "preact/hooks";
import { patch } from "../api/http";
import type { Entity, EntityEdges, GraphSchema, Memory, Subgraph } from "../api/types";
import { useGet } from "../hooks/useGet";
import { useList } from "../hooks/useList";
import { useSettled } from "../hooks/useSettled";
import { useMayDecide } from "../hooks/useWorkspace";
import { decide, perform } from "../state/actions";
import { link } from "../state/route";
import { Button, Cancel } from "../ui/Button";
import { Empty } from "../ui/Empty";
import { Form, optionsOf, SearchField, Select, TextField, termsOf } from "../ui/fields";
import { count, label } from "../ui/format";
import { Listing, Loading } from "../ui/Loading";
import { Facts, Panel, Part } from "../ui/Page";
import { Graph, MOST_DRAWN } from "./Graph";
import { MemoryRows } from "./MemoryRows";
import { Relations } from "./Relations";

const OWNER = "you";

type FormName = "correct" | "merge" | "split";

export function OneEntity({ id }: { id: string }) {
  const loaded = useGet<EntityEdges>(`graph/entities/${id}`);
  const graph = useGet<Subgraph>("graph/neighbours", { entity: id, limit: MOST_DRAWN }).data;
  const memories = useList<Memory>("memories", { mentions: id });
  const [form, setForm] = useState<FormName>();
  const [ticked, setTicked] = useState(new Set<string>());
  const mayDecide = useMayDecide();
  if (loaded.missing) {
    return <Empty title="This entity is not here">No current memory names it.</Empty>;
  }
  if (!loaded.data) return <Loading of={loaded} />;
  const { entity } = loaded.data;
  const open = (name?: FormName) => () => {
    setForm(name);
    setTicked(new Set());
  };
  const shared = { entity, onClose: open() };
  const properties = Object.entries(entity.properties).map(([name, v]) => [label(name), `${v}`]);

  const tools = mayDecide && !form && (
    <div class="row">
      <Button hotkey="e" onClick={open("correct")}>
        Correct
      </Button>
      <Button onClick={open("merge")}>Merge…</Button>
      {entity.name !== OWNER && loaded.data.memory_ids.length > 1 && (
        <Button onClick={open("split")}>Split…</Button>
      )}
      <a class="button quiet" href={link("memory", "forget", entity.id)}>
        Forget or move…
      </a>
    </div>
  );
  return (
    <div class="stack">
      <Panel title={entity.name} tools={tools}>
        <Facts
          of={{
            Type: entity.type,
            "Also called": entity.aliases.join(", "),
            ...Object.fromEntries(properties),
          }}
        />
        {form === "correct" && <Correct {...shared} />}
        {form === "merge" && <Merge {...shared} />}
        {form === "split" && <Split {...shared} ids={[...ticked]} />}
        {!form && graph && graph.edges.length > 0 && <Graph of={graph} centre={entity.id} />}
        {!form && <Relations entity={entity} />}
      </Panel>
      <Part title="Memories that name it">
        <Listing of={memories} empty={<p class="muted">None is current.</p>}>
          {(found) => (
            <MemoryRows
              memories={found}
              ticked={form === "split" ? ticked : undefined}
              onTick={setTicked}
            />
          )}
        </Listing>
      </Part>
    </div>
  );
}

interface Props {
  entity: Entity;
  onClose: () => void;
}

function Correct({ entity, onClose }: Props) {
  const types = Object.keys(useGet<GraphSchema>("graph/schema").data?.types ?? {});
  // Only what was touched is sent, so that it overwrites nothing that has changed meanwhile.
  const [edit, setEdit] = useState<{ name?: string; type?: string; aliases?: string }>({});
  const field = (name: keyof typeof edit, shown = "") => ({
    value: edit[name] ?? shown,
    onChange: (value: string) => setEdit({ ...edit, [name]: value }),
  });
  const save = async () => {
    const body = { ...edit, aliases: termsOf(edit.aliases) };
    if (await perform("correct it", patch(`graph/entities/${entity.id}`, body))) onClose();
  };
  return (
    <Form class="editor" onSubmit={save} onCancel={onClose}>
      <div class="form-grid">
        {entity.name !== OWNER && (
          <>
            <TextField label="Name" required {...field("name", entity.name)} />
            <Select<string>
              label="Type"
              options={optionsOf([entity.type, ...types])}
              {...field("type", entity.type)}
            />
          </>
        )}
        <TextField label="Further names" {...field("aliases")} />
      </div>
      <div class="actions">
        <Button tone="primary" type="submit">
          Save
        </Button>
        <Cancel onClick={onClose} />
      </div>
    </Form>
  );
}

function Merge({ entity, onClose }: Props) {
  const [q, setQ] = useState("");
  const found = useList<Entity>("graph/entities", { q: useSettled(q.trim()) }, { step: 8 });
  const others = { ...found, data: found.data?.filter(({ id }) => id !== entity.id) };
  const merge = async ({ id }: Entity) => {
    if (await decide("merge them", "graph/merge", { source: id, into: entity.id })) onClose();
  };
  return (
    <div class="editor">
      <p>
        Who or what is the same as <bdi>{entity.name}</bdi>? Their names, relations and memories
        come together.
      </p>
      <div class="row">
        <SearchField label="Find a name" value={q} onChange={setQ} />
        <Cancel onClick={onClose} />
      </div>
      <Listing of={others} empty={<p class="muted">No other name matches.</p>}>
        {(all) => (
          <ul class="rows">
            {all.map((other) => (
              <li key={other.id}>
                <div>
                  <p dir="auto">{other.name}</p>
                  <p class="meta">{[other.type, ...other.aliases].join(", ")}</p>
                </div>
                <Button aria-label={`Merge with ${other.name}`} onClick={() => merge(other)}>
                  Merge
                </Button>
              </li>
            ))}
          </ul>
        )}
      </Listing>
    </div>
  );
}

function Split({ entity, ids, onClose }: Props & { ids: string[] }) {
  const split = async () => {
    if (await decide("split it", "graph/split", { entity: entity.id, memory_ids: ids })) onClose();
  };
  return (
    <div class="editor">
      <p>
        Tick the memories below that speak of another <bdi>{entity.name}</bdi>.
      </p>
      <div class="actions">
        <Button tone="primary" disabled={!ids.length} onClick={split}>
          Split off {count(ids.length, "memory", "memories")}
        </Button>
        <Cancel onClick={onClose} />
      </div>
    </div>
  );
}
