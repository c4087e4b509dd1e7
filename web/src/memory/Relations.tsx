import { useState } from "preact/hooks";
import type { Page } from "../api/http";
import type { Edge, Entity, GraphSchema, Subgraph } from "../api/types";
import { useGet } from "../hooks/useGet";
import { LARGEST_PAGE } from "../hooks/useLoad";
import { useSettled } from "../hooks/useSettled";
import { useMayDecide } from "../hooks/useWorkspace";
import { Named } from "../shell/Notices";
import { decide } from "../state/actions";
import { Button, Cancel } from "../ui/Button";
import { Cited } from "../ui/Citations";
import { Form, optionsOf, Select, TextField } from "../ui/fields";
import { count } from "../ui/format";
import { More } from "../ui/Loading";
import { Part } from "../ui/Page";

const STEP = 25;

const spoken = (relation: string) => relation.replaceAll("_", " ");
const keyOf = ({ source, relation, target }: Edge) => `${source} ${relation} ${target}`;

const useRelations = () =>
  Object.keys(useGet<GraphSchema>("graph/schema").data?.relations ?? {}).sort();

/** The graph's lines at one entity, in words, each with the memories that hold it up. */
export function Relations({ entity }: { entity: Entity }) {
  const [limit, setLimit] = useState(STEP);
  const [editing, setEditing] = useState<string>();
  const loaded = useGet<Subgraph>("graph/neighbours", { entity: entity.id, limit });
  const mayDecide = useMayDecide();
  const { nodes = [], edges = [], truncated } = loaded.data ?? {};
  const own = edges.filter(({ source, target }) => [source, target].includes(entity.id));
  const names = new Map(nodes.map(({ id, name }) => [id, name]));
  const showMore = () => setLimit(Math.min(limit * 4, LARGEST_PAGE));
  const close = () => setEditing(undefined);
  return (
    <Part title="Relations">
      <ul class="rows">
        {own.map((edge) => {
          const ends = [edge.source, edge.target].map((id) => names.get(id) ?? "");
          const [source = "", target = ""] = ends;
          const words = `${source} ${spoken(edge.relation)} ${target}`;
          return (
            <li key={keyOf(edge)}>
              <div>
                <p>
                  <Cited id={edge.source} text={source} />{" "}
                  <span class="muted">{spoken(edge.relation)}</span>{" "}
                  <Cited id={edge.target} text={target} />
                </p>
                <Grounds ids={edge.memory_ids} />
                {editing === keyOf(edge) && <Correct edge={edge} ends={ends} onClose={close} />}
              </div>
              {mayDecide && !editing && (
                <Button
                  tone="quiet"
                  aria-label={`Correct: ${words}`}
                  onClick={() => setEditing(keyOf(edge))}
                >
                  Correct
                </Button>
              )}
            </li>
          );
        })}
      </ul>
      {truncated && limit < LARGEST_PAGE && <More of={{ outdated: loaded.outdated, showMore }} />}
      {editing === "new" && <Add entity={entity} onClose={close} />}
      {mayDecide && editing !== "new" && (
        <Button tone="link" onClick={() => setEditing("new")}>
          Add a relation
        </Button>
      )}
    </Part>
  );
}

function Grounds({ ids }: { ids: string[] }) {
  const [opened, setOpened] = useState(false);
  return (
    <details onToggle={({ currentTarget }) => setOpened(currentTarget.open)}>
      <summary>From {count(ids.length, "memory", "memories")}</summary>
      {opened && <Named text={ids.join(" ")} />}
    </details>
  );
}

function Correct({ edge, ends, onClose }: { edge: Edge; ends: string[]; onClose: () => void }) {
  const { source, target, relation: old } = edge;
  const [relation, setRelation] = useState(old);
  const [way, setWay] = useState<"same" | "turned">("same");
  const sentence = (names: string[]) =>
    names.map((name) => `\u2068${name}\u2069`).join(` ${spoken(relation)} `);
  const send = async (route: string, body: object) => {
    if (await decide("correct it", `graph/${route}`, body)) onClose();
  };
  const between = way === "same" ? { source, target } : { source: target, target: source };
  return (
    <Form
      class="inline-form"
      onSubmit={() => send("relate", { ...between, relation, instead_of: old })}
      onCancel={onClose}
    >
      <Select<string>
        label="Relation"
        options={optionsOf([old, ...useRelations()], spoken)}
        value={relation}
        onChange={setRelation}
      />
      <Select
        label="Direction"
        options={{ same: sentence(ends), turned: sentence(ends.toReversed()) }}
        value={way}
        onChange={setWay}
      />
      <Button tone="primary" type="submit" disabled={relation === old && way === "same"}>
        Save
      </Button>
      <Button onClick={() => send("unrelate", { source, target, relation: old })}>
        It is not so
      </Button>
      <Cancel onClick={onClose} />
    </Form>
  );
}

function Add({ entity, onClose }: { entity: Entity; onClose: () => void }) {
  const relations = useRelations();
  const [chosen, setChosen] = useState<string>();
  const [target, setTarget] = useState("");
  const query = { q: useSettled(target.trim()), limit: 20 };
  const known = useGet<Page<Entity>>("graph/entities", query).data?.items;
  const relation = chosen ?? relations[0] ?? "";
  const add = async () => {
    const body = { source: entity.id, relation, target, create: true };
    if (await decide("add it", "graph/relate", body)) onClose();
  };
  return (
    <Form class="inline-form" onSubmit={add} onCancel={onClose}>
      <Select<string>
        label={entity.name}
        options={optionsOf(relations, spoken)}
        value={relation}
        onChange={setChosen}
      />
      <TextField
        label="Whom or what"
        required
        suggestions={known?.map(({ name }) => name)}
        value={target}
        onChange={setTarget}
      />
      <Button tone="primary" type="submit">
        Add
      </Button>
      <Cancel onClick={onClose} />
    </Form>
  );
}
