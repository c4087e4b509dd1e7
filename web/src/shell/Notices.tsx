import { WifiOff, X } from "lucide-preact";
import type { Entity, HistoryEntry, MemoryProposal } from "../api/types";
import { useGet } from "../hooks/useGet";
import { undo } from "../state/actions";
import { connected } from "../state/live";
import { failure, type Notice, notice } from "../state/notices";
import { Button } from "../ui/Button";
import { Cited } from "../ui/Citations";
import { Summary } from "../ui/Summary";

const ID = /\b((?:dec|prop|mem|ent)_[0-9a-f]{20})\b/;

/** The two regions are always there, since screen readers announce only changes within them. */
export function Notices() {
  const [told, failed] = [notice.value, failure.value];
  const close = () => {
    failure.value = null;
  };
  return (
    <aside class="notices" aria-label="Notices">
      <div role="status">{told && <Told {...told} />}</div>
      <div role="alert">
        {failed && (
          <div class="notice failed">
            <p>
              <strong>{failed.text}.</strong> <Named text={failed.reason} />
            </p>
            <Button tone="quiet" icon={X} aria-label="Close" onClick={close} />
          </div>
        )}
      </div>
    </aside>
  );
}

const Told = ({ text, subject, entry, offersUndo }: Notice) => (
  <div class="notice">
    <span>
      {text && <strong>{text} </strong>}
      {entry ? <Summary of={entry} /> : subject && <bdi>{subject}</bdi>}
    </span>
    {entry && offersUndo && (
      <Button tone="quiet" onClick={() => undo(entry)}>
        Undo
      </Button>
    )}
  </div>
);

/** The service's messages hold ids and never a person's words. Each id is shown as what it is. */
export const Named = ({ text }: { text: string }) => (
  <>
    {text.split(ID).map((part, place) => {
      const Thing = part.startsWith("dec_") ? Decision : part.startsWith("ent_") ? Name : Claim;
      return place % 2 ? <Thing key={part} id={part} /> : part;
    })}
  </>
);

function Decision({ id }: { id: string }) {
  const entry = useGet<HistoryEntry>(`mrq/history/${id}`).data;
  if (!entry) return null;
  return (
    <>
      <Summary of={entry} />{" "}
      <Button tone="link" onClick={() => undo(entry)}>
        Undo that
      </Button>
    </>
  );
}

function Claim({ id }: { id: string }) {
  const path = `mrq/proposals/${id.replace("mem_", "prop_")}`;
  const found = useGet<{ proposal: MemoryProposal }>(path).data?.proposal;
  return <q>{found ? <Cited id={found.claim_id ?? found.id} text={found.claim_text} /> : "…"}</q>;
}

function Name({ id }: { id: string }) {
  const found = useGet<{ entity: Entity }>(`graph/entities/${id}`).data?.entity;
  return <q>{found ? <Cited id={found.id} text={found.name} /> : "…"}</q>;
}

export const ConnectionBanner = () => (
  <div class="connection" role="status">
    {!connected.value && (
      <p>
        <WifiOff aria-hidden />
        Connection lost. Trying again…
      </p>
    )}
  </div>
);
