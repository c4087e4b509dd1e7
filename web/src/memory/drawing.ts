/** The graph's picture. It is a bundle of its own, since the library is larger than the app. */

import cytoscape, { type Core, type LayoutOptions, type StylesheetJson } from "cytoscape";
// @ts-expect-error It brings no types.
import fcose from "cytoscape-fcose";
import type { Subgraph } from "../api/types";

cytoscape.use(fcose);

/** Below this, the labels could not be read. What does not fit is reached by dragging. */
const LEAST_FIRST_ZOOM = 0.85;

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
      ...nodes.map(({ id, name, type }) => ({ data: { id, name, type } })),
      ...Array.from(arrows.values(), (data) => ({ data })),
    ],
    style: styleIn(container),
    layout: {
      name: "fcose",
      animate: false,
      quality: "proof",
      nodeDimensionsIncludeLabels: true,
      idealEdgeLength: 130,
      nodeRepulsion: 12_000,
    } as LayoutOptions,
    minZoom: 0.2,
    maxZoom: 3,
    autounselectify: true,
  });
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
  const onPaper = {
    "font-family": "Instrument Sans, sans-serif",
    "text-background-color": colour("raised"),
    "text-background-opacity": 1,
    "text-background-padding": "2px",
  };
  return [
    {
      selector: "node",
      style: {
        ...onPaper,
        label: "data(name)",
        color: colour("ink"),
        width: 16,
        height: 16,
        "background-color": colour("raised"),
        "border-color": colour("accent"),
        "border-width": 2,
        "font-size": 15,
        "text-valign": "bottom",
        "text-margin-y": 5,
        "text-wrap": "ellipsis",
        "text-max-width": "160px",
      },
    },
    { selector: 'node[type = "Person"]', style: { "background-color": colour("accent") } },
    {
      selector: "edge",
      style: {
        ...onPaper,
        label: "data(label)",
        color: colour("muted"),
        width: 1.25,
        "font-size": 13,
        "text-wrap": "wrap",
        "text-rotation": "autorotate",
        "curve-style": "bezier",
        "control-point-step-size": 70,
        "line-color": colour("field-edge"),
        "target-arrow-color": colour("field-edge"),
        "target-arrow-shape": "triangle",
        "arrow-scale": 1.3,
      },
    },
  ];
}
