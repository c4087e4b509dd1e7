import type { Import } from "../api/types";
import { Button } from "../ui/Button";
import { Bar } from "../ui/Confidence";
import { skips } from "../ui/format";
import { Part, Tally } from "../ui/Page";
import { formatName } from "./wording";

const TOP_SOURCES = 5;
const GUIDE = [
  ["high", 0.9, "80% and over: a plain, lasting statement."],
  ["medium", 0.7, "From 60%: likely to last."],
  ["low", 0.4, "Under 60%: passing or hedged. It starts unselected."],
] as const;

export function Rail({ of, onDiscard }: { of: Import; onDiscard: () => unknown }) {
  const sources = Object.entries(of.sources).sort(([, a], [, b]) => b - a);
  const summary: [string, number][] = [
    ["Conversations and files", of.conversations],
    ["Items found", of.item_count],
    ["Selected", of.selected_count],
    ["Imported", of.committed_count],
    ["Messages seen before", of.known],
  ];
  return (
    <section class="rail" aria-labelledby="rail">
      <h2 id="rail" class="unseen">
        About this import
      </h2>
      <Part title="Import summary">
        <Tally of={summary.filter(([name, value]) => value || name === "Selected")} />
        {skips(of.skipped) && <p class="muted">Passed over: {skips(of.skipped)}.</p>}
      </Part>
      <Part title="Top sources">
        <Tally of={sources.slice(0, TOP_SOURCES).map(([name, n]) => [formatName(name), n])} />
      </Part>
      <Part title="Confidence guide">
        {GUIDE.map(([level, share, meaning]) => (
          <p key={level} class={`guide is-${level}`}>
            <Bar share={share} />
            {meaning}
          </p>
        ))}
      </Part>
      {of.open_count > 0 && (
        <details>
          <summary>Discard…</summary>
          <p>This deletes all that is not imported, with your edits. It cannot be undone.</p>
          <Button tone="danger" onClick={onDiscard}>
            Discard
          </Button>
        </details>
      )}
    </section>
  );
}
