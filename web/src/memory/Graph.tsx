import type { Core } from "cytoscape";
import { Maximize, ZoomIn, ZoomOut } from "lucide-preact";
import { useEffect, useRef } from "preact/hooks";
import type { Subgraph } from "../api/types";
import { go } from "../state/route";
import { Button } from "../ui/Button";
import { count } from "../ui/format";

export const MOST_DRAWN = 40;
const STEP = 1.3;

export function Graph({ of, centre }: { of: Subgraph; centre?: string }) {
  const canvas = useRef<HTMLDivElement>(null);
  const picture = useRef<Core>(null);
  const shape = JSON.stringify([
    of.nodes.map(({ id, name, type }) => [id, name, type]),
    of.edges.map(({ source, relation, target }) => [source, relation, target]),
  ]);

  useEffect(() => {
    const shown = new AbortController();
    void import("./drawing").then(({ draw, styleIn }) => {
      const container = canvas.current;
      if (!container || shown.signal.aborted) return;
      const drawn = draw(container, of, centre);
      drawn.on("tap", "node", ({ target }) => go("memory", "entities", target.id()));
      const dark = matchMedia("(prefers-color-scheme: dark)");
      dark.addEventListener("change", () => drawn.style(styleIn(container)), shown);
      shown.signal.addEventListener("abort", () => drawn.destroy());
      picture.current = drawn;
    });
    return () => shown.abort();
  }, [shape]);

  const zoom = (by: number) => () => {
    const now = picture.current;
    now?.zoom({
      level: now.zoom() * by,
      renderedPosition: { x: now.width() / 2, y: now.height() / 2 },
    });
  };
  const names = count(of.nodes.length, "entity", "entities");
  return (
    <figure class="graph">
      <div ref={canvas} role="img" aria-label={`${names}, ${count(of.edges.length, "relation")}`} />
      <figcaption class="meta">
        <span class="spring">
          People are filled, and things hollow. Drag to move.
          {of.truncated && " Only the best connected are drawn."}
        </span>
        <Button
          tone="quiet"
          icon={ZoomOut}
          aria-label="Zoom out"
          repeats
          onClick={zoom(1 / STEP)}
        />
        <Button tone="quiet" icon={ZoomIn} aria-label="Zoom in" repeats onClick={zoom(STEP)} />
        <Button
          tone="quiet"
          icon={Maximize}
          aria-label="Show all of it"
          onClick={() => picture.current?.fit(undefined, 20)}
        />
      </figcaption>
    </figure>
  );
}
