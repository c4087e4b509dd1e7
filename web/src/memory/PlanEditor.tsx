import { ArrowUp, X } from "lucide-preact";
import { useState } from "preact/hooks";
import { call } from "../api/http";
import type { Palace, Plan } from "../api/types";
import { perform } from "../state/actions";
import { Button, Cancel } from "../ui/Button";
import { Form, Select, TextField } from "../ui/fields";
import { Part } from "../ui/Page";

/** Replaces the plan that the person saw. If it is another by now, the service refuses. */
export function rebuild({ id, ...seen }: Palace, change: Partial<Plan>) {
  const options = { body: { ...seen, ...change } };
  return perform("change the palace", call("PUT", `palaces/${id}`, options));
}

export function PlanEditor({ palace, onClose }: { palace: Palace; onClose: () => void }) {
  const [seen] = useState(palace);
  const [name, setName] = useState(seen.name);
  // A room keeps its first name as its key, so that paths follow it through a renaming.
  const [rooms, setRooms] = useState(seen.rooms.map((room) => ({ key: room.name, room })));
  const [paths, setPaths] = useState(seen.paths);
  const keyOf = (stop: string) => rooms.find(({ key }) => key.toLowerCase() === stop.toLowerCase());
  const namesOf = (stops: string[]) => stops.flatMap((stop) => keyOf(stop)?.room.name ?? []);

  const save = async () => {
    const plan = {
      name,
      rooms: rooms.map(({ room }) => ({ ...room, theme: room.theme?.trim() || null })),
      paths: paths
        .map((path) => ({ ...path, rooms: namesOf(path.rooms) }))
        .filter((path) => path.rooms.length),
    };
    if (await rebuild(seen, plan)) onClose();
  };

  return (
    <Form class="panel editor" onSubmit={save} onCancel={onClose}>
      <h2>Rooms and paths</h2>
      <TextField label="Name of the palace" required value={name} onChange={setName} />
      <Part title="Rooms">
        {rooms.map(({ key, room }, place) => {
          const set = (change: object) =>
            setRooms(rooms.with(place, { key, room: { ...room, ...change } }));
          const others = rooms.toSpliced(place, 1);
          return (
            <div key={key} class="inline-form">
              <TextField
                label={`Room ${place + 1}`}
                required
                value={room.name}
                onChange={(typed) => set({ name: typed })}
              />
              <TextField
                label="Theme, if any"
                value={room.theme ?? ""}
                onChange={(theme) => set({ theme })}
              />
              <Button
                icon={ArrowUp}
                aria-label={`Move up: ${room.name}`}
                disabled={!place}
                onClick={() => setRooms(others.toSpliced(place - 1, 0, { key, room }))}
              />
              <Button
                icon={X}
                aria-label={`Remove: ${room.name}`}
                onClick={() => setRooms(others)}
              />
            </div>
          );
        })}
      </Part>
      <Part title="Paths">
        {paths.map((path, place) => {
          const set = (change: object) => setPaths(paths.with(place, { ...path, ...change }));
          const choices = Object.fromEntries(rooms.map(({ key, room }) => [key, room.name]));
          return (
            <div key={place} class="inline-form">
              <TextField
                label={`Path ${place + 1}`}
                required
                value={path.name}
                onChange={(typed) => set({ name: typed })}
              />
              {[...path.rooms.flatMap((stop) => keyOf(stop)?.key ?? []), ""].map(
                (stop, at, all) => (
                  <Select<string>
                    key={at}
                    label={at ? "Then" : "First"}
                    options={{ "": "No room", ...choices }}
                    value={stop}
                    onChange={(chosen) => set({ rooms: all.with(at, chosen).filter(Boolean) })}
                  />
                ),
              )}
              <Button
                icon={X}
                aria-label={`Remove the path ${path.name}`}
                onClick={() => setPaths(paths.toSpliced(place, 1))}
              />
            </div>
          );
        })}
        <Button
          tone="link"
          disabled={!rooms.length}
          onClick={() => setPaths([...paths, { name: "", rooms: [rooms[0]?.key ?? ""] }])}
        >
          Add a path
        </Button>
      </Part>
      <div class="actions">
        <Button tone="primary" type="submit">
          Save
        </Button>
        <Cancel onClick={onClose} />
      </div>
    </Form>
  );
}
