import type { Health } from "../api/types";
import { useGet } from "../hooks/useGet";
import { link } from "../state/route";
import { Bar } from "../ui/Confidence";
import { label, number } from "../ui/format";
import { Loading } from "../ui/Loading";
import { PageHeader, Panel, Tally } from "../ui/Page";
import { Views } from "../ui/Views";
import { Runs } from "./Runs";

const VIEWS = [
  { path: "", title: "Health" },
  { path: "hygiene", title: "Hygiene" },
  { path: "reflection", title: "Reflection" },
];

export function UpkeepPage({ path: [view] }: { path: string[] }) {
  const kind = view === "hygiene" || view === "reflection" ? view : undefined;
  return (
    <>
      <PageHeader title="Upkeep" lead="Trivia fades away by itself. What you approved stays." />
      <Views page="upkeep" views={VIEWS} at={kind ?? ""} />
      {kind ? <Runs key={kind} kind={kind} /> : <Checkup />}
    </>
  );
}

function Checkup() {
  const loaded = useGet<{ health: Health }>("upkeep/health");
  const health = loaded.data?.health;
  if (!health) return <Loading of={loaded} />;
  const figures = [
    ["Current memories", health.memories, link("memory")],
    ["Expired", health.expired, link("review", "stale")],
    ["Contradictions", health.contradictions, link("review", "contradictions")],
    ["Archived", health.archived, link("memory", "archived")],
  ] as const;
  return (
    <div class="stack">
      <div class="tiles">
        {figures.map(([name, value, href]) => (
          <a key={name} class="tile" href={href}>
            <span>{name}</span>
            <strong>{number(value)}</strong>
          </a>
        ))}
      </div>
      <div class="pair">
        <Panel title="Decay" lead="A memory ranks lower as it goes unused. Recalling it renews it.">
          <dl class="bands">
            {Object.entries(health.by_band).map(([band, size]) => (
              <div key={band}>
                <dt>{band === "archived" ? "Faded away" : label(band)}</dt>
                <dd>
                  <Bar share={size / (health.memories || 1)} />
                  {number(size)}
                </dd>
              </div>
            ))}
          </dl>
        </Panel>
        <Panel title="Stores" lead="Core memory fades slowest, and the vault not at all.">
          <Tally
            of={Object.entries(health.by_store).map(([store, size]) => [label(store), size])}
          />
        </Panel>
      </div>
    </div>
  );
}
