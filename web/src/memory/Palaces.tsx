import { useState } from "preact/hooks";
import { type Page, put, remove } from "../api/http";
import type { Memory, MemoryDecision, Palace, Walk } from "../api/types";
import { useGet } from "../hooks/useLoad";
import { decide, decisionId, perform } from "../state/actions";
import { link } from "../state/route";
import { Button } from "../ui/Button";
import { Form, Select, TextField } from "../ui/fields";
import { count } from "../ui/format";
import { Loading } from "../ui/Loading";
import { Panel, Part } from "../ui/Page";
import { MemoryRows } from "./MemoryRows";

const usePalaces = () => useGet<Page<Palace>>("palaces");

const place = (palaceId: string, { id, text }: Memory, room: string | null) =>
  decide(
    { verb: "place it", done: room ? "Placed" : "Taken out", subject: text },
    `palaces/${palaceId}/place`,
    { memory_id: id, room },
  );

export function Palaces({ id }: { id?: string }) {
  const loaded = usePalaces();
  const [name, setName] = useState("");
  if (!loaded.data) return <Loading of={loaded} />;
  const open = loaded.data.items.find((palace) => palace.id === id);
  if (open) return <OnePalace key={id} palace={open} />;
  const build = async () => {
    const words = { verb: "build it", done: "Built", subject: name };
    if (await decide(words, "palaces", { name })) setName("");
  };
  return (
    <div class="stack">
      {loaded.data.items.length > 0 && (
        <div class="choices">
          {loaded.data.items.map((palace) => (
            <a key={palace.id} class="choice" href={link("memory", "palaces", palace.id)}>
              <strong>{palace.name}</strong>
              <span>{palace.rooms.map((room) => room.name).join(" · ") || "No rooms yet"}</span>
            </a>
          ))}
        </div>
      )}
      <Panel
        title="New palace"
        lead="Rooms hold memories, by hand or by theme. A walk recalls them in order."
      >
        <Form class="inline-form" onSubmit={build}>
          <TextField label="Name" required value={name} onChange={setName} />
          <Button type="submit">Build</Button>
        </Form>
      </Panel>
    </div>
  );
}

function OnePalace({ palace: { id, ...plan } }: { palace: Palace }) {
  const [path, setPath] = useState("");
  const [room, setRoom] = useState({ name: "", theme: "" });
  const stops = useGet<Walk>(`palaces/${id}/walk`, { path }).data?.stops ?? [];
  const paths = Object.fromEntries(plan.paths.map(({ name }) => [name, name]));
  const addRoom = async () => {
    const rooms = [...plan.rooms, { name: room.name, theme: room.theme.trim() || null }];
    const answer = put<{ decision: MemoryDecision }>(`palaces/${id}`, { ...plan, rooms });
    const words = { verb: "add the room", done: "Added", subject: room.name };
    if (await perform(words, answer.then(decisionId))) setRoom({ name: "", theme: "" });
  };
  const demolish = () =>
    perform(
      { verb: "remove it", done: "Removed", subject: plan.name },
      remove<{ decision: MemoryDecision }>(`palaces/${id}`).then(decisionId),
    );
  return (
    <div class="stack">
      <div class="actions">
        <h2>{plan.name}</h2>
        <span class="spring" />
        {plan.paths.length > 0 && (
          <Select<string>
            bare
            label="Path"
            options={{ "": "Every room", ...paths }}
            value={path}
            onChange={setPath}
          />
        )}
        <Button tone="quiet" onClick={demolish}>
          Remove the palace
        </Button>
      </div>
      {stops.map(({ room: name, theme, memories, placed_ids }, step) => (
        <Part
          key={step}
          title={`${step + 1}. ${name}${theme ? ` · ${theme}` : ""} · ${count(memories.length, "memory", "memories")}`}
        >
          {memories.length > 0 && (
            <MemoryRows
              memories={memories}
              actions={(memory) =>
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
      <Panel title="New room" lead="To place a memory by hand, open that memory.">
        <Form class="inline-form" onSubmit={addRoom}>
          <TextField
            label="Name"
            required
            value={room.name}
            onChange={(name) => setRoom({ ...room, name })}
          />
          <TextField
            label="Theme, if any"
            value={room.theme}
            onChange={(theme) => setRoom({ ...room, theme })}
          />
          <Button type="submit">Add</Button>
        </Form>
      </Panel>
    </div>
  );
}

/** For each palace, the room in which this memory lies. */
export function Placer({ memory }: { memory: Memory }) {
  const palaces = usePalaces().data?.items.filter(({ rooms }) => rooms.length) ?? [];
  if (!palaces.length) return null;
  return (
    <Part title="Palaces">
      {palaces.map(({ id, name, rooms }) => (
        <Select<string>
          key={id}
          label={name}
          options={{ "": "Not placed", ...Object.fromEntries(rooms.map((r) => [r.name, r.name])) }}
          value={rooms.find(({ memory_ids }) => memory_ids?.includes(memory.id))?.name ?? ""}
          onChange={(room) => place(id, memory, room || null)}
        />
      ))}
    </Part>
  );
}
