import type { MemoryProposal, Workspace } from "../api/types";
import { useList } from "../hooks/useList";
import { ELSEWHERE, NOW_AND_THEN } from "../shell/Workspaces";
import { link } from "../state/route";
import { workspaceLink } from "../state/session";
import { RiskBadge } from "../ui/Badge";
import { Empty } from "../ui/Empty";
import { count, number } from "../ui/format";
import { Listing } from "../ui/Loading";
import { Panel } from "../ui/Page";
import { Time } from "../ui/Time";

const WORKSPACES = 10;
const CARDS = 3;

/** What waits in all of a person's workspaces. A card is decided in its own. */
export function Everywhere() {
  const how = { step: WORKSPACES, everyMs: NOW_AND_THEN };
  const empty = <Empty title="All clear everywhere">Nothing waits in any workspace.</Empty>;
  return (
    <Listing of={useList<Workspace>("workspaces", ELSEWHERE, how)} empty={empty}>
      {(all) => (
        <div class="stack">
          {all.map((each) => (
            <Waiting key={each.name} of={each} />
          ))}
        </div>
      )}
    </Listing>
  );
}

function Waiting({
  of: { name, pending, deferred, forget_requests: requests },
}: {
  of: Workspace;
}) {
  const query = { workspace: name, deferred: false };
  const cards = useList<MemoryProposal>("mrq/pending", query, {
    step: CARDS,
    everyMs: NOW_AND_THEN,
  });
  const lead = [
    `${number(pending - deferred)} waiting`,
    deferred && `${number(deferred)} deferred`,
    requests && count(requests, "request to forget", "requests to forget"),
  ];
  const open = (
    <a class="button plain" href={workspaceLink(name) + link("review")}>
      Review<span class="unseen"> {name}</span>
    </a>
  );
  return (
    <Panel title={name} lead={lead.filter(Boolean).join(", ")} tools={open}>
      <Listing of={cards} empty={null}>
        {(proposals) => (
          <ul class="rows">
            {proposals.map(({ id, claim_text: text, risk_level: risk, created_at: at }) => (
              <li key={id}>
                <div>
                  <p class="words" dir="auto">
                    <a href={workspaceLink(name) + link("review", id)}>{text}</a>
                  </p>
                  <p class="meta">
                    <RiskBadge risk={risk} />
                    <Time at={at} />
                  </p>
                </div>
              </li>
            ))}
          </ul>
        )}
      </Listing>
    </Panel>
  );
}
