import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect } from "preact/hooks";
import { get, type Page, type Query } from "../api/http";
import type { Group, MemoryProposal } from "../api/types";
import { Desk, type Line } from "../card/Desk";
import { ProposalCard } from "../card/ProposalCard";
import { proposalsOf, VERBS, type ViewName } from "../card/proposals";
import { isWaiting } from "../card/status";
import { useDeck } from "../card/useDeck";
import { useGet } from "../hooks/useGet";
import { type List, useList } from "../hooks/useList";
import { useOnChange } from "../hooks/useOnChange";
import { useMayDecide } from "../hooks/useWorkspace";
import { decide } from "../state/actions";
import { layout } from "../state/preferences";
import { route, showAddress } from "../state/route";
import { RiskBadge } from "../ui/Badge";
import { Empty } from "../ui/Empty";
import { label } from "../ui/format";
import { Time } from "../ui/Time";
import { Bulk } from "./Bulk";
import { QueueFilters, useFilters } from "./QueueFilters";

const isCard = (part: string) => part.startsWith("prop_");

const fetchOne = (id: string) => get<{ proposal: MemoryProposal }>(`mrq/proposals/${id}`);

interface Props {
  view: ViewName;
  empty: ComponentChildren;
}

/** A view's proposals, one at a time or in bulk. */
export function Proposals({ view, empty }: Props) {
  const wanted = useFilters();
  const isNarrowed = Object.values(wanted).some(Boolean);
  const query = view === "pending" ? { ...wanted, deferred: false } : wanted;
  const list = useList<MemoryProposal>(`mrq/${view}`, query);
  const none = isNarrowed ? <Empty title="Nothing matches">Try fewer filters.</Empty> : empty;
  const shared = { view, wanted, list, empty: none };
  const inBulk = useMayDecide() && layout.value === "bulk";

  // A link to a card shows that card, whichever layout was last used.
  useLayoutEffect(() => {
    if (route.value.some(isCard)) layout.value = "focus";
  }, [route.value]);
  useEffect(() => {
    if (inBulk) showAddress(...route.value.filter((part) => !isCard(part)));
  }, [inBulk]);

  return (
    <>
      {(isNarrowed || list.outdated || Boolean(list.data?.length)) && <QueueFilters />}
      {inBulk ? <Bulk {...shared} /> : <Focus {...shared} />}
    </>
  );
}

export interface Shared extends Props {
  wanted: Query;
  list: List<MemoryProposal>;
}

function Focus({ view, wanted, list, empty }: Shared) {
  const groups = useGet<Page<Group>>("mrq/outline", { ...wanted, view }).data?.items;
  const linked = () => location.hash.split("/").find(isCard);
  const deck = useDeck(list, proposalsOf(view, fetchOne), linked());
  const mayDecide = useMayDecide();

  useOnChange(() => deck.focus(linked() ?? deck.id), route.value);
  useOnChange(() => deck.editing || deck.focus(), JSON.stringify(wanted));
  useEffect(() => {
    const here = route.value.filter((part) => !isCard(part));
    showAddress(...(here.length ? here : ["review"]), ...(deck.id ? [deck.id] : []));
  }, [deck.id, route.value]);

  const total = groups?.reduce((sum, { size }) => sum + size, 0);
  return (
    <Desk deck={deck} list={list} total={total} line={lineOf} empty={empty}>
      {(proposal, surround) => (
        <ProposalCard
          key={proposal.id}
          proposal={proposal}
          {...surround}
          onEditing={deck.setEditing}
          onDecide={
            mayDecide
              ? (action, options) => {
                  const path = `mrq/proposals/${proposal.id}/${action}`;
                  const send = () => decide(VERBS[action] ?? action, path, options);
                  return deck.decide(send, action === "compatible");
                }
              : undefined
          }
        />
      )}
    </Desk>
  );
}

const lineOf = (proposal: MemoryProposal): Line => ({
  text: proposal.claim_text,
  group: isWaiting(proposal) ? `${label(proposal.risk_level)} risk` : undefined,
  note: (
    <>
      <RiskBadge risk={proposal.risk_level} />
      {proposal.conflicts.length > 0 && <span>Conflict</span>}
      <Time at={proposal.created_at} />
    </>
  ),
});
