import { call } from "../api/http";
import type { Memory } from "../api/types";
import { perform } from "../state/actions";

const CHANGES = {
  edit: ["PATCH", ""],
  pin: ["PATCH", ""],
  unpin: ["PATCH", ""],
  move: ["PATCH", ""],
  confirm: ["POST", "/confirm"],
  archive: ["DELETE", ""],
  restore: ["POST", "/restore"],
} as const;

export const STORES: Record<string, string> = {
  core: "Core",
  semantic: "Semantic",
  procedural: "Procedural",
  episodic: "Episodic",
  vault: "Vault",
};

/** Changes the memory as the person saw it. If it is another by now, the service refuses. */
export function change(seen: Memory, verb: keyof typeof CHANGES, fields?: object) {
  const [method, ending] = CHANGES[verb];
  const body = { version: seen.version, ...fields };
  return perform(verb, call(method, `memories/${seen.id}${ending}`, { body }));
}
