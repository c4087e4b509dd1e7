import type { MemoryProposal } from "../api/types";
import { label } from "../ui/format";

export const isDeferred = ({ status }: MemoryProposal) => status === "DEFERRED";
export const isWaiting = (proposal: MemoryProposal) =>
  proposal.status === "PENDING" || isDeferred(proposal);

export function groupOf(proposal: MemoryProposal): string {
  if (!isWaiting(proposal)) return "Kept without asking";
  return isDeferred(proposal) ? "Deferred" : `${label(proposal.risk_level)} risk`;
}
