import type { Contradiction, Count, Resolution, Side } from "../api/types";
import { Desk } from "../card/Desk";
import { Claim, Frame } from "../card/Frame";
import { type Kind, useDeck } from "../card/useDeck";
import { useGet } from "../hooks/useGet";
import { useList } from "../hooks/useList";
import { useMayDecide } from "../hooks/useWorkspace";
import { decide } from "../state/actions";
import { Button } from "../ui/Button";
import { Comparison } from "../ui/Comparison";
import { Empty } from "../ui/Empty";
import { Time } from "../ui/Time";

const CONTRADICTIONS: Kind<Contradiction> = {
  idOf: ({ id }) => id,
  holds: (record, proposalId) => record.new.id.slice(-20) === proposalId.slice(-20),
  essence: (record) => [record.new.text, record.existing.text],
};

const titled = (side: Side, age: string) => ({
  ...side,
  title: `${age}, ${side.is_memory ? "remembered" : "not remembered"}`,
});

const line = (each: Contradiction) => ({
  text: each.new.text,
  note: (
    <span>
      or <q dir="auto">{each.existing.text}</q>
    </span>
  ),
});

export const useContradictions = () => useGet<Count>("mrq/contradictions/count").data?.count;

export function Contradictions() {
  const list = useList<Contradiction>("mrq/contradictions");
  const deck = useDeck(list, CONTRADICTIONS);
  const empty = (
    <Empty title="No open contradictions">
      When two claims cannot both be true and you cannot yet say which is, they rest here.
    </Empty>
  );
  const resolve = (keep: Resolution["keep"]) => () =>
    deck.decide(() => decide("resolve it", `mrq/contradictions/${deck.id}/resolve`, { keep }));
  const actions = useMayDecide() && (
    <div class="actions">
      <Button hotkey="r" onClick={resolve("existing")}>
        Keep the existing one
      </Button>
      <Button hotkey="s" onClick={resolve("new")}>
        Keep the new one
      </Button>
      <Button hotkey="a" onClick={resolve("both")}>
        Keep both
      </Button>
    </div>
  );
  return (
    <Desk deck={deck} list={list} total={useContradictions()} line={line} empty={empty}>
      {(record, surround) => (
        <Frame
          {...surround}
          tone="high"
          top={
            <span>
              Recorded <Time at={record.created_at} />
            </span>
          }
          actions={actions}
        >
          <Claim text="Which is true?" />
          <Comparison old={titled(record.existing, "Existing")} fresh={titled(record.new, "New")} />
        </Frame>
      )}
    </Desk>
  );
}
