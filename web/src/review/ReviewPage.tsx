import type { FunctionComponent } from "preact";
import { useState } from "preact/hooks";
import { useCaller, useMayDecide, useWaiting, useWorkspace } from "../hooks/useWorkspace";
import { introduced, layout } from "../state/preferences";
import { link } from "../state/route";
import { workspace as workspaceName } from "../state/session";
import { Empty } from "../ui/Empty";
import { Check, Switch } from "../ui/fields";
import { count, number } from "../ui/format";
import { PageHeader } from "../ui/Page";
import { Time } from "../ui/Time";
import { Views } from "../ui/Views";
import { Clusters } from "./Clusters";
import { Contradictions, useContradictions } from "./Contradictions";
import { Everywhere } from "./Everywhere";
import { History } from "./History";
import { Proposals } from "./Proposals";
import { Requests } from "./Requests";
import { Rules } from "./Rules";
import { Stale } from "./Stale";
import { Introduction, Welcome } from "./Welcome";

interface ReviewView {
  path: string;
  title: string;
  Component: FunctionComponent;
  hasBulk?: boolean;
}

const QUEUE: ReviewView = { path: "", title: "Queue", Component: Queue, hasBulk: true };
const VIEWS: ReviewView[] = [
  QUEUE,
  { path: "clusters", title: "Clusters", Component: Clusters },
  { path: "deferred", title: "Deferred", Component: Deferred, hasBulk: true },
  { path: "low-confidence", title: "Low confidence", Component: LowConfidence, hasBulk: true },
  { path: "stale", title: "Stale", Component: Stale },
  { path: "contradictions", title: "Contradictions", Component: Contradictions },
  { path: "dismissed", title: "Dismissed", Component: Dismissed, hasBulk: true },
  { path: "history", title: "History", Component: History },
  { path: "rules", title: "Rules", Component: Rules },
  { path: "everywhere", title: "Everywhere", Component: Everywhere },
];

export function ReviewPage({ path }: { path: string[] }) {
  const view = VIEWS.find((each) => each.path === path[0]) ?? QUEUE;
  const [waiting, workspace, mayDecide] = [useWaiting(), useWorkspace(), useMayDecide()];
  const counts: Record<string, number | undefined> = {
    "": waiting?.due,
    deferred: waiting?.deferred,
    contradictions: useContradictions(),
  };
  const hasOthers = useCaller()?.workspaces?.length !== 1;
  const isEmpty = waiting?.pending === 0 && workspace !== undefined && !workspace?.memories;
  const isNew = introduced.value === "no" && isEmpty && !path.length;
  if (mayDecide && (path[0] === "welcome" || isNew)) return <Welcome />;
  const views = VIEWS.filter((each) => hasOthers || each.Component !== Everywhere);
  return (
    <>
      <PageHeader title="Review" lead={<Summary />}>
        {view.hasBulk && mayDecide && (
          <Switch
            label="Layout"
            hotkey="v"
            options={{ focus: "Focus", bulk: "Bulk" }}
            value={layout.value}
            onChange={(chosen) => {
              layout.value = chosen;
            }}
          />
        )}
      </PageHeader>
      <Views
        page="review"
        views={views.map((each) => ({ ...each, count: counts[each.path] }))}
        at={view.path}
      />
      <view.Component key={view.path} />
    </>
  );
}

function Summary() {
  const now = useWaiting();
  if (!now?.oldest_at) return <>{now ? "Nothing is waiting." : "\u00a0"}</>;
  if (now.deferred) {
    const due = now.due ? `${count(now.due, "claim waits", "claims wait")} for you` : "None is due";
    return <>{`${due}, and you have deferred ${number(now.deferred)}.`}</>;
  }
  return (
    <>
      {count(now.due, "claim waits", "claims wait")} for you,{" "}
      {now.due > 1 ? "the oldest for " : "for "}
      <Time at={now.oldest_at} span />.
    </>
  );
}

const To = ({ path, children }: { path: string[]; children: string }) => (
  <a class="button plain" href={link(...path)}>
    {children}
  </a>
);

function Queue() {
  const mayDecide = useMayDecide();
  const isUnknown = useWorkspace() === null && workspaceName !== "default";
  const empty = useWaiting()?.deferred ? (
    <Empty
      title="Only what you deferred is left"
      actions={<To path={["review", "deferred"]}>See what you deferred</To>}
    >
      It comes back at its wake-up time, or when you are ready.
    </Empty>
  ) : (
    <Empty
      title={isUnknown ? "No workspace has this name yet" : "All clear"}
      actions={
        <>
          {mayDecide && <To path={["overview"]}>Tell it something</To>}
          <To path={["review", "low-confidence"]}>See what flowed through</To>
        </>
      }
    >
      {isUnknown
        ? "Check its spelling. Or store something, and that makes it."
        : "Nothing needs your consent. New claims appear here as they arrive."}
    </Empty>
  );
  const proposals = <Proposals view="pending" empty={empty} />;
  if (!mayDecide) return proposals;
  return (
    <>
      <Introduction />
      <Requests>{proposals}</Requests>
    </>
  );
}

function Deferred() {
  const empty = (
    <Empty title="Nothing deferred">
      Defer a claim and it rests here, until you come back or its wake-up time arrives.
    </Empty>
  );
  return <Proposals view="deferred" empty={empty} />;
}

function Dismissed() {
  const empty = (
    <Empty title="Nothing dismissed">
      What you dismiss or reject is listed here, and can be put back in the queue.
    </Empty>
  );
  return <Proposals view="dismissed" empty={empty} />;
}

function LowConfidence() {
  const [all, setAll] = useState(false);
  const view = all ? "unreviewed" : "low-confidence";
  const empty = (
    <Empty title="Nothing to look over">
      Passing remarks are kept without asking. They gather here, to confirm, edit or reject.
    </Empty>
  );
  return (
    <>
      <div class="toolbar">
        <Check
          label="Also show what a policy, a rule or an agent committed"
          value={all}
          onChange={setAll}
        />
      </div>
      <Proposals key={view} view={view} empty={empty} />
    </>
  );
}
