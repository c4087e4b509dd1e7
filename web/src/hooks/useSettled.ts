import { useEffect, useState } from "preact/hooks";

/** A value once it has stopped changing, such as a query that is being typed. */
export function useSettled<T>(value: T, afterMs = 200): T {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(() => value), afterMs);
    return () => clearTimeout(timer);
  }, [JSON.stringify(value), afterMs]);
  return settled;
}
