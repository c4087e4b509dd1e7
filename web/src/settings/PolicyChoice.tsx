import { patch } from "../api/http";
import type { Policy } from "../api/types";
import { useWorkspace } from "../hooks/useWorkspace";
import { attempt } from "../state/actions";
import { workspace } from "../state/session";
import { label } from "../ui/format";

const POLICIES: Record<Policy, string> = {
  strict: "Asks about everything. Nothing is kept without you.",
  careful: "Keeps passing remarks, and asks about anything lasting.",
  flow: "Also keeps your own harmless facts. Sensitive or conflicting ones still wait.",
};

export const configure = (change: object, name = workspace) =>
  patch(`workspaces/${encodeURIComponent(name)}`, change);

export function PolicyChoice() {
  const chosen = useWorkspace()?.policy;
  const choose = (policy: Policy) => (event: Event) => {
    // The dot moves when the service has the new policy.
    event.preventDefault();
    const words = { verb: "change the policy", done: "Policy changed", subject: label(policy) };
    void attempt(words, configure({ policy }));
  };
  return (
    <fieldset class="choices" aria-label="Policy">
      {(Object.entries(POLICIES) as [Policy, string][]).map(([policy, meaning]) => (
        <label key={policy} class="choice">
          <strong>
            <input
              type="radio"
              name="policy"
              checked={policy === chosen}
              onClick={choose(policy)}
            />
            {label(policy)}
            {policy === "careful" && <em>recommended</em>}
          </strong>
          <span>{meaning}</span>
        </label>
      ))}
    </fieldset>
  );
}
