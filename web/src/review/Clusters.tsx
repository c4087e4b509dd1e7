import type { Cluster, DecisionOptions, Clusters as Found } from "../api/types";
import type { Action } from "../card/Actions";
import { Desk } from "../card/Desk";
import { Claim, Frame, type Surround } from "../card/Frame";
import { Conflicts } from "../card/Grounds";
import { type Deck, type Kind, useDeck } from "../card/useDeck";
import { useGet } from "../hooks/useGet";
import { useMayDecide } from "../hooks/useWorkspace";
import { decide } from "../state/actions";
import { link } from "../state/route";
import { RiskBadge } from "../ui/Badge";
import { Button, Key } from "../ui/Button";
import { Callout } from "../ui/Callout";
import { ClaimEditor } from "../ui/ClaimEditor";
import { Empty } from "../ui/Empty";
import { Evidence } from "../ui/Evidence";
import { count } from "../ui/format";
import { Part } from "../ui/Page";

const CLUSTERS: Kind<Cluster> = {
  idOf: ({ ids }) => ids[0] ?? "",
  holds: ({ ids }, proposalId) => ids.includes(proposalId),
  essence: ({ members }) => members.map(({ id, version }) => [id, version]),
};

export function Clusters() {
  const loaded = useGet<Found>("mrq/clusters", { singles: false });
  const list = { ...loaded, data: loaded.data?.items };
  const deck = useDeck(list, CLUSTERS);
  const empty = (
    <Empty title="No clusters">
      When several waiting claims say nearly the same, they gather here to be decided as one.
    </Empty>
  );
  const line = ({ draft, ids }: Cluster) => ({ text: draft, note: count(ids.length, "claim") });
  return (
    <>
      {loaded.data?.truncated && (
        <Callout>
          These are the closest of the whole queue. Others come up as these are decided.
        </Callout>
      )}
      <Desk deck={deck} list={list} line={line} empty={empty}>
        {(cluster, surround) => (
          <ClusterCard key={deck.id} cluster={cluster} deck={deck} {...surround} />
        )}
      </Desk>
    </>
  );
}

interface Props extends Surround {
  cluster: Cluster;
  deck: Deck<Cluster>;
}

function ClusterCard({ cluster: { ids, members, draft }, deck, ...surround }: Props) {
  const opposed = members.filter((member) => member.conflicts.length);
  const conflicts = opposed.length > 0;
  const replaces = conflicts && opposed.every((each) => each.suggestion?.action === "supersede");
  const suggested = replaces ? "supersede" : !conflicts && "approve";
  const risk = members[0]?.risk_level ?? "MEDIUM";

  const act = (action: Action, options?: DecisionOptions) =>
    deck.decide(() =>
      decide(action === "supersede" ? "replace" : action, "mrq/clusters/decide", {
        decision: action.toUpperCase(),
        ids,
        versions: Object.fromEntries(members.map(({ id, version }) => [id, version])),
        ...options,
      }),
    );
  const button = (action: Action, key: string, text: string) => (
    <Button
      tone={action === suggested ? "primary" : "plain"}
      hotkey={key}
      onClick={() => act(action)}
    >
      {text}
    </Button>
  );
  const save = (edit: DecisionOptions, choice: string) =>
    act(choice === "replace" ? "supersede" : edit.new_text ? "edit" : "approve", edit);
  // Enter takes the first, so replacing comes first only where it is suggested.
  const replace = conflicts ? { replace: "Save and replace the old" } : undefined;
  const keep = { approve: conflicts ? "Save, keep both" : "Save and approve" };

  const top = (
    <>
      <RiskBadge risk={risk} />
      <span>{count(ids.length, "similar claim")}, drafted as one</span>
    </>
  );
  const actions = useMayDecide() && !deck.editing && (
    <div class="actions">
      {button("approve", "a", conflicts ? "Approve as one, keep both" : "Approve as one")}
      {conflicts && button("supersede", "s", "Replace the old")}
      {conflicts && button("contradict", "c", "Record contradiction")}
      <Button hotkey="e" onClick={() => deck.setEditing(true)}>
        Edit
      </Button>
      {button("reject", "r", "Reject all")}
      {button("defer", "d", "Defer all")}
      {button("dismiss", "x", "Dismiss all")}
      <a class="button quiet" href={link("review", ids[0] ?? "")} aria-keyshortcuts="p">
        One by one <Key name="p" />
      </a>
    </div>
  );
  return (
    <Frame {...surround} tone={risk.toLowerCase()} top={top} actions={actions}>
      {deck.editing ? (
        <ClaimEditor
          text={draft}
          submit={replaces ? { ...replace, ...keep } : { ...keep, ...replace }}
          onSave={save}
          onCancel={() => deck.setEditing(false)}
        />
      ) : (
        <Claim text={draft} />
      )}
      {members.map((member, place) => (
        <Part key={member.id} title={`Claim ${place + 1}`}>
          <Evidence sources={member.sources} />
          <Conflicts proposal={member} />
        </Part>
      ))}
    </Frame>
  );
}
