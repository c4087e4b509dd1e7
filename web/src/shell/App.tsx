import { useEffect, useRef } from "preact/hooks";
import { get } from "../api/http";
import type { Caller } from "../api/types";
import { useLoad } from "../hooks/useLoad";
import { waiting } from "../state/live";
import { route } from "../state/route";
import { signOut, token } from "../state/session";
import { ConnectionBanner, Notices } from "./Notices";
import { pageAt } from "./pages";
import { Sidebar } from "./Sidebar";
import { SignIn } from "./SignIn";

export const App = () => (token.value ? <Shell key={token.value} /> : <SignIn />);

function Shell() {
  const [name, ...path] = route.value;
  const page = pageAt(name);
  const main = useRef<HTMLElement>(null);
  const pending = waiting.value?.pending;
  useReviewerOnly();

  useEffect(() => {
    document.title = `${pending ? `(${pending}) ` : ""}${page.title} · memwarden`;
  }, [pending, page]);

  useEffect(() => scrollTo(0, 0), [page]);

  return (
    <div class="shell">
      <Sidebar page={page} onSkip={() => main.current?.focus()} />
      <main ref={main} tabIndex={-1}>
        <ConnectionBanner />
        <page.Component path={path} />
      </main>
      <Notices />
    </div>
  );
}

function useReviewerOnly(): void {
  const role = useLoad("whoami", () => get<Caller>("whoami"), 60_000).data?.role;
  useEffect(() => {
    if (role && role !== "reviewer") {
      signOut(`That token has the role ${role}. Only a reviewer’s token can sign in here.`);
    }
  }, [role]);
}
