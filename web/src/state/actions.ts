/** Every write goes through here. What can be undone is known only from the service's record. */

import { signal } from "@preact/signals";
import { Silence } from "../api/errors";
import { get, type Page, post } from "../api/http";
import type { HistoryEntry } from "../api/types";
import { useLoad } from "../hooks/useLoad";
import { changed, connected } from "./live";
import { fail, failure, notice, tell } from "./notices";
import { loaded, queries, summon } from "./queries";

/** How an action is spoken of: "Could not {verb}", and "{done}: {subject}". */
export interface Wording {
  verb: string;
  done?: string;
  subject?: string;
}

/** A slip of the finger should not reach what was decided days ago. History does. */
const UNDO_REACH_MS = 24 * 3_600_000;
const LATEST = ["latest"];

/** The decision that is on its way, until the record shows it. */
export const underWay = signal<Promise<HistoryEntry | undefined> | null>(null);

/** After a decision that got no answer: the latest entry before it. */
let unanswered: { after?: string } | undefined;

/** The last thing done here is not in the record, so an undo would reach past it. */
let unrecorded = false;

/** Does something that has no undo, and says how it went. Resolves to nothing on failure. */
export function attempt<T>(words: Wording, work: Promise<T>): Promise<T | undefined> {
  unrecorded = true;
  return report(words, work);
}

async function report<T>(words: Wording, work: Promise<T>): Promise<T | undefined> {
  const wasOnline = connected.peek() && navigator.onLine;
  failure.value = notice.value = null;
  unanswered = undefined;
  try {
    const result = await work;
    if (words.done) tell({ text: words.done, subject: words.subject });
    return result;
  } catch (error) {
    if (error instanceof Silence && wasOnline) {
      fail("No answer came", "It may have been saved. The page will show how things stand.");
    } else fail(`Could not ${words.verb}`, error);
    return undefined;
  } finally {
    await changed();
  }
}

/** Makes a decision, and tells of it in the record's words. */
export function perform(verb: string, work: Promise<unknown>): Promise<boolean> {
  const before = latest()?.id;
  const watched = work.catch((error) => {
    if (error instanceof Silence) unanswered = { after: before };
    throw error;
  });
  const saved = report({ verb }, watched).then((answer) => answer !== undefined);
  const recorded = saved.then(async (succeeded) => {
    await loaded(LATEST);
    const entry = succeeded && latest()?.id !== before ? latest() : undefined;
    unrecorded = !entry;
    if (entry) tell({ entry, offersUndo: true });
    if (underWay.peek() === recorded) underWay.value = null;
    return entry;
  });
  underWay.value = recorded;
  return saved;
}

export const decide = (verb: string, path: string, body?: object) =>
  perform(verb, post(path, body));

const latest = () => queries.getQueryData<{ data?: HistoryEntry }>(LATEST)?.data;

/** This person's latest decision that stands. It is unknown while the record is out of reach. */
export function useLatest(): HistoryEntry | undefined {
  const { data, error } = useLoad(LATEST, async () => {
    const since = new Date(Date.now() - UNDO_REACH_MS).toISOString();
    const page = await get<Page<HistoryEntry>>("mrq/history", { undoable: true, since, limit: 1 });
    const entry = page.items[0];
    if (unanswered && entry && entry.id !== unanswered.after) {
      [unanswered, unrecorded] = [undefined, false];
      failure.value = null;
      tell({ entry, offersUndo: true });
    }
    return entry;
  });
  return error ? undefined : data;
}

/**
 * Undoes the latest decision, or the one that is on its way. If the person may mean another, or
 * cannot see which it is, it is named first.
 */
export async function undoLatest(latest: HistoryEntry | undefined, isShown: boolean) {
  const entry = await (underWay.peek() ?? latest);
  if (!entry) return;
  const { entry: told, offersUndo } = notice.peek() ?? {};
  if ((isShown && !unrecorded) || (offersUndo && told?.id === entry.id)) return undo(entry);
  tell({ text: "Your latest decision:", entry, offersUndo: true });
}

export async function undo(entry: HistoryEntry): Promise<void> {
  const { id, proposal_id: proposalId } = entry;
  const reverse = async () => {
    if ((await get<HistoryEntry>(`mrq/history/${id}`)).undone) return "Already undone";
    await post(`${id.startsWith("imp_") ? "harvest/imports" : "mrq/decisions"}/${id}/undo`);
    return "Undone";
  };
  const reported = report({ verb: "undo" }, reverse());
  // A batch is undone in one step, which for thousands takes many seconds.
  if (entry.size > 1) tell({ text: "Undoing…", entry, lasts: true });
  const text = await reported;
  if (!text) {
    notice.value = null;
    return;
  }
  unrecorded = false;
  if (proposalId) summon(proposalId);
  await loaded(LATEST);
  tell({ text, entry });
}
