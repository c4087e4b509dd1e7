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
  const { conflicts, suggestion } = proposal;
  const waits = isWaiting(proposal);
  const replaces = suggestion?.action === "supersede" && conflicts.length > 0;

  const act = (action: Action) => () => {
    const options: DecisionOptions = { reason: reason.trim() || undefined };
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
          {suggestion.reason}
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
      <div class="actions">
        {conflicts.length > 0 && (
          <Button tone={replaces ? "primary" : "plain"} hotkey="s" onClick={act("supersede")}>
            Replace: {replaced(proposal)}
          </Button>
        )}
        <Button tone={conflicts.length ? "plain" : "primary"} hotkey="a" onClick={act("approve")}>
          {conflicts.length ? "Approve, keep both" : "Approve"}
        </Button>
        {waits && conflicts.length > 0 && (
          <Button hotkey="c" onClick={act("contradict")}>
            Record contradiction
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

/** As in the ledger: memories are replaced, and other proposals only if there is no memory. */
function replaced({ conflicts }: MemoryProposal): string {
  const memories = conflicts.filter((other) => other.is_memory);
  const rivals = memories.length ? memories : conflicts;
  return rivals.length > 1 ? `${rivals.length} claims` : (rivals[0]?.text ?? "");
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
