import { type ComponentChildren, Fragment } from "preact";
import type { MemoryProposal } from "../api/types";
import { Basis } from "../ui/Basis";
import { Button } from "../ui/Button";
import { Cited } from "../ui/Citations";
import { Comparison } from "../ui/Comparison";
import { Confidence } from "../ui/Confidence";
import { period, perspective } from "../ui/format";
import { Facts, Part } from "../ui/Page";
import { isRefused, isWaiting } from "./status";

interface Props {
  proposal: MemoryProposal;
  onReplace?: (memoryId: string) => unknown;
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
        <Part
          title={
            isWaiting(proposal) || isRefused(proposal) ? "Why it was held" : "Why it was not held"
          }
        >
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

/** With `isPast`, the proposal is an older version, which would replace nothing. */
export const Conflicts = ({ proposal, isPast }: { proposal: MemoryProposal; isPast?: boolean }) => (
  <>
    {proposal.conflicts.map((other) => (
      <Fragment key={other.id}>
        {isPast && (other.said_at ?? "") > (proposal.said_at ?? "") ? (
          <Comparison old={ownSide(proposal, "Earlier")} fresh={{ ...other, title: "Later" }} />
        ) : (
          <Comparison
            old={{ ...other, title: other.is_memory ? "Remembered" : "Also waiting" }}
            fresh={ownSide(proposal, "Proposed")}
          />
        )}
        {other.disagreement && (
          <p class="muted">
            <bdi>{other.disagreement.about}</bdi>: <q dir="auto">{other.disagreement.theirs}</q> or{" "}
            <q dir="auto">{other.disagreement.ours}</q>
          </p>
        )}
      </Fragment>
    ))}
  </>
);

const ownSide = ({ claim_text: text, said_at }: MemoryProposal, title: string) => ({
  title,
  text,
  said_at,
});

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
          Similar: <Cited id={id} text={text} />{" "}
          {onReplace && (
            <Button tone="link" aria-label={`Replace: ${text}`} onClick={() => onReplace(id)}>
              Replace it
            </Button>
          )}
        </li>
      ))}
    </ul>
  );
}
