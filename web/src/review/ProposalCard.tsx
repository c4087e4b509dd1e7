import { useState } from "preact/hooks";
import type { DecisionOptions, MemoryProposal } from "../api/types";
import { decide } from "../state/actions";
import { Badge, Ends, RiskBadge } from "../ui/Badge";
import { ClaimEditor } from "../ui/ClaimEditor";
import { Switch } from "../ui/fields";
import { day, label } from "../ui/format";
import { Time } from "../ui/Time";
import { Actions } from "./Actions";
import { Card } from "./Desk";
import { Grounds } from "./Grounds";
import { isDeferred, isWaiting } from "./groups";
import { SplitEditor } from "./SplitEditor";
import type { Deck } from "./useDeck";
import { type Action, wordsFor } from "./wording";

export function ProposalCard({
  proposal,
  deck,
}: {
  proposal: MemoryProposal;
  deck: Deck<MemoryProposal>;
}) {
  const [form, setForm] = useState<"edit" | "split">();
  const { id, version, claim_text: text } = proposal;
  const proposed = proposal.metadata.everywhere;
  const [everywhere, setEverywhere] = useState(proposed);
  const close = () => setForm(undefined);

  const send = (action: Action, options?: DecisionOptions) =>
    decide(wordsFor(action, options?.new_text ?? text), `mrq/proposals/${id}/${action}`, {
      version,
      ...options,
      ...(everywhere !== proposed && { metadata: { ...options?.metadata, everywhere } }),
    });
  const act = (action: Action, options?: DecisionOptions) =>
    deck.takeOut([proposal], send(action, options), action === "compatible");
  // A form stays until its answer has come, so that a refusal loses nothing that was typed.
  const submit = async (action: Action, options: DecisionOptions) => {
    const decision = send(action, options);
    if (await decision) await deck.takeOut([proposal], decision);
  };

  return (
    <Card
      deck={deck}
      tone={proposal.risk_level.toLowerCase()}
      top={<Standing proposal={proposal} />}
      actions={!form && <Actions proposal={proposal} onAct={act} onOpen={setForm} />}
    >
      {form === "edit" ? (
        <ClaimEditor
          text={text}
          confidence={proposal.confidence}
          metadata={proposal.metadata}
          end={proposal.valid_until}
          suggested={proposal.suggestion?.text}
          submit="Save and approve"
          onSave={(edit) => submit(Object.keys(edit).length ? "edit" : "approve", edit)}
          onCancel={close}
        />
      ) : (
        <h2 class={`claim ${text.length > 200 ? "long" : ""}`} dir="auto">
          {text}
        </h2>
      )}
      {everywhere !== null && (
        <Switch
          label="Where it holds"
          hotkey="w"
          options={{ here: "This project", everywhere: "Every project" }}
          value={everywhere ? "everywhere" : "here"}
          onChange={(chosen) => setEverywhere(chosen === "everywhere")}
        />
      )}
      {form === "split" && (
        <SplitEditor
          parts={proposal.suggestion?.parts.length ? proposal.suggestion.parts : [text, ""]}
          onSave={(texts) => submit("split", { texts })}
          onCancel={close}
        />
      )}
      <Grounds
        proposal={proposal}
        onReplace={(other) => act("supersede", { claim_ids: [other] })}
      />
    </Card>
  );
}

const Standing = ({ proposal }: { proposal: MemoryProposal }) => (
  <>
    <RiskBadge risk={proposal.risk_level} />
    {isDeferred(proposal) && (
      <Badge>Deferred{proposal.wake_at && ` until ${day(proposal.wake_at)}`}</Badge>
    )}
    <Ends at={proposal.valid_until} />
    <span>{label(proposal.kind)}</span>
    <span>
      {isWaiting(proposal) ? "waiting " : "kept "}
      <Time at={proposal.created_at} span={isWaiting(proposal)} />
    </span>
  </>
);
