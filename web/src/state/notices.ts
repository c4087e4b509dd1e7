import { signal } from "@preact/signals";
import { reasonOf } from "../api/errors";
import type { HistoryEntry } from "../api/types";

export interface Notice {
  text?: string;
  /** The words that it is about. */
  subject?: string;
  /** What the service recorded. */
  entry?: HistoryEntry;
  offersUndo?: boolean;
  /** It tells of work under way, and so stays until that is over. */
  lasts?: boolean;
}

const SHOWN_FOR_MS = 6000;

export const notice = signal<Notice | null>(null);
/** Unlike a notice, a failure stays until it is closed or something else is tried. */
export const failure = signal<{ text: string; reason: string } | null>(null);

let timer = 0;

export function tell(news: Notice): void {
  notice.value = news;
  clearTimeout(timer);
  if (news.lasts) return;
  timer = setTimeout(() => {
    notice.value = null;
  }, SHOWN_FOR_MS);
}

export function fail(text: string, error: unknown): void {
  failure.value = { text, reason: reasonOf(error) };
}
