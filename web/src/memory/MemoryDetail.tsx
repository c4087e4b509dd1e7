import { useState } from "preact/hooks";
import type { DecisionOptions, Memory } from "../api/types";
import { useGet } from "../hooks/useLoad";
import { link } from "../state/route";
import { Basis } from "../ui/Basis";
import { Button } from "../ui/Button";
import { ClaimEditor } from "../ui/ClaimEditor";
import { Confidence } from "../ui/Confidence";
import { Select } from "../ui/fields";
import { actor, day, percent, period, perspective } from "../ui/format";
import { Loading } from "../ui/Loading";
import { Facts } from "../ui/Page";
import { change, STORES } from "./changes";
import { EraseDialog } from "./EraseDialog";
import { Standing } from "./MemoryRows";
import { Placer } from "./Palaces";
import { Timeline } from "./Timeline";

export function MemoryDetail({ id }: { id: string }) {
  const loaded = useGet<{ memory: Memory }>(`memories/${id}`);
  const [form, setForm] = useState<"edit" | "erase">();
  const memory = loaded.data?.memory;
  if (!memory) return <Loading of={loaded} />;
  const close = () => setForm(undefined);
  const save = async ({
    new_text: text,
    new_confidence: confidence,
    metadata,
  }: DecisionOptions) => {
    const unchanged = !text && confidence === undefined && !metadata;
    if (unchanged || (await change(memory, "edit", { text, confidence, metadata }))) close();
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
          {form === "edit" ? (
            <ClaimEditor {...memory} submit="Save" onSave={save} onCancel={close} />
          ) : (
            <h2 class={`claim ${memory.text.length > 200 ? "long" : ""}`} dir="auto">
              {memory.text}
            </h2>
          )}
          <Provenance memory={memory} />
        </div>
        <footer>{form !== "edit" && <Actions memory={memory} onOpen={setForm} />}</footer>
      </article>
      <section class="rail" aria-label="Its story">
        <Timeline id={id} />
        {memory.state === "live" && <Placer memory={memory} />}
      </section>
      {form === "erase" && <EraseDialog memory={memory} onClose={close} />}
    </div>
  );
}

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
        True: period(memory.valid_from, memory.valid_until),
        Expires: memory.expires_at && day(memory.expires_at),
        Replaced: memory.superseded_by && (
          <a href={link("memory", "item", memory.superseded_by)}>See what replaced it</a>
        ),
        Tags: memory.metadata.tags.join(", "),
      }}
    />
  </>
);

function Actions({ memory, onOpen }: { memory: Memory; onOpen: (form: "edit" | "erase") => void }) {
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
          <Button hotkey="e" onClick={() => onOpen("edit")}>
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
      <Button tone="quiet" onClick={() => onOpen("erase")}>
        Erase…
      </Button>
    </div>
  );
}
