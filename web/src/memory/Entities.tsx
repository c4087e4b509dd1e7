import { useState } from "preact/hooks";
import type { Entity, Memory, Subgraph } from "../api/types";
import { useGet } from "../hooks/useGet";
import { useList } from "../hooks/useList";
import { useSettled } from "../hooks/useSettled";
import { link } from "../state/route";
import { Empty } from "../ui/Empty";
import { SearchField } from "../ui/fields";
import { label } from "../ui/format";
import { Listing, Loading } from "../ui/Loading";
import { Facts, Panel } from "../ui/Page";
import { Graph } from "./Graph";
import { MemoryRows } from "./MemoryRows";

const MOST_DRAWN = 40;

export function Entities() {
  const [q, setQ] = useState("");
  const graph = useGet<Subgraph>("graph/neighbours", { limit: MOST_DRAWN });
  const listed = useList<Entity>("graph/entities", { q: useSettled(q.trim()) });
  if (!graph.data) return <Loading of={graph} />;
  if (!q && listed.data?.length === 0) {
    return <Empty title="No people or things yet">They appear as memories speak of them.</Empty>;
  }
  return (
    <div class="with-rail">
      <div class="sheet">
        <Graph of={graph.data} />
      </div>
      <section class="rail" aria-label="All entities">
        <SearchField label="Find a name" value={q} onChange={setQ} />
        <Listing of={listed} empty={<p class="muted">No name matches.</p>}>
          {(entities) => (
            <ul class="tally">
              {entities.map(({ id, name, type }) => (
                <li key={id}>
                  <a href={link("memory", "entities", id)}>{name}</a>
                  <span class="muted">{type}</span>
                </li>
              ))}
            </ul>
          )}
        </Listing>
      </section>
    </div>
  );
}

export function OneEntity({ id }: { id: string }) {
  const loaded = useGet<{ entity: Entity }>(`graph/entities/${id}`);
  const graph = useGet<Subgraph>("graph/neighbours", { entity: id, limit: MOST_DRAWN }).data;
  const memories = useList<Memory>("memories", { entity_id: id });
  const entity = loaded.data?.entity;
  if (!entity) return <Loading of={loaded} />;
  const properties = Object.entries(entity.properties).map(([name, v]) => [label(name), `${v}`]);
  return (
    <div class="stack">
      <Panel title={entity.name}>
        <Facts
          of={{
            Type: entity.type,
            "Also called": entity.aliases.join(", "),
            ...Object.fromEntries(properties),
          }}
        />
        {graph && graph.edges.length > 0 && <Graph of={graph} centre={entity.id} />}
      </Panel>
      <Listing of={memories} empty={<p class="muted">Other memories only mention it.</p>}>
        {(found) => <MemoryRows memories={found} />}
      </Listing>
    </div>
  );
}
