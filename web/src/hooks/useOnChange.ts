import { useLayoutEffect, useRef } from "preact/hooks";

/** An effect that does not run for the first value. */
export function useOnChange(react: () => void, value: unknown): void {
  const last = useRef(value);
  useLayoutEffect(() => {
    if (last.current !== value) react();
    last.current = value;
  }, [value]);
}
