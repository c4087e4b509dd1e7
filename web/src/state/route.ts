import { signal } from "@preact/signals";

const read = () => location.hash.replace(/^#\/?/, "").split("/").filter(Boolean);

/** The parts of the address after `#/`. They are names and ids, never a memory's text. */
export const route = signal(read());

history.scrollRestoration = "manual";
addEventListener("click", () => history.replaceState({ top: scrollY }, ""), { capture: true });
addEventListener("hashchange", () => {
  route.value = read();
});

/** Where the page was scrolled to when this address was left, or else the top. */
export const scrollAsLeft = () => scrollTo(0, history.state?.top ?? 0);

export const link = (...parts: string[]) => `#/${parts.join("/")}`;

export function go(...parts: string[]): void {
  location.hash = link(...parts);
}

/** Makes the address tell what is on screen, without a step in the browser's history. */
export function showAddress(...parts: string[]): void {
  if (location.hash !== link(...parts)) history.replaceState(history.state, "", link(...parts));
}

const PLACES: Record<string, string[]> = {
  mem: ["memory", "item"],
  prop: ["review"],
  ent: ["memory", "entities"],
  pal: ["memory", "palaces"],
  imp: ["import"],
  sub: ["memory", "said"],
};

/** The screen of whatever has this id. */
export function linkTo(id: string): string | undefined {
  const place = PLACES[id.split("_")[0] ?? ""];
  return place && link(...place, id);
}
