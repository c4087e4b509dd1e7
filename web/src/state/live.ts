/**
 * A browser allows six connections to a host. So one tab holds the event stream, and tells the
 * others. When it closes, the lock passes to the next.
 */

import { effect, signal } from "@preact/signals";
import { createParser } from "eventsource-parser";
import { request } from "../api/http";
import { catchUp, queries, refresh, sleep } from "./queries";
import { token, workspace } from "./session";

/** The server pings every 15 s, so a longer silence means that the line is dead. */
const SILENCE_MS = 40_000;
const RETRY_MS = { least: 500, most: 5000 };

type News =
  | { kind: "change"; workspace: string; erased?: boolean }
  | { kind: "line"; connected: boolean }
  | { kind: "hello" };

export const connected = signal(true);

const tabs = new BroadcastChannel("memwarden");
let leading = false;

function hear(news: News): void {
  if (news.kind === "hello") {
    if (leading && !connected.peek()) tabs.postMessage({ kind: "line", connected: false });
  } else if (news.kind === "line") {
    connected.value = news.connected;
    if (news.connected) void catchUp();
  } else if (news.workspace === workspace) {
    if (news.erased) queries.removeQueries({ type: "inactive" });
    void catchUp();
  }
}

function spread(news: News): void {
  tabs.postMessage(news);
  hear(news);
}

/** After a write. Not every write makes an event, so the other tabs are told here. */
export function changed(): Promise<void> {
  tabs.postMessage({ kind: "change", workspace });
  return refresh();
}

export function followEvents(): void {
  tabs.onmessage = ({ data }) => hear(data);
  effect(() => {
    if (!token.value) return;
    const session = new AbortController();
    const { signal } = session;
    tabs.postMessage({ kind: "hello" });
    // Browsers offer locks only over HTTPS and on this machine's own addresses.
    const turn = navigator.locks?.request("memwarden.events", { signal }, () => lead(signal));
    (turn ?? leadWhileVisible(signal)).catch(() => undefined);
    return () => session.abort();
  });
}

async function leadWhileVisible(ended: AbortSignal): Promise<void> {
  while (!ended.aborted) {
    const turn = new AbortController();
    const over = new Promise((resume) =>
      document.addEventListener("visibilitychange", resume, { once: true }),
    );
    if (!document.hidden) void lead(AbortSignal.any([ended, turn.signal]));
    await over;
    turn.abort();
  }
}

async function lead(ended: AbortSignal): Promise<void> {
  leading = true;
  for (let pause = RETRY_MS.least; !ended.aborted; ) {
    await listen(ended).catch(() => undefined);
    if (ended.aborted) break;
    pause = connected.value ? RETRY_MS.least : Math.min(pause * 2, RETRY_MS.most);
    spread({ kind: "line", connected: false });
    await sleep(pause);
  }
  leading = false;
}

async function listen(ended: AbortSignal): Promise<void> {
  const line = new AbortController();
  const hangUp = () => line.abort();
  const signal = AbortSignal.any([ended, line.signal]);
  addEventListener("offline", hangUp, { signal });
  let watchdog = setTimeout(hangUp, SILENCE_MS);
  try {
    const response = await request("GET", "events", { signal });
    const chunks = response.body?.pipeThrough(new TextDecoderStream()).getReader();
    const parser = createParser({
      onEvent: ({ event = "", data }) =>
        spread({
          kind: "change",
          workspace: JSON.parse(data).workspace,
          erased: event.endsWith("_ERASED"),
        }),
    });
    // Every tab then loads again, which catches up on all that was missed.
    spread({ kind: "line", connected: true });
    for (let chunk = await chunks?.read(); chunk?.value; chunk = await chunks?.read()) {
      clearTimeout(watchdog);
      watchdog = setTimeout(hangUp, SILENCE_MS);
      parser.feed(chunk.value);
    }
  } finally {
    clearTimeout(watchdog);
    hangUp();
  }
}
