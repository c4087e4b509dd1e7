import { useState } from "preact/hooks";
import { patch } from "../api/http";
import type { Policy, Workspace } from "../api/types";
import { attempt } from "../state/actions";
import { workspace } from "../state/session";
import { thisWorkspace, workspaces } from "../state/workspaces";
import { label } from "../ui/format";

const POLICIES: Record<Policy, string> = {
  strict: "Asks about everything. Nothing is kept without you.",
  careful: "Keeps passing remarks, and asks about anything lasting.",
  flow: "Also keeps your own harmless facts. Sensitive or conflicting ones still wait.",
};

export function PolicyChoice() {
  const [sending, setSending] = useState<Policy>();
  const chosen = sending ?? thisWorkspace()?.policy;

  const choose = async (policy: Policy) => {
    setSending(policy);
    const answer = await attempt(
      { verb: "change the policy", done: "Policy changed", subject: label(policy) },
      patch<{ workspace: Workspace }>(`workspaces/${workspace}`, { policy }),
    );
    if (answer) {
      const others = workspaces.value?.filter(({ name }) => name !== workspace) ?? [];
      workspaces.value = [...others, answer.workspace];
    }
    setSending(undefined);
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
              onChange={() => choose(policy)}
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
