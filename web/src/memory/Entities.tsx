import { useState } from "preact/hooks";
import type { Entity, Subgraph } from "../api/types";
import { useGet } from "../hooks/useGet";
import { useList } from "../hooks/useList";
import { useSettled } from "../hooks/useSettled";
import { link } from "../state/route";
import { Empty } from "../ui/Empty";
import { SearchField } from "../ui/fields";
import { Listing, Loading } from "../ui/Loading";
import { Graph, MOST_DRAWN } from "./Graph";

const byName = (one: Entity, other: Entity) => one.name.localeCompare(other.name);

export function Entities() {
  const [q, setQ] = useState("");
  const graph = useGet<Subgraph>("graph/neighbours", { limit: MOST_DRAWN });
  const listed = useList<Entity>("graph/entities", { q: useSettled(q.trim()) }, { step: 500 });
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
            <ul class="tally names">
              {entities.toSorted(byName).map(({ id, name, type }) => (
                <li key={id}>
                  <a href={link("memory", "entities", id)} dir="auto">
                    {name}
                  </a>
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
