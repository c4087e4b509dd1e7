import { useState } from "preact/hooks";
import type { ConflictingClaim } from "../api/types";
import { Check } from "../ui/fields";

/** The conflicts that a decision is to be about. */
export function useRivals(all: ConflictingClaim[]) {
  const [chosen, setChosen] = useState<Record<string, boolean>>({});
  // As in the ledger, other proposals are left to their own cards while there is a memory.
  const byDefault = (each: ConflictingClaim) => each.is_memory || !all.some((c) => c.is_memory);
  const picked = all.length > 1 ? all.filter((each) => chosen[each.id] ?? byDefault(each)) : all;
  const pick = (id: string, on: boolean) => setChosen({ ...chosen, [id]: on });
  return { all, picked, ids: picked.map(({ id }) => id), pick };
}

export const Rivals = ({ all, picked, pick }: ReturnType<typeof useRivals>) =>
  all.length > 1 ? (
    <fieldset class="rivals">
      <legend>Which do you mean?</legend>
      {all.map((other) => (
        <Check
          key={other.id}
          label={other.text}
          value={picked.includes(other)}
          onChange={(on) => pick(other.id, on)}
        />
      ))}
    </fieldset>
  ) : null;
