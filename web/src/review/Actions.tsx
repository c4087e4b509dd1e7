import { useState } from "preact/hooks";
import type { DecisionOptions, MemoryProposal } from "../api/types";
import { useAutofocus } from "../hooks/useAutofocus";
import { Button } from "../ui/Button";
import { Select } from "../ui/fields";
import { label } from "../ui/format";
import { isWaiting } from "./groups";
import type { Action } from "./wording";

const WAKE_IN_DAYS = { "0": "No set time", "1": "Tomorrow", "7": "In a week", "30": "In a month" };
const DAY_MS = 86_400_000;

interface Props {
  proposal: MemoryProposal;
  onAct: (action: Action, options: DecisionOptions) => void;
  onOpen: (form: "edit" | "split") => void;
}

export function Actions({ proposal, onAct, onOpen }: Props) {
  const [noting, setNoting] = useState(false);
  const [reason, setReason] = useState("");
  const [days, setDays] = useState<keyof typeof WAKE_IN_DAYS>("0");
  const { cites, conflicts, suggestion } = proposal;
  const [flipped, setFlipped] = useState<string[]>([]);
  // As in the ledger, other proposals are left to their own cards while there is a memory.
  const byDefault = (isMemory: boolean) => isMemory || !conflicts.some((c) => c.is_memory);
  const picked = conflicts.filter((c) => byDefault(c.is_memory) !== flipped.includes(c.id));
  const flip = (id: string) =>
    setFlipped(flipped.includes(id) ? flipped.filter((each) => each !== id) : [...flipped, id]);
  const waits = isWaiting(proposal);
  const replaces = suggestion?.action === "supersede" && conflicts.length > 0;

  const merged = replaces ? suggestion.text : null;
  const refines = cites.some((c) => c.replaces) && suggestion !== null && !conflicts.length;
  const rivals = { claim_ids: picked.map(({ id }) => id) };

  const act = (action: Action, given?: DecisionOptions) => () => {
    const options: DecisionOptions = { ...given, reason: reason.trim() || undefined };
    if (action === "defer" && days !== "0") {
      options.wake_at = new Date(Date.now() + Number(days) * DAY_MS).toISOString();
    }
    onAct(action, options);
  };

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
          <Reason value={reason} onChange={setReason} />
          {waits && (
            <Select
              label="If deferred, wake it"
              options={WAKE_IN_DAYS}
              value={days}
              onChange={setDays}
            />
          )}
        </div>
      )}
      {conflicts.length > 1 && (
        <fieldset class="rivals">
          <legend>Which do you mean?</legend>
          {conflicts.map((other) => (
            <label key={other.id} dir="auto">
              <input
                type="checkbox"
                checked={picked.includes(other)}
                onChange={() => flip(other.id)}
              />{" "}
              {other.text}
            </label>
          ))}
        </fieldset>
      )}
      <div class="actions">
        {merged && (
          <Button tone="primary" hotkey="i" onClick={act("supersede", { new_text: merged })}>
            Replace, in these words
          </Button>
        )}
        {picked.length > 0 && (
          <Button
            tone={replaces && !merged ? "primary" : "plain"}
            hotkey="s"
            onClick={act("supersede", rivals)}
          >
            Replace: {picked.length > 1 ? `${picked.length} claims` : picked[0]?.text}
          </Button>
        )}
        <Button tone={conflicts.length ? "plain" : "primary"} hotkey="a" onClick={act("approve")}>
          {conflicts.length ? "Approve, keep both" : "Approve"}
        </Button>
        {waits && picked.length > 0 && (
          <Button hotkey="c" onClick={act("contradict", rivals)}>
            Record contradiction
          </Button>
        )}
        {waits && (refines || picked.length > 0) && (
          <Button hotkey="o" onClick={act("compatible", refines ? {} : rivals)}>
            {refines ? "Keep both" : "Not a conflict"}
          </Button>
        )}
        {conflicts.length > 0 && <span class="break" />}
        <Button hotkey="e" onClick={() => onOpen("edit")}>
          Edit
        </Button>
        <Button hotkey="r" onClick={act("reject")}>
          Reject
        </Button>
        {waits && (
          <Button hotkey="d" onClick={act("defer")}>
            Defer
          </Button>
        )}
        <span class="spring" />
        {waits && (
          <Button tone="quiet" hotkey="p" onClick={() => onOpen("split")}>
            Split
          </Button>
        )}
        <Button tone="quiet" hotkey="x" onClick={act("dismiss")}>
          Dismiss
        </Button>
        <Button tone="quiet" hotkey="n" aria-expanded={noting} onClick={() => setNoting(!noting)}>
          Note
        </Button>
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
