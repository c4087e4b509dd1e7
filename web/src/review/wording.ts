import type { Wording } from "../state/actions";

const DONE = {
  approve: "Approved",
  edit: "Edited and approved",
  reject: "Rejected",
  defer: "Deferred",
  supersede: "Replaced",
  contradict: "Recorded as a contradiction",
  compatible: "Not a conflict",
  dismiss: "Dismissed",
  split: "Split",
  restore: "Restored",
  merge: "Merged",
  resolve: "Resolved",
  archive: "Archived",
  change: "Changed",
};

export type Action = keyof typeof DONE;

export const wordsFor = (action: Action, subject: string): Wording => ({
  verb: action,
  done: DONE[action],
  subject,
});

export const pastTense = (decision: string) => DONE[decision.toLowerCase() as Action] ?? decision;
