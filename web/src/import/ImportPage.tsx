import { useEffect, useState } from "preact/hooks";
import type { Import } from "../api/types";
import { useGet } from "../hooks/useGet";
import { useList } from "../hooks/useList";
import { link } from "../state/route";
import { Badge } from "../ui/Badge";
import { count } from "../ui/format";
import { Loading, More } from "../ui/Loading";
import { PageHeader, Panel } from "../ui/Page";
import { Time } from "../ui/Time";
import { DropZone } from "./DropZone";
import { NothingFound } from "./Outcomes";
import { Preview } from "./Preview";
import { Underway } from "./Underway";
import { statusOf } from "./wording";

export const ImportPage = ({ path: [id] }: { path: string[] }) =>
  id ? <OneImport key={id} id={id} /> : <Start />;

function Start() {
  const earlier = useList<Import>("harvest/imports");
  return (
    <>
      <PageHeader
        title="Import"
        lead="You see all that was found before any of it is remembered."
      />
      <div class="stack">
        <DropZone />
        {Boolean(earlier.data?.length) && (
          <Panel title="Earlier imports">
            <ul class="rows">
              {earlier.data?.map((each) => (
                <li key={each.id}>
                  <div>
                    <a href={link("import", each.id)} dir="auto">
                      {each.name}
                    </a>
                    <p class="meta">
                      <Time at={each.created_at} />
                      <span>{count(each.item_count, "item")}</span>
                    </p>
                  </div>
                  <Badge tone={statusOf(each).tone}>{statusOf(each).name}</Badge>
                </li>
              ))}
            </ul>
            <More of={earlier} />
          </Panel>
        )}
      </div>
    </>
  );
}

function OneImport({ id }: { id: string }) {
  // Progress is asked for, since a stream of its own would take one of the browser's connections.
  const [everyMs, setEveryMs] = useState<number>();
  const loaded = useGet<{ import: Import }>(`harvest/imports/${id}`, undefined, { everyMs });
  const found = loaded.data?.import;
  useEffect(() => setEveryMs(found?.status === "processing" ? 1000 : undefined), [found?.status]);
  if (!found) {
    return (
      <>
        <PageHeader title="Import" />
        <Loading of={loaded} />
      </>
    );
  }
  if (found.status === "processing") return <Underway of={found} />;
  return found.item_count ? <Preview of={found} /> : <NothingFound of={found} />;
}
