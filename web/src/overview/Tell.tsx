import { post } from "../api/http";
import type { Ingest, MemoryProposal } from "../api/types";
import { isWaiting } from "../card/status";
import { useGet } from "../hooks/useGet";
import { attempt } from "../state/actions";
import { draft } from "../state/drafts";
import { link } from "../state/route";
import { Badge, RiskBadge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { Form } from "../ui/fields";
import { label, skips } from "../ui/format";
import { Panel } from "../ui/Page";
import { Steps } from "../ui/Steps";

const STAGES = ["Saved", "Claims found", "Compared and sorted"];
const SHOWN = 5;

const text = draft("tell", "");
const told = draft<string[]>("told", []);

async function submit(): Promise<void> {
  const sent = text.value;
  if (!sent.trim()) return;
  const answer = await attempt(
    { verb: "save it" },
    post<{ ingest: Ingest }>("ingest", { text: sent }),
  );
  if (!answer) return;
  told.value = [...new Set([answer.ingest.id, ...told.value])].slice(0, SHOWN);
  if (text.value.startsWith(sent)) text.value = text.value.slice(sent.length);
}

export const Tell = () => (
  <Panel
    title="Tell it something"
    lead="Write as you would to a friend, and see what the gate makes of it."
  >
    <Form class="tell" onSubmit={submit}>
      <textarea
        class="words"
        aria-label="Something to remember"
        aria-keyshortcuts="/"
        placeholder="I moved to Ghent in May. Had a good coffee this morning."
        dir="auto"
        value={text.value}
        onInput={(event) => {
          text.value = event.currentTarget.value;
        }}
      />
      <Button tone="primary" type="submit">
        Remember
      </Button>
    </Form>
    <div aria-live="polite" class="outcome">
      {told.value.map((id, place) => (
        <Outcome key={id} id={id} isLatest={place === 0} />
      ))}
    </div>
  </Panel>
);

function Outcome({ id, isLatest }: { id: string; isLatest: boolean }) {
  const ingest = useGet<{ ingest: Ingest }>(`ingests/${id}`).data?.ingest;
  if (!ingest) return null;
  const done = ingest.status === "done";
  const skipped = skips(ingest.skipped);
  return (
    <div>
      {(isLatest || !done) && (
        <Steps names={STAGES} at={done ? STAGES.length : ingest.proposals.length ? 2 : 1} />
      )}
      {ingest.error && <p class="warning">{ingest.error}</p>}
      {done && <Fates of={ingest} />}
      {done && (skipped || !ingest.proposals.length) && (
        <p class="muted">
          {!ingest.proposals.length && "There was nothing in it to remember. "}
          {skipped && `Passed over: ${skipped}. `}
          <a href={link("memory", "said", id)}>Pick the words to keep</a>
        </p>
      )}
    </div>
  );
}

export const Fates = ({ of }: { of: Ingest }) => (
  <ul class="rows">
    {of.proposals.map((proposal) => (
      <Fate key={proposal.id} proposal={proposal} />
    ))}
  </ul>
);

const FATES: Record<string, string> = {
  APPROVED: "Remembered",
  EDITED: "Remembered",
  MERGED: "Already known",
};

function Fate({ proposal }: { proposal: MemoryProposal }) {
  const { id, status, duplicate_of: original } = proposal;
  // What it repeats has a proposal's id for as long as it is no memory.
  const joined = original?.startsWith("prop_") && original;
  return (
    <li>
      <div>
        <p class="words" dir="auto">
          {proposal.claim_text}
        </p>
        <p class="meta">
          <RiskBadge risk={proposal.risk_level} />
          <span>{proposal.risk_reasons.join(" ")}</span>
        </p>
      </div>
      {isWaiting(proposal) || joined ? (
        <a class="button plain" href={link("review", joined || id)}>
          {joined ? "Already waiting for you" : "Waits for you"}
        </a>
      ) : (
        <Badge tone={FATES[status] ? "good" : "neutral"}>{FATES[status] ?? label(status)}</Badge>
      )}
    </li>
  );
}
