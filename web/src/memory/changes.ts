import { call } from "../api/http";
import type { Memory, MemoryDecision } from "../api/types";
import { decisionId, perform } from "../state/actions";

const CHANGES = {
  edit: ["PATCH", "", "Edited"],
  pin: ["PATCH", "", "Pinned"],
  unpin: ["PATCH", "", "Unpinned"],
  move: ["PATCH", "", "Moved"],
  confirm: ["POST", "/confirm", "Confirmed"],
  archive: ["DELETE", "", "Archived"],
  restore: ["POST", "/restore", "Restored"],
} as const;

export const STORES = {
  core: "Core",
  semantic: "Semantic",
  procedural: "Procedural",
  episodic: "Episodic",
  vault: "Vault",
};

export function change(memory: Memory, verb: keyof typeof CHANGES, fields?: object) {
  const [method, ending, done] = CHANGES[verb];
  const body = { version: memory.version, ...fields };
  const answer = call<{ decision: MemoryDecision }>(method, `memories/${memory.id}${ending}`, {
    body,
  });
  return perform({ verb, done, subject: memory.text }, answer.then(decisionId));
}
