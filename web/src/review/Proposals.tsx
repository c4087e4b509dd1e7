import type { ComponentChildren } from "preact";
import { get, nullIfMissing } from "../api/http";
import type { MemoryProposal } from "../api/types";
import { useList } from "../hooks/useList";
import { useLoad } from "../hooks/useLoad";
import { layout } from "../state/preferences";
import { route } from "../state/route";
import { RiskBadge } from "../ui/Badge";
import { Empty } from "../ui/Empty";
import { Loading } from "../ui/Loading";
import { Time } from "../ui/Time";
import { Bulk } from "./Bulk";
import { Desk, type Line } from "./Desk";
import { groupOf, isDeferred, isWaiting } from "./groups";
import { ProposalCard } from "./ProposalCard";
import { type Kind, useDeck } from "./useDeck";

async function proposalOf(id: string) {
  const answer = await get<{ proposal: MemoryProposal }>(`mrq/proposals/${id}`).catch(
    nullIfMissing,
  );
  return answer?.proposal ?? null;
}

const linkedId = () => route.value[1]?.match(/^prop_\w+$/)?.[0];

/** The card that the address names goes first while it waits, however far down the list it is. */
function useLinkedFirst(all: MemoryProposal[] | undefined) {
  const id = linkedId();
  const { data } = useLoad(id ?? "", async () => (id ? proposalOf(id) : null));
  if (!id) return all;
  if (!all || data === undefined) return undefined;
  return data && isWaiting(data) ? [data, ...all.filter((each) => each.id !== id)] : all;
}

const PROPOSALS: Kind<MemoryProposal> = {
  idOf: ({ id }) => id,
  holds: ({ id }, proposalId) => id === proposalId,
  essence: (each) => [each.claim_text, each.risk_level, each.conflicts.map(({ text }) => text)],
  async lookUp(seen) {
    const now = await proposalOf(seen.id);
    return now && (isWaiting(now) || now.decision_id === seen.decision_id) ? now : null;
  },
};

interface Props {
  list: "pending" | "deferred" | "low-confidence" | "unreviewed";
  empty: ComponentChildren;
}

/** A list of proposals, one at a time or in bulk. */
export function Proposals({ list: name, empty }: Props) {
  const loaded = useList<MemoryProposal>(`mrq/${name}`);
  const isQueue = name === "pending";
  const all = useLinkedFirst(loaded.data);
  const ordered = all && [...all.filter((each) => !isDeferred(each)), ...all.filter(isDeferred)];
  const list = { ...loaded, data: ordered };
  const deck = useDeck(list, { ...PROPOSALS, passOver: isQueue ? isDeferred : undefined });

  if (!list.data) return <Loading of={list} />;
  if (layout.value === "bulk" && !linkedId()) {
    return deck.items.length ? <Bulk deck={deck} list={list} /> : empty;
  }
  if (!deck.current && !deck.items.length) return empty;
  return (
    <Desk deck={deck} list={list} line={lineOf}>
      {deck.current ? (
        <ProposalCard key={deck.current.id} proposal={deck.current} deck={deck} />
      ) : (
        <Empty title="Only what you deferred is left">
          Pick one from the list when you are ready.
        </Empty>
      )}
    </Desk>
  );
}

const lineOf = (proposal: MemoryProposal): Line => ({
  text: proposal.claim_text,
  group: groupOf(proposal),
  note: (
    <>
      <RiskBadge risk={proposal.risk_level} />
      {proposal.conflicts.length > 0 && <span>Conflict</span>}
      <Time at={proposal.created_at} />
    </>
  ),
});
