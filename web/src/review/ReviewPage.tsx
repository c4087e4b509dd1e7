import type { FunctionComponent } from "preact";
import { useState } from "preact/hooks";
import { waiting } from "../state/live";
import { introduced, layout } from "../state/preferences";
import { link } from "../state/route";
import { thisWorkspace, workspaces } from "../state/workspaces";
import { Empty } from "../ui/Empty";
import { Switch } from "../ui/fields";
import { count } from "../ui/format";
import { PageHeader, Views } from "../ui/Page";
import { Time } from "../ui/Time";
import { Clusters } from "./Clusters";
import { Contradictions } from "./Contradictions";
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
  { path: "history", title: "History", Component: History },
  { path: "rules", title: "Rules", Component: Rules },
];

export function ReviewPage({ path }: { path: string[] }) {
  const view = VIEWS.find((each) => each.path === path[0]) ?? QUEUE;
  const counts: Record<string, number | undefined> = {
    "": waiting.value?.pending,
    deferred: waiting.value?.deferred,
  };
  const isNew =
    introduced.value === "no" &&
    waiting.value?.pending === 0 &&
    workspaces.value &&
    !thisWorkspace()?.memories;
  if (path[0] === "welcome" || (isNew && !path.length)) return <Welcome />;
  return (
    <>
      <PageHeader title="Review" lead={<Summary />}>
        {view.hasBulk && (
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
        views={VIEWS.map((each) => ({ ...each, count: counts[each.path] }))}
        at={view.path}
      />
      <view.Component key={path[0]} />
    </>
  );
}

function Summary() {
  const now = waiting.value;
  if (!now?.oldest_at) return <>{now ? "Nothing is waiting." : "\u00a0"}</>;
  return (
    <>
      {count(now.pending, "claim waits", "claims wait")} for you,{" "}
      {now.pending > 1 ? "the oldest for " : "for "}
      <Time at={now.oldest_at} span />.
    </>
  );
}

function Queue() {
  const empty = (
    <Empty
      title="All clear"
      actions={
        <>
          <a class="button plain" href={link("overview")}>
            Tell it something
          </a>
          <a class="button quiet" href={link("review", "low-confidence")}>
            See what flowed through
          </a>
        </>
      }
    >
      Nothing needs your consent. New claims appear here as they arrive.
    </Empty>
  );
  return (
    <>
      <Introduction />
      <Requests>
        <Proposals list="pending" empty={empty} />
      </Requests>
    </>
  );
}

function Deferred() {
  const empty = (
    <Empty title="Nothing deferred">
      Defer a claim and it rests here, until you come back or its wake-up time arrives.
    </Empty>
  );
  return <Proposals list="deferred" empty={empty} />;
}

function LowConfidence() {
  const [all, setAll] = useState(false);
  const list = all ? "unreviewed" : "low-confidence";
  const empty = (
    <Empty title="Nothing to look over">
      Passing remarks are kept without asking. They gather here, to confirm, edit or reject.
    </Empty>
  );
  return (
    <>
      <div class="toolbar">
        <label class="check">
          <input type="checkbox" checked={all} onChange={() => setAll(!all)} />
          Also show what a policy, a rule or an agent committed
        </label>
      </div>
      <Proposals key={list} list={list} empty={empty} />
    </>
  );
}
