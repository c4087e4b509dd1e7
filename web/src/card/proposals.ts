import { nullIfMissing } from "../api/errors";
import type { MemoryProposal } from "../api/types";
import { isRefused, isWaiting } from "./status";
import type { Kind } from "./useDeck";

export type ViewName = "pending" | "deferred" | "low-confidence" | "unreviewed" | "dismissed";

/** As in "Could not replace", where the action's own name would not do. */
export const VERBS: Record<string, string> = {
  supersede: "replace",
  contradict: "record the contradiction",
  compatible: "clear the conflict",
};

/** How a deck treats the proposals of a view. */
export const proposalsOf = (
  view: ViewName,
  fetchOne: (id: string) => Promise<{ proposal: MemoryProposal }>,
): Kind<MemoryProposal> => ({
  idOf: ({ id }) => id,
  holds: ({ id }, proposalId) => id === proposalId,
  essence: (each) => [
    [each.claim_text, each.risk_level, each.status, each.valid_until],
    [...each.conflicts, ...each.cites].map(({ text }) => text),
  ],
  lookUp: async (id) => (await fetchOne(id).catch(nullIfMissing))?.proposal ?? null,
  isOpen(now, seen) {
    if (view === "pending" || view === "deferred") return isWaiting(now);
    if (view === "dismissed") return isRefused(now);
    return now.claim_id !== null && now.decision_id === seen.decision_id;
  },
});
