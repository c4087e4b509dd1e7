/** The graph's picture. It is a bundle of its own, since the library is larger than the app. */

import cytoscape, { type Core, type LayoutOptions, type StylesheetJson } from "cytoscape";
// @ts-expect-error It brings no types.
import fcose from "cytoscape-fcose";
import type { Subgraph } from "../api/types";

cytoscape.use(fcose);

/** Below this, the labels could not be read. What does not fit is reached by dragging. */
const LEAST_FIRST_ZOOM = 0.85;

const FONT = { size: 14, family: "Instrument Sans, sans-serif" };
const CROWD = 8;
const WIDEST_NAME = 160;

/** A name stands inside its node, where it can hide no arrowhead. */
function widthOf(name: string): number {
  const ruler = new OffscreenCanvas(1, 1).getContext("2d");
  if (ruler) ruler.font = `${FONT.size}px ${FONT.family}`;
  return Math.min(ruler?.measureText(name).width ?? WIDEST_NAME, WIDEST_NAME) + 22;
}

export function draw(container: HTMLElement, { nodes, edges }: Subgraph, centre?: string): Core {
  // One arrow for each way between two entities, so that no label is printed over another.
  const arrows = new Map<string, { source: string; target: string; label: string }>();
  for (const { source, target, relation } of edges) {
    const label = [arrows.get(source + target)?.label ?? [], relation.replaceAll("_", " ")];
    arrows.set(source + target, { source, target, label: label.flat().join(",\n") });
  }
  const picture = cytoscape({
    container,
    elements: [
      ...nodes.map(({ id, name, type }) => ({ data: { id, name, type, width: widthOf(name) } })),
      ...Array.from(arrows.values(), (data) => ({ data })),
    ],
    style: styleIn(container),
    layout: {
      name: "fcose",
      animate: false,
      quality: "proof",
      idealEdgeLength: Math.min(90 + 3 * arrows.size, 210),
      nodeRepulsion: 40_000,
    } as LayoutOptions,
    minZoom: 0.2,
    maxZoom: 3,
    autounselectify: true,
  });
  // Lines crowd at a hub, so there a label stands by the other end.
  for (const edge of picture.edges()) {
    const [from, to] = [edge.source().degree(), edge.target().degree()];
    if (Math.max(from, to) > CROWD) edge.addClass(from > to ? "outward" : "inward");
  }
  const middle = centre
    ? picture.getElementById(centre)
    : picture.nodes().max((n) => n.degree()).ele;
  const fits = picture.zoom() >= LEAST_FIRST_ZOOM;
  picture.zoom(Math.min(Math.max(picture.zoom(), LEAST_FIRST_ZOOM), 1.2));
  picture.center(fits ? undefined : middle);
  return picture;
}

/** A canvas knows no CSS variables, so each colour is read from an element that has it. */
export function styleIn(container: HTMLElement): StylesheetJson {
  const colour = (name: string) => {
    container.style.color = `var(--${name})`;
    return getComputedStyle(container).color;
  };
  return [
    {
      selector: "node",
      style: {
        label: "data(name)",
        color: colour("ink"),
        shape: "round-rectangle",
        width: "data(width)",
        height: 28,
        "background-color": colour("raised"),
        "border-color": colour("accent"),
        "border-width": 1.5,
        "font-family": FONT.family,
        "font-size": FONT.size,
        "text-valign": "center",
        "text-wrap": "ellipsis",
        "text-max-width": `${WIDEST_NAME}px`,
      },
    },
    {
      selector: 'node[type = "Person"]',
      style: { color: colour("on-accent"), "background-color": colour("accent") },
    },
    {
      selector: "edge",
      style: {
        label: "data(label)",
        color: colour("muted"),
        width: 1.25,
        "font-family": FONT.family,
        "font-size": 13,
        "text-background-color": colour("raised"),
        "text-background-opacity": 1,
        "text-background-padding": "2px",
        "text-wrap": "wrap",
        "text-rotation": "autorotate",
        "curve-style": "bezier",
        "control-point-step-size": 70,
        "line-color": colour("field-edge"),
        "target-arrow-color": colour("field-edge"),
        "target-arrow-shape": "triangle",
        "arrow-scale": 1.3,
        "source-text-offset": 50,
        "target-text-offset": 55,
        "source-text-rotation": "autorotate",
        "target-text-rotation": "autorotate",
      },
    },
    { selector: ".outward", style: { label: "", "target-label": "data(label)" } },
    { selector: ".inward", style: { label: "", "source-label": "data(label)" } },
  ];
}
