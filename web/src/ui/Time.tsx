import { signal } from "@preact/signals";
import { ago, duration, moment, secondsSince } from "./format";

const minute = signal(0);
setInterval(() => minute.value++, 60_000);

/** How long ago; or with `span`, how long since. */
export function Time({ at, span }: { at: string; span?: boolean }) {
  return (
    <time key={minute.value} dateTime={at} title={moment(at)}>
      {span ? duration(secondsSince(at)) : ago(at)}
    </time>
  );
}
