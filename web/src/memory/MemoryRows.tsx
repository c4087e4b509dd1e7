import { Pin } from "lucide-preact";
import type { ComponentChildren } from "preact";
import type { Memory } from "../api/types";
import { link } from "../state/route";
import { Badge } from "../ui/Badge";
import { Checkbox } from "../ui/Checkbox";
import { Confidence } from "../ui/Confidence";
import { originOf } from "../ui/Evidence";
import { label } from "../ui/format";
import { Time } from "../ui/Time";

interface Props {
  memories: Memory[];
  actions?: (memory: Memory) => ComponentChildren;
  /** With these two, each row has a box to tick. */
  ticked?: Set<string>;
  onTick?: (ticked: Set<string>) => void;
}

const toggled = (ids: Set<string>, id: string) =>
  new Set(ids.has(id) ? [...ids].filter((each) => each !== id) : [...ids, id]);

export const MemoryRows = ({ memories, actions, ticked, onTick }: Props) => (
  <ul class="sheet rows memories">
    {memories.map((memory) => (
      <li key={memory.id}>
        {ticked && (
          <Checkbox
            label={memory.text}
            checked={ticked.has(memory.id)}
            onChange={() => onTick?.(toggled(ticked, memory.id))}
          />
        )}
        <div>
          <p class="words" dir="auto">
            <a href={link("memory", "item", memory.id)}>{memory.text}</a>
          </p>
          <p class="meta">
            <Standing memory={memory} />
            {memory.sources[0] && <bdi>{originOf(memory.sources[0])}</bdi>}
            <Time at={memory.sources[0]?.said_at ?? memory.created_at} />
          </p>
        </div>
        <div class="row">{actions?.(memory) ?? <Confidence value={memory.confidence} />}</div>
      </li>
    ))}
  </ul>
);

export function Standing({ memory }: { memory: Memory }) {
  const { state, review_status: status, store, disputed } = memory;
  const tone = status === "approved" ? "good" : status === "stale" ? "medium" : "neutral";
  return (
    <>
      {state === "live" ? (
        <Badge tone={tone}>{label(status)}</Badge>
      ) : (
        <Badge tone="high">{label(state)}</Badge>
      )}
      {disputed && <Badge tone="medium">A correction waits</Badge>}
      {store === "vault" && (
        <Badge>
          <Pin aria-hidden /> Pinned
        </Badge>
      )}
    </>
  );
}
