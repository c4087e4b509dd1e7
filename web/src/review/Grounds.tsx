import { type ComponentChildren, Fragment } from "preact";
import type { MemoryProposal } from "../api/types";
import { link } from "../state/route";
import { Basis } from "../ui/Basis";
import { Button } from "../ui/Button";
import { Comparison } from "../ui/Comparison";
import { Confidence } from "../ui/Confidence";
import { period, perspective } from "../ui/format";
import { Facts, Part } from "../ui/Page";
import { isWaiting } from "./groups";

interface Props {
  proposal: MemoryProposal;
  onReplace: (memoryId: string) => void;
}

/** All that a decision on a proposal can rest on. */
export function Grounds({ proposal, onReplace }: Props) {
  const { cites, conflicts, sources, temporal_context: when } = proposal;
  return (
    <>
      {conflicts.length > 0 && (
        <Part
          title={conflicts.every(({ kind }) => kind === "update") ? "It updates" : "It conflicts"}
        >
          <Conflicts proposal={proposal} />
        </Part>
      )}
      <Basis cites={cites} sources={sources} />
      <div class="columns">
        <Part title={isWaiting(proposal) ? "Why it was held" : "Why it was not held"}>
          <ul class="reasons">
            {proposal.risk_reasons.map((reason) => (
              <li key={reason}>{reason}</li>
            ))}
          </ul>
        </Part>
        <Part title="Why it was inferred">
          <p>{proposal.reasoning}</p>
          {proposal.atomicity_warning && <p>{proposal.atomicity_warning}</p>}
        </Part>
        <Part title="What it affects">{affected(proposal, onReplace)}</Part>
      </div>
      <Facts
        of={{
          Confidence: <Confidence value={proposal.confidence} />,
          Perspective: perspective(proposal.perspective_id),
          About: proposal.entity_name,
          When: period(when.start, when.end),
          Tags: proposal.metadata.tags.join(", "),
        }}
      />
    </>
  );
}

export const Conflicts = ({ proposal }: { proposal: MemoryProposal }) => (
  <>
    {proposal.conflicts.map((other) => (
      <Fragment key={other.id}>
        <Comparison
          old={{ ...other, title: other.is_memory ? "Remembered" : "Also waiting" }}
          fresh={{ title: "Proposed", text: proposal.claim_text, said_at: proposal.said_at }}
        />
        {other.disagreement && (
          <p class="meta" dir="auto">
            {other.disagreement.about}: “{other.disagreement.theirs}” or “{other.disagreement.ours}”
          </p>
        )}
      </Fragment>
    ))}
  </>
);

function affected(
  { cites, conflicts, similar }: MemoryProposal,
  onReplace: Props["onReplace"],
): ComponentChildren {
  if (cites.some(({ replaces }) => replaces)) return <p>It replaces what is listed above.</p>;
  const shown = [...conflicts, ...cites];
  const related = similar.filter(({ id }) => !shown.some((other) => other.id === id));
  if (!conflicts.length && !related.length) return <p>Nothing that is remembered.</p>;
  return (
    <ul class="reasons">
      {conflicts.length > 0 && (
        <li>The {conflicts.length > 1 ? "claims" : "claim"} compared above.</li>
      )}
      {related.map(({ id, text }) => (
        <li key={id}>
          Similar: <a href={link("memory", "item", id)}>{text}</a>{" "}
          <Button tone="link" aria-label={`Replace: ${text}`} onClick={() => onReplace(id)}>
            Replace it
          </Button>
        </li>
      ))}
    </ul>
  );
}
