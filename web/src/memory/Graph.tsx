import { forceCollide, forceLink, forceManyBody, forceSimulation, forceX, forceY } from "d3-force";
import { useMemo } from "preact/hooks";
import type { Node, Subgraph } from "../api/types";
import { link } from "../state/route";

type Placed = Node & { x: number; y: number };

const LEAST = { width: 320, height: 240 };
const MARGIN = { x: 70, y: 44 };
const LONGEST_NAME = 22;
const TICKS = 300;

export function Graph({ of, centre }: { of: Subgraph; centre?: string }) {
  const { nodes, edges } = useMemo(() => arranged(of), [JSON.stringify(of)]);
  return (
    <figure class="graph">
      <svg {...frame(nodes)}>
        <title>Entities and their relations</title>
        {edges.map(({ source: from, relation, target: to }) => (
          <g key={`${from.id} ${relation} ${to.id}`} class="edge">
            <title>{`${from.name} ${spoken(relation)} ${to.name}`}</title>
            <line x1={from.x} y1={from.y} x2={to.x} y2={to.y} />
            <text x={(from.x + to.x) / 2} y={(from.y + to.y) / 2}>
              {from.x < to.x ? `${spoken(relation)} ›` : `‹ ${spoken(relation)}`}
            </text>
          </g>
        ))}
        {nodes.map(({ id, name, type, x, y }) => (
          <a key={id} href={link("memory", "entities", id)} aria-label={`${name}, ${type}`}>
            <circle
              class={type === "Person" ? "person" : ""}
              cx={x}
              cy={y}
              r={id === centre ? 11 : 7}
            />
            <text x={x} y={y + 26}>
              {name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME - 1)}…` : name}
            </text>
          </a>
        ))}
      </svg>
      <figcaption class="meta">
        People are filled, and things hollow.{of.truncated && " Only the best connected are drawn."}
      </figcaption>
    </figure>
  );
}

const spoken = (relation: string) => relation.replaceAll("_", " ");

/** Laid out at once and without chance, so that the picture neither wobbles nor changes. */
function arranged({ nodes: entities, edges: relations }: Subgraph) {
  const nodes = entities.map((each) => ({ ...each })) as Placed[];
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const edges = relations.flatMap((edge) => {
    const [source, target] = [byId.get(edge.source), byId.get(edge.target)];
    return source && target ? [{ ...edge, source, target }] : [];
  });
  const apart = forceManyBody().strength(-1500);
  const simulation = forceSimulation(nodes)
    .force("edges", forceLink(edges).distance(150))
    .force("apart", apart)
    .force("x", forceX().strength(0.07))
    .force("y", forceY().strength(0.12))
    .stop()
    .tick(TICKS);
  // Thrown wide apart and without bodies, the nodes have untangled. Now they draw together.
  apart.strength(-450);
  simulation.force("room", forceCollide(50)).alpha(0.4).tick(TICKS);
  return { nodes, edges };
}

function frame(nodes: Placed[]) {
  const extent = (axis: "x" | "y", least: number) => {
    const places = [0, ...nodes.map((node) => node[axis])];
    const [low, high] = [Math.min(...places), Math.max(...places)];
    const size = Math.max(high - low + 2 * MARGIN[axis], least);
    return { start: (low + high - size) / 2, size };
  };
  const [x, y] = [extent("x", LEAST.width), extent("y", LEAST.height)];
  return { viewBox: `${x.start} ${y.start} ${x.size} ${y.size}`, width: x.size };
}
