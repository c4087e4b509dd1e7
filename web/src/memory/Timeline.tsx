import type { Page } from "../api/http";
import type { Step } from "../api/types";
import { useGet } from "../hooks/useLoad";
import { link } from "../state/route";
import { actor, label } from "../ui/format";
import { Part } from "../ui/Page";
import { Time } from "../ui/Time";

export function Timeline({ id }: { id: string }) {
  const steps = useGet<Page<Step>>(`memories/${id}/history`).data?.items ?? [];
  const isNewWording = (place: number) =>
    steps[place]?.text !== steps.slice(0, place).findLast(({ text }) => text)?.text;
  return (
    <Part title="Timeline">
      <ol class="timeline">
        {steps.map((step, place) => (
          <li key={place}>
            <strong>
              {label(step.type)}
              {step.undone && " (undone)"}
            </strong>
            <p class="meta">
              <Time at={step.timestamp} />
              <span>{actor(step.actor)}</span>
            </p>
            {step.text && isNewWording(place) && <q dir="auto">{step.text}</q>}
            {step.reason && <p class="muted">{step.reason}</p>}
            {step.related_ids
              .filter((other) => other.startsWith("mem_"))
              .map((other) => (
                <a key={other} href={link("memory", "item", other)}>
                  The other memory
                </a>
              ))}
          </li>
        ))}
      </ol>
    </Part>
  );
}
