import { useState } from "preact/hooks";
import { type Page, remove } from "../api/http";
import type { Memory, Palace, Walk } from "../api/types";
import { useGet } from "../hooks/useGet";
import { useMayDecide } from "../hooks/useWorkspace";
import { decide, perform } from "../state/actions";
import { link } from "../state/route";
import { Button } from "../ui/Button";
import { Empty } from "../ui/Empty";
import { Form, optionsOf, Select, TextField } from "../ui/fields";
import { count } from "../ui/format";
import { Loading } from "../ui/Loading";
import { Panel, Part } from "../ui/Page";
import { MemoryRows } from "./MemoryRows";
import { PlanEditor, rebuild } from "./PlanEditor";

const usePalaces = () => useGet<Page<Palace>>("palaces");

/** To look at a palace is no recall of what lies in it. */
const useStops = (id: string, path?: string) =>
  useGet<Walk>(`palaces/${id}/walk`, { path, peek: true }).data?.stops;

const place = (palaceId: string, { id }: Memory, room: string | null) =>
  decide("place it", `palaces/${palaceId}/place`, { memory_id: id, room });

export function Palaces({ id }: { id?: string }) {
  const loaded = usePalaces();
  const mayDecide = useMayDecide();
  if (!loaded.data) return <Loading of={loaded} />;
  const open = loaded.data.items.find((palace) => palace.id === id);
  if (open) return <OnePalace key={id} palace={open} />;
  if (!mayDecide && !loaded.data.items.length) {
    return <Empty title="No palaces">A reviewer can arrange memories in rooms.</Empty>;
  }
  return (
    <div class="stack">
      {loaded.data.items.length > 0 && (
        <div class="choices">
          {loaded.data.items.map((palace) => (
            <a key={palace.id} class="choice" href={link("memory", "palaces", palace.id)}>
              <strong dir="auto">{palace.name}</strong>
              <span dir="auto">
                {palace.rooms.map((room) => room.name).join(" · ") || "No rooms yet"}
              </span>
            </a>
          ))}
        </div>
      )}
      {mayDecide && <NewPalace />}
    </div>
  );
}

function NewPalace() {
  const [name, setName] = useState("");
  const build = async () => {
    if (await decide("build it", "palaces", { name })) setName("");
  };
  return (
    <Panel
      title="New palace"
      lead="Rooms hold memories, by hand or by theme. A walk recalls them in order."
    >
      <Form class="inline-form" onSubmit={build}>
        <TextField label="Name" required value={name} onChange={setName} />
        <Button type="submit">Build</Button>
      </Form>
    </Panel>
  );
}

function OnePalace({ palace }: { palace: Palace }) {
  const { id, name, paths } = palace;
  const [chosenPath, setPath] = useState("");
  const [editing, setEditing] = useState(false);
  const mayDecide = useMayDecide();
  const path = paths.find((each) => each.name === chosenPath)?.name ?? "";
  const stops = useStops(id, path) ?? [];
  if (editing) return <PlanEditor palace={palace} onClose={() => setEditing(false)} />;
  return (
    <div class="stack">
      <div class="actions">
        <h2 dir="auto">{name}</h2>
        <span class="spring" />
        {paths.length > 0 && (
          <Select<string>
            bare
            label="Path"
            options={{ "": "Every room", ...optionsOf(paths.map((each) => each.name)) }}
            value={path}
            onChange={setPath}
          />
        )}
        {mayDecide && (
          <>
            <Button hotkey="e" onClick={() => setEditing(true)}>
              Edit rooms and paths
            </Button>
            <Button tone="quiet" onClick={() => perform("remove it", remove(`palaces/${id}`))}>
              Remove the palace
            </Button>
          </>
        )}
      </div>
      {stops.map(({ room: title, theme, memories, placed_ids }, step) => (
        <Part
          key={step}
          title={`${step + 1}. ${title}${theme ? ` · ${theme}` : ""} · ${count(memories.length, "memory", "memories")}`}
        >
          {memories.length > 0 && (
            <MemoryRows
              memories={memories}
              actions={(memory) =>
                mayDecide &&
                placed_ids.includes(memory.id) && (
                  <Button tone="quiet" onClick={() => place(id, memory, null)}>
                    Take out
                  </Button>
                )
              }
            />
          )}
        </Part>
      ))}
      {mayDecide && <NewRoom palace={palace} />}
    </div>
  );
}

function NewRoom({ palace }: { palace: Palace }) {
  const [room, setRoom] = useState({ name: "", theme: "" });
  const addRoom = async () => {
    const more = [...palace.rooms, { name: room.name, theme: room.theme.trim() || null }];
    if (await rebuild(palace, { rooms: more })) setRoom({ name: "", theme: "" });
  };
  return (
    <Panel title="New room" lead="To place a memory by hand, open that memory.">
      <Form class="inline-form" onSubmit={addRoom}>
        <TextField
          label="Name"
          required
          value={room.name}
          onChange={(typed) => setRoom({ ...room, name: typed })}
        />
        <TextField
          label="Theme, if any"
          value={room.theme}
          onChange={(theme) => setRoom({ ...room, theme })}
        />
        <Button type="submit">Add</Button>
      </Form>
    </Panel>
  );
}

/** For each palace, the room in which this memory lies. */
export function Placer({ memory }: { memory: Memory }) {
  const palaces = usePalaces().data?.items.filter(({ rooms }) => rooms.length) ?? [];
  if (!palaces.length) return null;
  return (
    <Part title="Palaces">
      {palaces.map((palace) => (
        <Placement key={palace.id} palace={palace} memory={memory} />
      ))}
    </Part>
  );
}

/** Asks the walk, which unlike the plan knows of a memory that took a placed one's place. */
function Placement({ palace: { id, name, rooms }, memory }: { palace: Palace; memory: Memory }) {
  const stops = useStops(id);
  if (!stops) return null;
  return (
    <Select<string>
      label={name}
      options={{ "": "Not placed", ...optionsOf(rooms.map((each) => each.name)) }}
      value={stops.find(({ placed_ids }) => placed_ids.includes(memory.id))?.room ?? ""}
      onChange={(room) => place(id, memory, room || null)}
    />
  );
}
