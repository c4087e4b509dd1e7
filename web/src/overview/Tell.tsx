import { useState } from "preact/hooks";
import { post } from "../api/http";
import type { Ingest, MemoryProposal } from "../api/types";
import { useGet } from "../hooks/useLoad";
import { isWaiting } from "../review/groups";
import { attempt, summoned } from "../state/actions";
import { link } from "../state/route";
import { Badge, RiskBadge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { Form } from "../ui/fields";
import { label, skips } from "../ui/format";
import { Panel } from "../ui/Page";
import { Steps } from "../ui/Steps";

const STAGES = ["Saved", "Claims found", "Compared and sorted"];

export function Tell() {
  const [text, setText] = useState("");
  const [ingestId, setIngestId] = useState<string>();

  const submit = async () => {
    if (!text.trim()) return;
    setText("");
    const answer = await attempt(
      { verb: "save it", done: "" },
      post<{ ingest: Ingest }>("ingest", { text }),
    );
    if (answer) setIngestId(answer.ingest.id);
    else setText((since) => text + since);
  };

  return (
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
          value={text}
          onInput={(event) => setText(event.currentTarget.value)}
        />
        <Button tone="primary" type="submit">
          Remember
        </Button>
      </Form>
      <div aria-live="polite" class="outcome">
        {ingestId && <Outcome key={ingestId} id={ingestId} />}
      </div>
    </Panel>
  );
}

function Outcome({ id }: { id: string }) {
  const ingest = useGet<{ ingest: Ingest }>(`ingests/${id}`).data?.ingest;
  const done = ingest?.status === "done";
  const skipped = skips(ingest?.skipped ?? {});
  return (
    <>
      <Steps names={STAGES} at={done ? STAGES.length : ingest?.proposals.length ? 2 : 1} />
      {ingest?.error && <p class="warning">{ingest.error}</p>}
      {done && (
        <ul class="rows">
          {ingest.proposals.map((proposal) => (
            <Fate key={proposal.id} proposal={proposal} />
          ))}
        </ul>
      )}
      {done && (skipped || !ingest.proposals.length) && (
        <p class="muted">
          {!ingest.proposals.length && "There was nothing in it to remember. "}
          {skipped && `Passed over: ${skipped}.`}
        </p>
      )}
    </>
  );
}

const FATES: Record<string, string> = { APPROVED: "Remembered", MERGED: "Already known" };

function Fate({ proposal }: { proposal: MemoryProposal }) {
  const waits = isWaiting(proposal);
  const bringIntoFocus = () => {
    summoned.value = { id: proposal.id, revision: 0 };
  };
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
      {waits ? (
        <a class="button plain" href={link("review")} onClick={bringIntoFocus}>
          Waits for you
        </a>
      ) : (
        <Badge tone="good">{FATES[proposal.status] ?? label(proposal.status)}</Badge>
      )}
    </li>
  );
}
