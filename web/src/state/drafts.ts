import { type Signal, signal } from "@preact/signals";
import { workspace } from "./session";

/** What was typed or chosen on a screen. It outlives the screen and a reload, but not the tab. */
export function draft<T>(name: string, initial: T): Signal<T> {
  const key = JSON.stringify([workspace, name]);
  const state = signal(initial);
  try {
    state.value = JSON.parse(sessionStorage.getItem(key) ?? "null") ?? initial;
    state.subscribe((value) => sessionStorage.setItem(key, JSON.stringify(value)));
  } catch {
    // Where storage is blocked, the value lasts until a reload.
  }
  return state;
}

export type Filters = Signal<Record<string, string>>;

/** Those that hold something. */
export const filled = (filters: Filters) =>
  Object.fromEntries(
    Object.entries(filters.value).flatMap(([name, text]) =>
      text.trim() ? [[name, text.trim()]] : [],
    ),
  ) as Record<string, string | undefined>;

/** The props that tie a field to one of the filters. */
export const bound = (filters: Filters, name: string) => ({
  value: filters.value[name] ?? "",
  onChange(value: string) {
    filters.value = { ...filters.value, [name]: value };
  },
});
