import { effect, signal } from "@preact/signals";
import { get, type Page } from "../api/http";
import type { Workspace } from "../api/types";
import { revision } from "./live";
import { token, workspace } from "./session";

/** Events are per workspace, so the others are asked after. */
const EVERY_MS = 15_000;

export const workspaces = signal<Workspace[] | null>(null);

export const thisWorkspace = () => workspaces.value?.find(({ name }) => name === workspace);

export function followWorkspaces(): void {
  const ask = () =>
    get<Page<Workspace>>("workspaces").then(
      ({ items }) => {
        workspaces.value = items;
      },
      () => undefined,
    );
  effect(() => {
    if (!token.value) return;
    const timer = setInterval(ask, EVERY_MS);
    const unsubscribe = revision.subscribe(ask);
    return () => {
      clearInterval(timer);
      unsubscribe();
    };
  });
}
