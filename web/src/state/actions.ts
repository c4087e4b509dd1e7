import { signal } from "@preact/signals";
import { post } from "../api/http";
import type { MemoryDecision } from "../api/types";
import { refresh, revision } from "./live";
import { fail, tell } from "./notices";

/** How an action is spoken of: "Could not {verb}", and "{done}: {subject}". */
export interface Wording {
  verb: string;
  done: string;
  subject?: string;
}

interface Step extends Wording {
  /** Resolves to what undo takes, or to nothing if the action failed. */
  decisionId: Promise<string | undefined>;
}

export const steps = signal<Step[]>([]);
/** A proposal to bring into focus, as soon as a list is that recent. */
export const summoned = signal<{ id: string; revision: number } | null>(null);

/** Does something that has no undo, and says how it went. Resolves to nothing on failure. */
export async function attempt<T>(words: Wording, work: Promise<T>): Promise<T | undefined> {
  try {
    const result = await work;
    if (words.done) tell({ text: words.done, subject: words.subject });
    return result;
  } catch (error) {
    fail(`Could not ${words.verb}`, error);
    return undefined;
  } finally {
    refresh();
  }
}

/** Does something that can be undone, even before its answer has come. */
export async function perform(words: Wording, work: Promise<string>): Promise<boolean> {
  const step = { ...words, decisionId: attempt({ ...words, done: "" }, work) };
  steps.value = [...steps.value, step];
  const succeeded = (await step.decisionId) !== undefined;
  if (!succeeded) steps.value = steps.value.filter((each) => each !== step);
  else if (steps.value.includes(step)) {
    tell({ text: words.done, subject: words.subject, undoable: true });
  }
  return succeeded;
}

export const decisionId = (answer: { decision: MemoryDecision }) => answer.decision.id;

/** Posts to a route that answers with a decision. */
export function decide(words: Wording, path: string, body?: object): Promise<boolean> {
  return perform(words, post<{ decision: MemoryDecision }>(path, body).then(decisionId));
}

let undoing: Promise<unknown> = Promise.resolve();

export function undoLatest(): void {
  const step = steps.value.at(-1);
  if (!step) return;
  steps.value = steps.value.slice(0, -1);
  // One at a time, since an earlier decision may be free to undo only once a later one is.
  undoing = undoing.then(async () => {
    const id = await step.decisionId;
    if (id) await undo(id, step.subject);
  });
}

export async function undo(id: string, subject?: string): Promise<void> {
  const answer = await attempt(
    { verb: "undo", done: "Undone", subject },
    post<{ decision: MemoryDecision }>(`mrq/decisions/${id}/undo`),
  );
  const proposalId = answer?.decision.proposal_id;
  if (proposalId) summoned.value = { id: proposalId, revision: revision.peek() };
}
