import { useRef, useState } from "preact/hooks";

/** Runs one piece of work at a time, and drops whatever is asked for meanwhile. */
export function useBusy(): [boolean, (work: () => unknown) => Promise<void>] {
  const running = useRef(false);
  const [busy, setBusy] = useState(false);
  const run = async (work: () => unknown) => {
    if (running.current) return;
    const result = work();
    if (!(result instanceof Promise)) return;
    const mark = (now: boolean) => {
      running.current = now;
      setBusy(now);
    };
    mark(true);
    await result.finally(() => mark(false));
  };
  return [busy, run];
}
