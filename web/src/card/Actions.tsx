import { useState } from "preact/hooks";
import type { ConflictingClaim, DecisionOptions, MemoryProposal } from "../api/types";
import { useAutofocus } from "../hooks/useAutofocus";
import { Button } from "../ui/Button";
import { Switch } from "../ui/fields";
import { fromNow, label } from "../ui/format";
import { isWaiting } from "./status";

export type Action =
  | "approve"
  | "edit"
  | "reject"
  | "defer"
  | "supersede"
  | "contradict"
  | "compatible"
  | "dismiss"
  | "split"
  | "restore";
export type FormName = "edit" | "details" | "split";

const WAKE_IN_DAYS = { "0": "No set time", "1": "Tomorrow", "7": "In a week", "30": "In a month" };

/** Isolated, so that right-to-left words do not reorder those around them. */
export const replacing = (others: { text: string }[]) =>
  others.length > 1 ? `${others.length} claims` : `\u2068${others[0]?.text}\u2069`;

interface Props {
  proposal: MemoryProposal;
  picked: ConflictingClaim[];
  reason: string;
  onReason: (reason: string) => void;
  onAct: (action: Action, options?: DecisionOptions) => unknown;
  onOpen: (form: FormName) => void;
  decidesNow?: boolean;
}

export function Actions(props: Props) {
  const { proposal, picked, reason, onReason, onAct, onOpen } = props;
  const [noting, setNoting] = useState(reason !== "");
  const [days, setDays] = useState<keyof typeof WAKE_IN_DAYS>("0");
  const { cites, conflicts, suggestion } = proposal;
  const waits = isWaiting(proposal);
  const replaces = suggestion?.action === "supersede" && conflicts.length > 0;
  const merged = replaces && picked.length > 0 ? suggestion.text : null;
  const refined = waits && !conflicts.length ? cites.filter((each) => each.replaces) : [];
  const refines = refined.length > 0 && suggestion !== null;
  const rivals = { claim_ids: picked.map(({ id }) => id) };
  const act = (action: Action, options?: DecisionOptions) => () => onAct(action, options);

  return (
    <>
      {waits && suggestion && (
        <p class="suggestion">
          <strong>
            Suggested: {suggestion.action === "supersede" ? "Replace" : label(suggestion.action)}.
          </strong>{" "}
          {suggestion.reason} {merged && <q dir="auto">{merged}</q>}
        </p>
      )}
      {noting && (
        <div class="inline-form">
          <Reason value={reason} onChange={onReason} />
          {waits && (
            <div class="field">
              <span>If deferred, wake it</span>
              <Switch label="Wake it" options={WAKE_IN_DAYS} value={days} onChange={setDays} />
            </div>
          )}
        </div>
      )}
      <div class="actions">
        {merged && (
          <Button
            tone="primary"
            hotkey="i"
            onClick={act("supersede", { ...rivals, new_text: merged })}
          >
            Replace, in these words
          </Button>
        )}
        {picked.length > 0 && (
          <Button
            tone={replaces && !merged ? "primary" : "plain"}
            hotkey="s"
            onClick={act("supersede", rivals)}
          >
            Replace: {replacing(picked)}
          </Button>
        )}
        <Button tone={conflicts.length ? "plain" : "primary"} hotkey="a" onClick={act("approve")}>
          Approve{conflicts.length > 0 && ", keep both"}
          {refined.length > 0 && `, in place of: ${replacing(refined)}`}
        </Button>
        {waits && picked.length > 0 && !props.decidesNow && (
          <Button hotkey="c" onClick={act("contradict", rivals)}>
            Record contradiction
          </Button>
        )}
        {waits && (refines || picked.length > 0) && (
          <Button hotkey="o" onClick={act("compatible", refines ? {} : rivals)}>
            {refines ? "Keep both" : "Not a conflict"}
          </Button>
        )}
        {conflicts.length + refined.length > 0 && <span class="break" />}
        <Button hotkey="e" onClick={() => onOpen("edit")}>
          Edit
        </Button>
        <Button hotkey="r" onClick={act("reject")}>
          Reject
        </Button>
        {waits && (
          <Button hotkey="d" onClick={() => onAct("defer", { wake_at: fromNow(+days * 86_400) })}>
            Defer
          </Button>
        )}
        <div class="lesser">
          {waits && (
            <Button tone="quiet" hotkey="p" onClick={() => onOpen("split")}>
              Split
            </Button>
          )}
          <Button tone="quiet" hotkey="x" onClick={act("dismiss")}>
            Dismiss
          </Button>
          <Button tone="quiet" hotkey="m" onClick={() => onOpen("details")}>
            Tags
          </Button>
          <Button tone="quiet" hotkey="n" aria-expanded={noting} onClick={() => setNoting(!noting)}>
            Note
          </Button>
        </div>
      </div>
    </>
  );
}

/** Enter leaves the field, so that the next key decides. */
function Reason({ value, onChange }: { value: string; onChange: (value: string) => void }) {
  return (
    <label class="field">
      <span>Reason, kept with your decision</span>
      <input
        ref={useAutofocus<HTMLInputElement>()}
        type="text"
        dir="auto"
        maxLength={2000}
        value={value}
        onInput={(event) => onChange(event.currentTarget.value)}
        onKeyDown={({ key, currentTarget }) =>
          ["Enter", "Escape"].includes(key) && currentTarget.blur()
        }
      />
    </label>
  );
}
