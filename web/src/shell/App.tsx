import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import type { Caller } from "../api/types";
import { useGet } from "../hooks/useGet";
import { useWaiting, useWhoami } from "../hooks/useWorkspace";
import { Paused } from "../settings/PausePanel";
import { linkTo, route, scrollAsLeft } from "../state/route";
import { namedWorkspace, token, workspace, workspaceLink } from "../state/session";
import { Links } from "../ui/Citations";
import { Loading } from "../ui/Loading";
import { PageHeader } from "../ui/Page";
import { ConnectionBanner, Notices } from "./Notices";
import { pageAt, pagesFor } from "./pages";
import { Sidebar } from "./Sidebar";
import { SignIn } from "./SignIn";
import { WorkspaceList } from "./Workspaces";

export const App = () => (token.value ? <Entrance key={token.value} /> : <SignIn />);

/** What was said, and imports, are for reviewers. */
const viewersLink = (id: string) => (/^(sub|imp)_/.test(id) ? undefined : linkTo(id));

/** Lets the person in once it is known that their token opens this workspace. */
function Entrance() {
  const whoami = useWhoami();
  const counts = useGet("mrq/counts");
  const caller = whoami.data;
  const own =
    !namedWorkspace && !caller?.workspaces?.includes(workspace) && caller?.workspaces?.[0];
  useEffect(() => {
    if (own) location.replace(workspaceLink(own) + location.hash);
  }, [own]);
  if (caller && counts.data) {
    return (
      <Links.Provider value={caller.role === "reviewer" ? linkTo : viewersLink}>
        <Shell caller={caller} />
      </Links.Provider>
    );
  }
  if (own || !(whoami.error ?? counts.error)) return null;
  return (
    <main class="sign-in">
      <PageHeader title="This workspace cannot be opened" lead={<bdi>{workspace}</bdi>} />
      <Loading of={counts.error ? counts : whoami} />
      {caller && <WorkspaceList />}
    </main>
  );
}

function Shell({ caller }: { caller: Caller }) {
  const [name, ...path] = route.value;
  const pages = pagesFor(caller);
  const page = pageAt(pages, name);
  const main = useRef<HTMLElement>(null);
  const due = useWaiting()?.due;

  useEffect(() => {
    document.title = `${due ? `(${due}) ` : ""}${page.title} · memwarden`;
  }, [due, page]);

  useLayoutEffect(scrollAsLeft, [route.value]);

  return (
    <div class="shell">
      <Sidebar pages={pages} page={page} onSkip={() => main.current?.focus()} />
      <main ref={main} tabIndex={-1}>
        <ConnectionBanner />
        {caller.role === "reviewer" && <Paused />}
        <page.Component path={path} />
      </main>
      <Notices />
    </div>
  );
}
