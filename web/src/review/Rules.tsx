import type { Rule } from "../api/types";
import { useList } from "../hooks/useList";
import { useMayDecide } from "../hooks/useWorkspace";
import { decide } from "../state/actions";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { count, label } from "../ui/format";
import { Listing } from "../ui/Loading";
import { Panel } from "../ui/Page";
import { HoldRules } from "./HoldRules";

export const Rules = () => (
  <div class="stack">
    <HoldRules />
    <Panel
      title="Stop asking"
      lead="Approve one harmless kind of claim often enough, and memwarden offers a rule for it."
    >
      <Learned />
    </Panel>
  </div>
);

function Learned() {
  const empty = <p class="muted">None has been offered yet. It never adopts one by itself.</p>;
  return (
    <Listing of={useList<Rule>("mrq/rules")} empty={empty}>
      {(rules) => (
        <ul class="rows">
          {rules.map((rule) => (
            <li key={rule.id}>
              <div>
                <p>{rule.description}</p>
                <p class="meta">
                  <Badge tone={rule.status === "accepted" ? "good" : "neutral"}>
                    {label(rule.status)}
                  </Badge>
                  <span>after {count(rule.approvals, "approval")} in a row</span>
                </p>
              </div>
              <RuleActions rule={rule} />
            </li>
          ))}
        </ul>
      )}
    </Listing>
  );
}

export function RuleActions({ rule }: { rule: Rule }) {
  const set = (verb: string) => () => decide(`${verb} the rule`, `mrq/rules/${rule.id}/${verb}`);
  if (!useMayDecide()) return null;
  return (
    <div class="row">
      {rule.status !== "accepted" && <Button onClick={set("accept")}>Accept</Button>}
      {rule.status !== "revoked" && (
        <Button tone="quiet" onClick={set("revoke")}>
          {rule.status === "offered" ? "No, keep asking" : "Revoke"}
        </Button>
      )}
    </div>
  );
}
