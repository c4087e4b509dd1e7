import type { Page } from "../api/http";
import type { Difference, Metadata, Step } from "../api/types";
import { useGet } from "../hooks/useGet";
import { Named } from "../shell/Notices";
import { actor, day, label, lastDay, percent } from "../ui/format";
import { Part } from "../ui/Page";
import { Time } from "../ui/Time";
import { STORES } from "./changes";

export function Timeline({ id }: { id: string }) {
  const steps = useGet<Page<Step>>(`memories/${id}/history`).data?.items ?? [];
  return (
    <Part title="Timeline">
      <ol class="timeline">
        {steps.map((step, place) => (
          <li key={place}>
            <strong>
              {titleOf(step)}
              {step.undone && " (undone)"}
            </strong>
            <p class="meta">
              {step.source && !step.source.said_at ? (
                "undated"
              ) : (
                <Time at={step.source?.said_at ?? step.timestamp} />
              )}
              <span>{actor(step.actor)}</span>
            </p>
            {wordingOf(step) && <q dir="auto">{wordingOf(step)}</q>}
            {["edited", "changed"].includes(step.type) &&
              step.changes.flatMap(detailsOf).map((detail) => <p key={detail}>{detail}</p>)}
            {step.reason && (
              <p class="muted" dir="auto">
                {step.reason}
              </p>
            )}
            {step.related_ids.length > 0 && (
              <p>
                {step.type === "superseded" ? "By" : step.type === "contradicted" ? "With" : "For"}{" "}
                <Named text={step.related_ids.join(", ")} />
              </p>
            )}
          </li>
        ))}
      </ol>
    </Part>
  );
}

const changeOf = (step: Step, name: string) => step.changes.find(({ field }) => field === name);

function titleOf(step: Step): string {
  const store = step.type === "changed" ? changeOf(step, "store") : undefined;
  if (!store) return label(step.type);
  if (store.after === "vault") return "Pinned";
  return store.before === "vault" ? "Unpinned" : `Moved to ${STORES[`${store.after}`]}`;
}

/** The words, where this step gave them or changed them. */
const wordingOf = (step: Step) =>
  step.source ? step.text : (changeOf(step, "text")?.after as string | undefined);

function detailsOf({ field, before, after }: Difference): string[] {
  if (field === "confidence") {
    return [`Confidence from ${percent(Number(before))} to ${percent(Number(after))}`];
  }
  if (field === "valid_until" || field === "expires_at") {
    return [after ? `Holds until ${day(lastDay(`${after}`))}` : "No longer has an end"];
  }
  if (field !== "metadata" || !before || !after) return [];
  const [was, now] = [before, after] as unknown as [Metadata, Metadata];
  return (["tags", "subtype", "repo"] as const)
    .filter((name) => `${was[name]}` !== `${now[name]}`)
    .map((name) => {
      const value = [now[name] ?? []].flat().join(", ") || "none";
      return `${{ tags: "Tags", subtype: "Type", repo: "Repository" }[name]}: ${value}`;
    });
}
