import { useEffect, useRef, useState } from "preact/hooks";
import type { Memwarden } from "../../../clients/typescript/dist/index.js";
import { reasonOf, statusOf } from "../api/errors";
import { plainly } from "../api/messages";
import type { HistoryEntry } from "../api/types";
import { Desk } from "../card/Desk";
import { ProposalCard } from "../card/ProposalCard";
import { proposalsOf, VERBS } from "../card/proposals";
import { useDeck } from "../card/useDeck";
import { LARGEST_PAGE, useLoad } from "../hooks/useLoad";
import { catchUp, refresh, summon } from "../state/queries";
import { Button } from "../ui/Button";
import { Callout } from "../ui/Callout";
import { Empty } from "../ui/Empty";
import { Loading } from "../ui/Loading";
import { Summary } from "../ui/Summary";

const STEP = 20;
const RETRY_MS = 5000;

interface Props {
  /** Keeps what one element has loaded from another on the same page. */
  session: number;
  client: Memwarden;
  /** Sends an event to the page. */
  tell: (type: string, detail: object) => void;
}

export function Review({ workspace, ...props }: Props & { workspace: string | null }) {
  const [own, setOwn] = useState<Memwarden>();
  const named = useLoad([props.session], () => workspace ?? onlyWorkspace(props.client), {
    enabled: !own,
    everyMs: RETRY_MS,
  });
  useEffect(() => {
    if (named.data) setOwn(props.client.inWorkspace(named.data));
  }, [named.data]);
  return own ? <Queue {...props} client={own} /> : <Loading of={named} />;
}

async function onlyWorkspace(client: Memwarden): Promise<string> {
  const [name, another] = (await client.call("GET /api/whoami")).workspaces ?? [];
  if (name && !another) return name;
  throw new Error("This token is not for one workspace. Name one with the attribute workspace.");
}

async function follow(client: Memwarden, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    try {
      for await (const _ of client.events({ signal })) void catchUp();
    } catch {
      // Loading again shows what is wrong, if it still is.
      await new Promise((resume) => setTimeout(resume, RETRY_MS));
      if (!signal.aborted) void catchUp();
    }
  }
}

function Queue({ session, client, tell }: Props) {
  const [deferred, setDeferred] = useState(false);
  const [latest, setLatest] = useState<HistoryEntry>();
  const [failure, setFailure] = useState<string>();
  const frame = useRef<HTMLDivElement>(null);
  const counts = useLoad([session, "counts"], () => client.call("GET /api/mrq/counts")).data;
  const due = counts && counts.pending - counts.deferred;

  useEffect(() => {
    const shown = new AbortController();
    void follow(client, shown.signal);
    return () => shown.abort();
  }, []);
  useEffect(() => {
    if (due !== undefined) tell("waiting", { count: due });
  }, [due]);

  /** Sends a decision or an undo, and shows what the record then says of it. */
  async function act(verb: string, event: string, work: Promise<{ id: string }>) {
    // The button that has the focus is about to go, and the keys would go with it.
    frame.current?.focus({ preventScroll: true });
    setFailure(undefined);
    setLatest(undefined);
    try {
      const decision = await work;
      tell(event, decision);
      const path = { decision_id: decision.id };
      client.call("GET /api/mrq/history/{decision_id}", { path }).then(setLatest, () => {});
      return true;
    } catch (error) {
      const silence = statusOf(error) === 0 && "No answer came. It may have been saved.";
      setFailure(silence || `Could not ${verb}. ${plainly(reasonOf(error))}`);
      return false;
    } finally {
      await refresh();
    }
  }
  const undo = async ({ id, proposal_id: proposalId }: HistoryEntry) => {
    if ((await act("undo", "undone", client.undo(id))) && proposalId) summon(proposalId);
  };

  const other = deferred ? due : counts?.deferred;
  return (
    <div ref={frame} class="stack embedded" tabIndex={-1}>
      <Cards
        key={deferred}
        {...{ session, client, deferred, act }}
        total={deferred ? counts?.deferred : due}
      />
      <div role="alert">{failure && <Callout tone="high">{failure}</Callout>}</div>
      <div class="meta" role="status">
        {latest && (
          <span>
            {latest.undone && "Undone: "}
            <Summary of={latest} />
          </span>
        )}
        {latest && !latest.undone && (
          <Button tone="quiet" hotkey="u" onClick={() => undo(latest)}>
            Undo
          </Button>
        )}
      </div>
      {(deferred || Boolean(other)) && (
        <Button tone="link" onClick={() => setDeferred(!deferred)}>
          {deferred ? "Back to what waits" : "See what you deferred"} ({other})
        </Button>
      )}
    </div>
  );
}

interface CardsProps extends Omit<Props, "tell"> {
  deferred: boolean;
  total?: number;
  act: (verb: string, event: string, work: Promise<{ id: string }>) => Promise<boolean>;
}

function Cards({ session, client, deferred, total, act }: CardsProps) {
  const [limit, setLimit] = useState(STEP);
  const page = useLoad([session, deferred, limit], () => client.pending({ deferred, limit }));
  const hasMore = page.data?.next_cursor && !page.outdated && limit < LARGEST_PAGE;
  const showMore = hasMore ? () => setLimit(limit + STEP) : undefined;
  const list = { ...page, data: page.data?.items, showMore };
  const fetchOne = (proposal_id: string) =>
    client.call("GET /api/mrq/proposals/{proposal_id}", { path: { proposal_id } });
  const deck = useDeck(list, proposalsOf("pending", fetchOne));
  const empty = (
    <Empty title={deferred ? "Nothing deferred" : "All clear"}>
      Whatever needs your consent appears here.
    </Empty>
  );
  return (
    <Desk
      deck={deck}
      list={list}
      total={total}
      line={({ claim_text: text }) => ({ text })}
      empty={empty}
      alone
    >
      {(proposal, surround) => (
        <ProposalCard
          key={proposal.id}
          proposal={proposal}
          {...surround}
          // Only the web app has a screen on which a contradiction is later resolved.
          decidesNow
          onEditing={deck.setEditing}
          onDecide={(action, options) =>
            deck.decide(
              () =>
                act(
                  VERBS[action] ?? action,
                  "decided",
                  client.decide(proposal.id, action, options),
                ),
              action === "compatible",
            )
          }
        />
      )}
    </Desk>
  );
}
