import { useState } from "preact/hooks";
import type { Page } from "../api/http";
import type { Cluster, DecisionOptions } from "../api/types";
import { useGet } from "../hooks/useLoad";
import { decide } from "../state/actions";
import { RiskBadge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { ClaimEditor } from "../ui/ClaimEditor";
import { Empty } from "../ui/Empty";
import { Evidence } from "../ui/Evidence";
import { count } from "../ui/format";
import { Loading } from "../ui/Loading";
import { Part } from "../ui/Page";
import { Card, Desk } from "./Desk";
import { Conflicts } from "./Grounds";
import { type Deck, type Kind, useDeck } from "./useDeck";
import { type Action, wordsFor } from "./wording";

const CLUSTERS: Kind<Cluster> = {
  idOf: ({ ids }) => ids[0] ?? "",
  holds: ({ ids }, proposalId) => ids.includes(proposalId),
  essence: ({ members }) => members.map(({ id, version }) => [id, version]),
};

export function Clusters() {
  const loaded = useGet<Page<Cluster>>("mrq/clusters");
  const list = { ...loaded, data: loaded.data?.items.filter(({ ids }) => ids.length > 1) };
  const deck = useDeck(list, CLUSTERS);
  if (!list.data) return <Loading of={list} />;
  if (!deck.current) {
    return (
      <Empty title="No clusters">
        When several waiting claims say nearly the same, they gather here to be decided as one.
      </Empty>
    );
  }
  const line = ({ draft, ids }: Cluster) => ({ text: draft, note: count(ids.length, "claim") });
  return (
    <Desk deck={deck} list={list} line={line}>
      <ClusterCard key={deck.idOf(deck.current)} cluster={deck.current} deck={deck} />
    </Desk>
  );
}

function ClusterCard({ cluster, deck }: { cluster: Cluster; deck: Deck<Cluster> }) {
  const [editing, setEditing] = useState(false);
  const { ids, members, draft } = cluster;
  const risk = members[0]?.risk_level ?? "MEDIUM";
  const conflicts = members.some((member) => member.conflicts.length);

  const send = (action: Action, options?: DecisionOptions) =>
    decide(wordsFor(action, options?.new_text ?? draft), "mrq/clusters/decide", {
      decision: action.toUpperCase(),
      ids,
      versions: Object.fromEntries(members.map(({ id, version }) => [id, version])),
      ...options,
    });
  const button = (action: Action, key: string, text: string) => (
    <Button
      tone={action === "approve" ? "primary" : "plain"}
      hotkey={key}
      onClick={() => deck.takeOut([cluster], send(action))}
    >
      {text}
    </Button>
  );
  const save = async (edit: DecisionOptions) => {
    const decision = send(edit.new_text ? "edit" : "approve", edit);
    if (await decision) await deck.takeOut([cluster], decision);
  };

  const top = (
    <>
      <RiskBadge risk={risk} />
      <span>{count(ids.length, "similar claim")}, drafted as one</span>
    </>
  );
  const actions = !editing && (
    <div class="actions">
      {button("approve", "a", "Approve as one")}
      {conflicts && button("supersede", "s", "Replace the old")}
      {conflicts && button("contradict", "c", "Record contradiction")}
      <Button hotkey="e" onClick={() => setEditing(true)}>
        Edit
      </Button>
      {button("reject", "r", "Reject all")}
      {button("defer", "d", "Defer all")}
      {button("dismiss", "x", "Dismiss all")}
    </div>
  );
  return (
    <Card deck={deck} tone={risk.toLowerCase()} top={top} actions={actions}>
      {editing ? (
        <ClaimEditor
          text={draft}
          submit="Save and approve"
          onSave={save}
          onCancel={() => setEditing(false)}
        />
      ) : (
        <h2 class="claim long" dir="auto">
          {draft}
        </h2>
      )}
      {members.map((member, place) => (
        <Part key={member.id} title={`Claim ${place + 1}`}>
          <Evidence sources={member.sources} />
          <Conflicts proposal={member} />
        </Part>
      ))}
    </Card>
  );
}
