import type { Import } from "../api/types";
import { useList } from "../hooks/useList";
import { link } from "../state/route";
import { workspaceLink } from "../state/session";
import { Callout } from "../ui/Callout";
import { count } from "../ui/format";
import { Listing } from "../ui/Loading";
import { Panel } from "../ui/Page";
import { Time } from "../ui/Time";

/** Leads to the other imports of the same source in which something is still undecided. */
export function Earlier({ of }: { of: Import }) {
  const isAlike = ({ id, source_ids: sources, created_at: at }: Import) =>
    of.earlier_import_ids.includes(id) ||
    (at < of.created_at && sources.some((source) => of.source_ids.includes(source)));
  const all = useList<Import>("harvest/imports").data ?? [];
  return (
    <>
      {all
        .filter((other) => other.open_count && isAlike(other))
        .map(({ id, name, open_count: open, created_at: at }) => (
          <Callout
            key={id}
            tone="medium"
            actions={
              <a class="button plain" href={link("import", id)}>
                Go on with that one
              </a>
            }
          >
            You dropped <bdi>{name}</bdi> before (<Time at={at} />
            ). {count(open, "undecided item waits", "undecided items wait")} there, with your ticks
            and edits.
          </Callout>
        ))}
    </>
  );
}

/** Leads to the imports that a dump of several users made in their workspaces. */
export function Users({ of }: { of: Import }) {
  const made = useList<Import>(
    `harvest/imports/${of.id}/users`,
    {},
    { enabled: of.user_count > 0 },
  );
  if (!of.user_count) return null;
  return (
    <Panel title={count(of.user_count, "user")} lead="Each has a preview in their own workspace.">
      <Listing of={made} empty={null}>
        {(all) => (
          <ul class="rows">
            {all.map(({ id, workspace }) => (
              <li key={id}>
                <a href={workspaceLink(workspace) + link("import", id)} dir="auto">
                  {workspace}
                </a>
              </li>
            ))}
          </ul>
        )}
      </Listing>
    </Panel>
  );
}
