import type { Contradiction, Side } from "../api/types";
import { useList } from "../hooks/useList";
import { decide } from "../state/actions";
import { Button } from "../ui/Button";
import { Comparison } from "../ui/Comparison";
import { Empty } from "../ui/Empty";
import { Loading } from "../ui/Loading";
import { Time } from "../ui/Time";
import { Card, Desk } from "./Desk";
import { type Kind, useDeck } from "./useDeck";

const CONTRADICTIONS: Kind<Contradiction> = {
  idOf: ({ id }) => id,
  holds: (record, proposalId) => record.new.id === proposalId,
  essence: (record) => [record.new.text, record.existing.text],
};

const titled = (side: Side, age: string) => ({
  ...side,
  title: `${age}, ${side.is_memory ? "remembered" : "not remembered"}`,
});

export function Contradictions() {
  const list = useList<Contradiction>("mrq/contradictions");
  const deck = useDeck(list, CONTRADICTIONS);
  const record = deck.current;
  if (!list.data) return <Loading of={list} />;
  if (!record) {
    return (
      <Empty title="No open contradictions">
        When two claims cannot both be true and you cannot yet say which is, they rest here.
      </Empty>
    );
  }

  const keep = (side: string, subject: string) => () => {
    const words = { verb: "resolve", done: "Kept", subject };
    void deck.takeOut(
      [record],
      decide(words, `mrq/contradictions/${record.id}/resolve`, { keep: side }),
    );
  };
  const actions = (
    <div class="actions">
      <Button hotkey="r" onClick={keep("existing", record.existing.text)}>
        Keep the existing one
      </Button>
      <Button hotkey="s" onClick={keep("new", record.new.text)}>
        Keep the new one
      </Button>
      <Button hotkey="a" onClick={keep("both", "both claims")}>
        Keep both
      </Button>
    </div>
  );
  const top = (
    <span>
      Recorded <Time at={record.created_at} />
    </span>
  );
  const line = (each: Contradiction) => ({
    text: each.new.text,
    note: <Time at={each.created_at} />,
  });
  return (
    <Desk deck={deck} list={list} line={line}>
      <Card deck={deck} tone="high" top={top} actions={actions}>
        <h2 class="claim">Which is true?</h2>
        <Comparison old={titled(record.existing, "Existing")} fresh={titled(record.new, "New")} />
      </Card>
    </Desk>
  );
}
