import { useEffect, useRef, useState } from "preact/hooks";
import { post } from "../api/http";
import type { Ingest, KeptTurn, Proposed, SaidTurn, TurnClaim } from "../api/types";
import { useGet } from "../hooks/useGet";
import { useList } from "../hooks/useList";
import { useSettled } from "../hooks/useSettled";
import { Fates } from "../overview/Tell";
import { attempt } from "../state/actions";
import { bound, draft, filled } from "../state/drafts";
import { go, link } from "../state/route";
import { StateBadge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { Cited } from "../ui/Citations";
import { LONGEST } from "../ui/ClaimEditor";
import { Empty } from "../ui/Empty";
import { Marked } from "../ui/Evidence";
import { SearchField, Switch } from "../ui/fields";
import { skips } from "../ui/format";
import { Listing, Loading } from "../ui/Loading";
import { Panel } from "../ui/Page";
import { Time } from "../ui/Time";
import { Erase } from "./EraseDialog";

const SPEAKERS = { user: "You", assistant: "The assistant", system: "The system", tool: "A tool" };
const SHOWN = { "": "Everything", true: "What gave no claim" };
/** How much of a long turn is shown at first, in code points. */
const EXCERPT = 600;

const asked = draft<Record<string, string>>("said", {});

/** Search over the stored turns, whatever became of them. */
export function Said() {
  const query = useSettled(filled(asked), 300);
  const found = useList<SaidTurn>("said", query, { step: 20, keep: true });
  const empty = (
    <Empty title={query.q || query.skipped ? "Nothing matches" : "Nothing has been said yet"}>
      All that was sent in is kept here, whether or not a claim came of it.
    </Empty>
  );
  return (
    <>
      <div class="toolbar">
        <SearchField label="Search what was said" {...bound(asked, "q")} />
        <Switch<string> label="Show" options={SHOWN} {...bound(asked, "skipped")} />
      </div>
      <Listing of={found} empty={empty}>
        {(turns) => (
          <>
            <p class="hint">As it was said, approved or not. Select words to propose them.</p>
            <ul class="sheet rows turns">
              {turns.map((turn) => (
                <Turn key={`${turn.submission_id}/${turn.position}`} {...turn} />
              ))}
            </ul>
          </>
        )}
      </Listing>
    </>
  );
}

/** All of one submission, and what came of it. */
export function Submission({ id }: { id: string }) {
  const loaded = useGet<{ ingest: Ingest }>(`ingests/${id}`);
  const turns = useList<KeptTurn>(`ingests/${id}/turns`);
  const ingest = loaded.data?.ingest;
  const skipped = ingest && skips(ingest.skipped);
  const lead = ingest && (
    <>
      Sent <Time at={ingest.created_at} />. {skipped && `Passed over: ${skipped}. `}
      Select words to propose them.
    </>
  );
  const erase = <Erase path={`ingests/${id}`} onDone={() => go("memory", "said")} />;
  return (
    <Panel title="What was sent" lead={lead} tools={erase}>
      {ingest?.error && <p class="warning">{ingest.error}</p>}
      <Listing of={turns} empty={<p class="muted">None of its words were kept.</p>}>
        {(all) => (
          <ul class="rows turns">
            {all.map((turn) => (
              <Turn key={turn.position} {...turn} text={turn.content} submission_id={id} />
            ))}
          </ul>
        )}
      </Listing>
      {ingest ? <Fates of={ingest} /> : turns.data && <Loading of={loaded} />}
    </Panel>
  );
}

type Props = Omit<KeptTurn, "content"> & Pick<SaidTurn, "text" | "submission_id">;

function Turn(turn: Props & Partial<SaidTurn>) {
  const { text, submission_id: id, claims = [], skipped } = turn;
  const [whole, setWhole] = useState(false);
  const [words, selected] = useSelected();
  const points = Array.from(text);
  const [start, end] = turn.score == null || !turn.span ? [0, 0] : turn.span;
  const from = whole || end <= EXCERPT ? 0 : Math.max(start - EXCERPT / 6, 0);
  const to = whole ? points.length : Math.max(from + EXCERPT, end);
  const marks = end - start < points.length;
  const quote = selected || text.trim();
  const tooLong = Array.from(quote).length > LONGEST;

  const propose = async () => {
    const sent = post<Proposed>(`ingests/${id}/proposals`, { quote, turn: turn.position });
    const made = (await attempt({ verb: "propose it" }, sent))?.proposal;
    const original = made?.duplicate_of ?? made?.id;
    if (original) go(...(original.startsWith("mem_") ? ["memory", "item"] : ["review"]), original);
  };

  return (
    <li>
      <div>
        <figure class="quote" ref={words}>
          <Marked
            excerpt={points.slice(from, to).join("")}
            span={marks ? [start - from, end - from] : [0, 0]}
          />
        </figure>
        {(from > 0 || to < points.length) && (
          <Button tone="link" onClick={() => setWhole(true)}>
            Show all of it
          </Button>
        )}
        <p class="meta">
          <bdi>{turn.speaker ?? SPEAKERS[turn.role]}</bdi>
          {turn.said_at && <Time at={turn.said_at} />}
          {skipped && skips(skipped) && <span>Passed over: {skips(skipped)}</span>}
          {skipped && <a href={link("memory", "said", id)}>In context</a>}
          {(selected || !(claims.length || tooLong)) && (
            <Button
              tone={selected ? "primary" : "link"}
              disabled={tooLong}
              // Or the press would end the selection.
              onMouseDown={(event) => event.preventDefault()}
              onClick={propose}
            >
              {tooLong
                ? "Select fewer words"
                : selected
                  ? "Propose these words"
                  : "Propose all of it"}
            </Button>
          )}
        </p>
        {claims.map((claim) => (
          <Outcome key={claim.id} {...claim} />
        ))}
      </div>
    </li>
  );
}

const Outcome = ({ id, text, state }: TurnClaim) => (
  <p class="meta">
    <StateBadge state={state} />
    {state === "preview" ? (
      <a href={link("import")} dir="auto">
        {text}
      </a>
    ) : (
      <Cited id={id} text={text} />
    )}
  </p>
);

/** The part of the selection that lies within an element. */
function useSelected() {
  const element = useRef<HTMLElement>(null);
  const [selected, setSelected] = useState("");
  useEffect(() => {
    const read = () => {
      const [selection, within] = [getSelection(), element.current];
      const range = selection?.rangeCount ? selection.getRangeAt(0).cloneRange() : undefined;
      if (!within || !range?.intersectsNode(within)) return setSelected("");
      if (!within.contains(range.startContainer)) range.setStart(within, 0);
      if (!within.contains(range.endContainer)) range.setEnd(within, within.childNodes.length);
      setSelected(range.toString().trim());
    };
    document.addEventListener("selectionchange", read);
    return () => document.removeEventListener("selectionchange", read);
  }, []);
  return [element, selected] as const;
}
