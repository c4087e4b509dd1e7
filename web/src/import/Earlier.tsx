import type { Import } from "../api/types";
import { useList } from "../hooks/useList";
import { link } from "../state/route";
import { Callout } from "../ui/Callout";
import { count } from "../ui/format";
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
