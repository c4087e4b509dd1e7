/** A proposal and the ways to decide it. It knows of no router, token or service. */

import { useState } from "preact/hooks";
import type { DecisionOptions, MemoryProposal } from "../api/types";
import { useBusy } from "../hooks/useBusy";
import { Badge, Ends, RiskBadge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { ClaimEditor } from "../ui/ClaimEditor";
import { Switch } from "../ui/fields";
import { day, label } from "../ui/format";
import { Time } from "../ui/Time";
import { type Action, Actions, type FormName, replacing } from "./Actions";
import { Claim, Frame, type Surround } from "./Frame";
import { Grounds } from "./Grounds";
import { Rivals, useRivals } from "./Rivals";
import { SplitEditor } from "./SplitEditor";
import { isDeferred, isRefused, isWaiting } from "./status";

interface Props extends Surround {
  proposal: MemoryProposal;
  /**
   * To be posted to `mrq/proposals/{id}/{action}`; `options` holds the version on the card.
   * Resolves to whether it was saved. Without it, the card is only to be read.
   */
  onDecide?: (action: Action, options: DecisionOptions) => Promise<boolean>;
  /** Told when a form opens or closes, so that the page can keep the card from being left. */
  onEditing?: (editing: boolean) => void;
  /** A conflict cannot be put on record for later. */
  decidesNow?: boolean;
}

/** Give it the proposal's id as its `key`, so that nothing typed on one card reaches the next. */
export function ProposalCard({ proposal, onDecide, onEditing, decidesNow, ...surround }: Props) {
  const { version, claim_text: text, conflicts, suggestion } = proposal;
  const proposed = proposal.metadata.everywhere;
  const [form, setForm] = useState<FormName>();
  const [reason, setReason] = useState("");
  const [everywhere, setEverywhere] = useState(proposed);
  const [sending, send] = useBusy();
  const rivals = useRivals(conflicts);
  const busy = sending || surround.busy;

  const open = (name?: FormName) => {
    setForm(name);
    onEditing?.(Boolean(name));
  };
  // A form stays until its answer has come, so that a refusal loses nothing that was typed.
  const act = (action: Action, given?: DecisionOptions) =>
    send(async () => {
      const scope = everywhere !== proposed && { metadata: { ...given?.metadata, everywhere } };
      const options = { version, reason: reason.trim() || undefined, ...given, ...scope };
      if (await onDecide?.(action, options)) open();
    });
  const save = (edit: DecisionOptions, choice: string) =>
    choice === "replace"
      ? act("supersede", { ...edit, claim_ids: rivals.ids })
      : act(Object.keys(edit).length ? "edit" : "approve", edit);

  // Enter takes the first, so replacing comes first only where it is what the card suggests.
  const replace = rivals.ids.length > 0 && {
    replace: `Save and replace: ${replacing(rivals.picked)}`,
  };
  const keep = { approve: conflicts.length ? "Save, keep both" : "Save and approve" };

  const actions = isRefused(proposal) ? (
    <div class="actions">
      <Button tone="primary" onClick={() => act("restore")}>
        Restore
      </Button>
    </div>
  ) : (
    <>
      <Rivals {...rivals} />
      {!form && (
        <Actions
          proposal={proposal}
          picked={rivals.picked}
          reason={reason}
          onReason={setReason}
          onAct={act}
          onOpen={open}
          decidesNow={decidesNow}
        />
      )}
    </>
  );
  return (
    <Frame
      {...surround}
      busy={busy}
      tone={proposal.risk_level.toLowerCase()}
      top={<Standing proposal={proposal} />}
      actions={onDecide && (!form || (form !== "split" && conflicts.length > 1)) && actions}
    >
      {form === "edit" || form === "details" ? (
        <ClaimEditor
          text={text}
          confidence={proposal.confidence}
          metadata={proposal.metadata}
          end={proposal.valid_until}
          suggested={suggestion?.text}
          showDetails={form === "details"}
          submit={
            suggestion?.action === "supersede" ? { ...replace, ...keep } : { ...keep, ...replace }
          }
          onSave={save}
          onCancel={() => open()}
        />
      ) : (
        <Claim text={text} />
      )}
      {everywhere !== null && onDecide && (
        <div class="meta">
          <Switch
            label="Where it holds"
            hotkey="w"
            options={{ here: "This project", everywhere: "Every project" }}
            value={everywhere ? "everywhere" : "here"}
            onChange={(chosen) => setEverywhere(chosen === "everywhere")}
          />
          {everywhere ? "It is about you." : "It is about the project."}
        </div>
      )}
      {form === "split" && (
        <SplitEditor
          parts={suggestion?.parts.length ? suggestion.parts : [text, ""]}
          onSave={(texts) => act("split", { texts })}
          onCancel={() => open()}
        />
      )}
      <Grounds
        proposal={proposal}
        onReplace={
          onDecide && !(form || busy || surround.news || isRefused(proposal))
            ? (other) => act("supersede", { claim_ids: [other] })
            : undefined
        }
      />
    </Frame>
  );
}

function Standing({ proposal }: { proposal: MemoryProposal }) {
  const waits = isWaiting(proposal);
  return (
    <>
      <RiskBadge risk={proposal.risk_level} />
      {isDeferred(proposal) && (
        <Badge>Deferred{proposal.wake_at && ` until ${day(proposal.wake_at)}`}</Badge>
      )}
      {isRefused(proposal) && <Badge tone="high">{label(proposal.status)}</Badge>}
      <Ends at={proposal.valid_until} />
      <span>{label(proposal.kind)}</span>
      <span>
        {waits ? "waiting " : "arrived "}
        <Time at={proposal.created_at} span={waits} />
      </span>
    </>
  );
}
