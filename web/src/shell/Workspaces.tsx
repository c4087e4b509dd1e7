import { ChevronsUpDown } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Workspace } from "../api/types";
import { useAutofocus } from "../hooks/useAutofocus";
import { useList } from "../hooks/useList";
import { useSettled } from "../hooks/useSettled";
import { link } from "../state/route";
import { workspace, workspaceLink } from "../state/session";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { SearchField } from "../ui/fields";
import { number } from "../ui/format";
import { Listing } from "../ui/Loading";

const NAMED = 5;
/** Only this workspace's events reload the screen, so the others are asked after. */
export const ELSEWHERE = { workspace: null, waiting: true };
export const NOW_AND_THEN = 15_000;

/** The switch between workspaces, and what waits in the others. */
export function Workspaces() {
  const [choosing, setChoosing] = useState(false);
  const busy = useList<Workspace>("workspaces", ELSEWHERE, { step: NAMED, everyMs: NOW_AND_THEN });
  const others = busy.data?.filter(({ name }) => name !== workspace) ?? [];
  return (
    <div class="workspaces">
      <Button
        icon={ChevronsUpDown}
        aria-label={`Workspace: ${workspace}`}
        onClick={() => setChoosing(true)}
      >
        <bdi>{workspace}</bdi>
      </Button>
      {others.length > 0 && (
        <nav aria-label="Waiting elsewhere">
          {others.map((each) => (
            <Choice key={each.name} of={each} />
          ))}
          <a href={link("review", "everywhere")}>All that waits…</a>
        </nav>
      )}
      {choosing && (
        <Dialog title="Workspaces" onClose={() => setChoosing(false)}>
          <WorkspaceList />
        </Dialog>
      )}
    </div>
  );
}

/** The service searches and pages, so the browser never holds them all. */
export function WorkspaceList() {
  const [q, setQ] = useState("");
  const query = { workspace: null, q: useSettled(q.trim()) };
  const found = useList<Workspace>("workspaces", query, { step: 10 });
  const field = useAutofocus<HTMLInputElement>();
  return (
    <>
      <div class="toolbar">
        <SearchField label="Find a workspace" field={field} value={q} onChange={setQ} />
      </div>
      <Listing of={found} empty={<p class="muted">No name matches.</p>}>
        {(all) => (
          <nav class="workspaces" aria-label="Workspaces">
            {all.map((each) => (
              <Choice key={each.name} of={each} />
            ))}
          </nav>
        )}
      </Listing>
    </>
  );
}

const Choice = ({ of: { name, pending, deferred } }: { of: Workspace }) => (
  <a href={workspaceLink(name)}>
    <bdi>{name}</bdi>
    <span>{pending > deferred && `${number(pending - deferred)} waiting`}</span>
  </a>
);
