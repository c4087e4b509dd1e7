import type { MemoryProposal } from "../api/types";

export const isDeferred = ({ status }: MemoryProposal) => status === "DEFERRED";
export const isWaiting = (proposal: MemoryProposal) =>
  proposal.status === "PENDING" || isDeferred(proposal);
export const isRefused = ({ status }: MemoryProposal) =>
  status === "DISMISSED" || status === "REJECTED";
