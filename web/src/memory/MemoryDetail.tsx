import { useState } from "preact/hooks";
import type { Page } from "../api/http";
import type { DecisionOptions, Memory, Standpoint } from "../api/types";
import { Claim } from "../card/Frame";
import { useGet } from "../hooks/useGet";
import { useMayDecide } from "../hooks/useWorkspace";
import { Named } from "../shell/Notices";
import { go, link } from "../state/route";
import { Badge } from "../ui/Badge";
import { Basis } from "../ui/Basis";
import { Button } from "../ui/Button";
import { Callout } from "../ui/Callout";
import { Cited } from "../ui/Citations";
import { ClaimEditor } from "../ui/ClaimEditor";
import { Confidence } from "../ui/Confidence";
import { Empty } from "../ui/Empty";
import { Select } from "../ui/fields";
import { actor, day, label, lastDay, percent, period, perspective } from "../ui/format";
import { Loading } from "../ui/Loading";
import { Facts, Part } from "../ui/Page";
import { change, STORES } from "./changes";
import { EraseDialog } from "./EraseDialog";
import { Standing } from "./MemoryRows";
import { Placer } from "./Palaces";
import { Timeline } from "./Timeline";

export function MemoryDetail({ id }: { id: string }) {
  const loaded = useGet<{ memory: Memory }>(`memories/${id}`);
  const [erasing, setErasing] = useState(false);
  const memory = loaded.data?.memory;
  return (
    <>
      {memory ? (
        <Shown memory={memory} onErase={() => setErasing(true)} />
      ) : loaded.missing ? (
        <Empty title="This memory is not here">
          It has been erased, or is in another workspace.
        </Empty>
      ) : (
        <Loading of={loaded} />
      )}
      {erasing && (
        <EraseDialog
          path={`memories/${id}`}
          onDone={() => go("memory")}
          onClose={() => setErasing(false)}
        />
      )}
    </>
  );
}

function Shown({ memory, onErase }: { memory: Memory; onErase: () => void }) {
  // An edit is of the memory as it stood when the editor was opened.
  const [seen, setSeen] = useState<Memory>();
  const mayDecide = useMayDecide();
  const close = () => setSeen(undefined);
  const isOvertaken = seen && seen.version !== memory.version;
  const save = async (edit: DecisionOptions) => {
    const { new_text: text, new_confidence: confidence, metadata, valid_until: end } = edit;
    const fields = { text, confidence, metadata, valid_until: end === "never" ? null : end };
    if (!Object.keys(edit).length || (seen && (await change(seen, "edit", fields)))) close();
  };
  return (
    <div class="with-rail">
      <article class="card neutral">
        <header>
          <div class="meta">
            <Standing memory={memory} />
            <code>{memory.id}</code>
          </div>
        </header>
        <div class="card-body">
          {isOvertaken && (
            <Callout
              tone="medium"
              actions={<Button onClick={() => setSeen(memory)}>Edit it as it is now</Button>}
            >
              <span role="alert">
                It was changed while you were editing, and now says <q dir="auto">{memory.text}</q>
              </span>
            </Callout>
          )}
          {seen ? (
            <ClaimEditor
              key={seen.version}
              {...seen}
              end={seen.valid_until}
              submit={{ save: "Save" }}
              onSave={save}
              onCancel={close}
            />
          ) : (
            <Claim text={memory.text} />
          )}
          <Standpoints id={memory.id} />
          <Provenance memory={memory} />
        </div>
        <footer>
          {mayDecide && !seen && (
            <Actions memory={memory} onEdit={() => setSeen(memory)} onErase={onErase} />
          )}
        </footer>
      </article>
      <section class="rail" aria-label="Its story">
        <Timeline id={memory.id} />
        {mayDecide && memory.state === "live" && <Placer memory={memory} />}
      </section>
    </div>
  );
}

/** Who else holds it, and who disputes it. */
function Standpoints({ id }: { id: string }) {
  const all = useGet<Page<Standpoint>>(`memories/${id}/perspectives`).data?.items ?? [];
  if (all.length < 2) return null;
  return (
    <Part title="Perspectives">
      {all.map(({ perspective_id: whose, stance, claim_id: claimId, text }) => (
        <p key={whose + claimId} class="meta">
          <Badge tone={stance === "holds" ? "good" : "high"}>{label(stance)}</Badge>
          <bdi>{perspective(whose)}</bdi>
          {claimId !== id && <Cited id={claimId} text={text} />}
        </p>
      ))}
    </Part>
  );
}

/** What was replaced ends when its successor begins. Any other end is the end of a stated day. */
const endOf = ({ valid_until: end, superseded_by: successor }: Memory) =>
  end && (successor ? end : lastDay(end));

const Provenance = ({ memory, memory: { cites, sources } }: { memory: Memory }) => (
  <>
    <Basis cites={cites} sources={sources} />
    <Facts
      of={{
        Confidence: <Confidence value={memory.confidence} />,
        Relevance: percent(memory.relevance),
        Reviewer: memory.reviewed_by && actor(memory.reviewed_by),
        Perspective: perspective(memory.perspective_id),
        About: memory.entity_name && (
          <a href={link("memory", "entities", memory.entity_id)}>{memory.entity_name}</a>
        ),
        True: period(memory.valid_from, endOf(memory)),
        Expires: memory.expires_at && day(memory.expires_at),
        "Replaced by": memory.superseded_by && <Named text={memory.superseded_by} />,
        Tags: memory.metadata.tags.join(", "),
      }}
    />
  </>
);

function Actions(props: { memory: Memory; onEdit: () => void; onErase: () => void }) {
  const { memory, onEdit, onErase } = props;
  const pinned = memory.store === "vault";
  return (
    <div class="actions">
      {memory.state === "live" ? (
        <>
          {memory.review_status !== "approved" && (
            <Button tone="primary" hotkey="a" onClick={() => change(memory, "confirm")}>
              Confirm
            </Button>
          )}
          <Button hotkey="e" onClick={onEdit}>
            Edit
          </Button>
          <Button
            hotkey="p"
            onClick={() => change(memory, pinned ? "unpin" : "pin", { pinned: !pinned })}
          >
            {pinned ? "Unpin" : "Pin"}
          </Button>
          <Button hotkey="x" onClick={() => change(memory, "archive")}>
            Archive
          </Button>
          <Select<string>
            bare
            label="Store"
            options={STORES}
            value={memory.store}
            onChange={(store) => change(memory, "move", { store })}
          />
        </>
      ) : (
        memory.state !== "withdrawn" && (
          <Button tone="primary" onClick={() => change(memory, "restore")}>
            Restore
          </Button>
        )
      )}
      <span class="spring" />
      <Button tone="quiet" onClick={onErase}>
        Erase…
      </Button>
    </div>
  );
}
