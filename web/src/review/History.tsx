import { useState } from "preact/hooks";
import type { MemoryDecision } from "../api/types";
import { useList } from "../hooks/useList";
import { undo } from "../state/actions";
import { link } from "../state/route";
import { Badge, type Tone } from "../ui/Badge";
import { Button } from "../ui/Button";
import { Empty } from "../ui/Empty";
import { Select, Switch } from "../ui/fields";
import { actor } from "../ui/format";
import { Listing } from "../ui/Loading";
import { Time } from "../ui/Time";
import { pastTense } from "./wording";

const DECIDERS = { "": "Everyone", USER: "People", SYSTEM: "Automatic" };
const KINDS = ["APPROVE", "EDIT", "SUPERSEDE", "REJECT", "DISMISS", "DEFER", "MERGE", "ARCHIVE"];
const DECISIONS = {
  "": "Every decision",
  ...Object.fromEntries(KINDS.map((k) => [k, pastTense(k)])),
};
const TONES: Record<string, Tone> = {
  APPROVE: "good",
  EDIT: "good",
  SUPERSEDE: "good",
  REJECT: "high",
};

export function History() {
  const [decidedBy, setDecidedBy] = useState<keyof typeof DECIDERS>("");
  const [decision, setDecision] = useState("");
  const list = useList<MemoryDecision>("mrq/decisions", { decided_by: decidedBy, decision });
  const empty = (
    <Empty title="No decisions here">
      Every decision is listed, whether you or the gate made it, and each can be undone.
    </Empty>
  );
  return (
    <>
      <div class="toolbar">
        <Switch label="Decided by" options={DECIDERS} value={decidedBy} onChange={setDecidedBy} />
        <Select<string>
          bare
          label="Decision"
          options={DECISIONS}
          value={decision}
          onChange={setDecision}
        />
      </div>
      <Listing of={list} empty={empty}>
        {(decisions) => (
          <ul class="sheet rows">
            {decisions.map((each) => (
              <Entry key={each.id} decision={each} />
            ))}
          </ul>
        )}
      </Listing>
    </>
  );
}

function Entry({ decision }: { decision: MemoryDecision }) {
  const text = decision.edited_text ?? decision.claim_text;
  return (
    <li class={decision.undone_at ? "undone" : undefined}>
      <div>
        <p class="words" dir="auto">
          {text && decision.claim_id ? (
            <a href={link("memory", "item", decision.claim_id)}>{text}</a>
          ) : (
            text
          )}
        </p>
        <p class="meta">
          <Badge tone={TONES[decision.decision]}>{pastTense(decision.decision)}</Badge>
          <span>
            {decision.decided_by === "SYSTEM" ? "automatically" : `by ${actor(decision.actor)}`}
          </span>
          <Time at={decision.timestamp} />
          {decision.reason && <span>{decision.reason}</span>}
        </p>
      </div>
      {decision.undone_at ? (
        <span class="muted">Undone</span>
      ) : (
        <Button tone="quiet" onClick={() => undo(decision.id, text ?? undefined)}>
          Undo
        </Button>
      )}
    </li>
  );
}
