import type { ComponentChildren } from "preact";
import type { Page } from "../api/http";
import type { Group, ServiceStatus } from "../api/types";
import { useGet } from "../hooks/useGet";
import { useWaiting, useWorkspace } from "../hooks/useWorkspace";
import { connected } from "../state/live";
import { link } from "../state/route";
import { RiskBadge } from "../ui/Badge";
import { Callout } from "../ui/Callout";
import { count, number } from "../ui/format";
import { PageHeader } from "../ui/Page";
import { Time } from "../ui/Time";
import { Failures } from "./Failures";
import { FlowChart } from "./FlowChart";
import { Tell } from "./Tell";

export function OverviewPage() {
  const { data, error } = useGet<ServiceStatus>("status", undefined, { everyMs: 10_000 });
  const isAway = error !== undefined || !connected.value;
  const status = isAway ? undefined : data;
  const owed = Object.values(status?.backlog ?? {}).reduce((sum, each) => sum + each, 0);
  const pace = owed ? `${count(owed, "piece")} of work under way.` : "The pipeline is keeping up.";
  return (
    <>
      <PageHeader
        title="Overview"
        lead={isAway ? "The service cannot be reached." : status?.ready ? pace : "\u00a0"}
      />
      <div class="stack">
        {status && !status.ready && (
          <Callout tone="medium">
            Waiting for {status.missing.join(" and ")}. What you send is kept, and read later.
          </Callout>
        )}
        {status?.problems.map((problem) => (
          <Callout key={problem} tone="medium">
            <strong>Running without a model.</strong> {problem}
          </Callout>
        ))}
        <Tell />
        <Figures />
        <FlowChart />
        <Failures />
      </div>
    </>
  );
}

function Figures() {
  const now = useWaiting();
  const due = useGet<Page<Group>>("mrq/outline", { view: "pending" }).data?.items;
  return (
    <div class="tiles">
      {(["HIGH", "MEDIUM"] as const).map((risk) => (
        <Figure
          key={risk}
          to="review"
          value={number(due?.find((group) => group.risk_level === risk)?.size ?? 0)}
        >
          <RiskBadge risk={risk} /> waiting
        </Figure>
      ))}
      <Figure to="review" value={now?.oldest_at ? <Time at={now.oldest_at} span /> : "None"}>
        Longest wait
      </Figure>
      <Figure to="memory" value={number(useWorkspace()?.memories ?? 0)}>
        Memories
      </Figure>
    </div>
  );
}

const Figure = (props: { to: string; value: ComponentChildren; children: ComponentChildren }) => (
  <a class="tile" href={link(props.to)}>
    <span>{props.children}</span>
    <strong>{props.value}</strong>
  </a>
);
