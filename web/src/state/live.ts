import { effect, signal } from "@preact/signals";
import { createParser, type EventSourceMessage } from "eventsource-parser";
import { request } from "../api/http";
import type { QueueCounts } from "../api/types";
import { token } from "./session";

/** The server pings every 15 s, so a longer silence means that the line is dead. */
const SILENCE_MS = 40_000;
const RETRY_MS = { least: 500, most: 5000 };
const QUIET_MS = 400;

export const connected = signal(true);
export const waiting = signal<QueueCounts | null>(null);
/** Goes up when the workspace may have changed. Whatever is on screen then loads again. */
export const revision = signal(0);

let due = 0;

export function refresh(): void {
  clearTimeout(due);
  due = 0;
  revision.value++;
}

export function followEvents(): void {
  effect(() => {
    if (!token.value) return;
    const session = new AbortController();
    void keepListening(session.signal);
    return () => session.abort();
  });
}

async function keepListening(ended: AbortSignal): Promise<void> {
  let pause = RETRY_MS.least;
  while (!ended.aborted) {
    await listen(ended).catch(() => undefined);
    if (ended.aborted) return;
    pause = connected.value ? RETRY_MS.least : Math.min(pause * 2, RETRY_MS.most);
    connected.value = false;
    await new Promise((resume) => setTimeout(resume, pause));
  }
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
    const parser = createParser({ onEvent });
    // The stream's first message sets off a reload, which catches up on all that was missed.
    connected.value = true;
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

function onEvent({ event, data }: EventSourceMessage): void {
  if (event === "QUEUE_UPDATED") waiting.value = JSON.parse(data);
  due ||= setTimeout(refresh, QUIET_MS);
}
