import { ChevronLeft, ChevronRight } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { List } from "../hooks/useList";
import { useOnChange } from "../hooks/useOnChange";
import { Button } from "../ui/Button";
import { Callout } from "../ui/Callout";
import { number } from "../ui/format";
import { Loading, More } from "../ui/Loading";
import type { Surround } from "./Frame";
import type { Deck } from "./useDeck";

export interface Line {
  text: string;
  group?: string;
  note?: ComponentChildren;
}

interface Props<T> {
  deck: Deck<T>;
  list: List<T>;
  /** Of the whole list, loaded or not. */
  total?: number;
  line: (item: T) => Line;
  empty: ComponentChildren;
  /** Leaves out the list. */
  alone?: boolean;
  children: (item: T, surround: Surround) => ComponentChildren;
}

/** The card in focus, and beside it all that waits. */
export function Desk<T>({ deck, list, total, line, empty, alone, children }: Props<T>) {
  const spoken = deck.current && line(deck.current);
  const held = deck.busy || deck.editing;
  const top = useRef<HTMLDivElement>(null);
  // The buttons stay in sight as the page scrolls, so the next card's claim must come into it too.
  useOnChange(() => {
    const { top: above = 0, bottom = 0 } = top.current?.getBoundingClientRect() ?? {};
    // An embedded card that has been scrolled past must not pull its page back.
    if (above < 0 && (bottom > 0 || !alone)) top.current?.scrollIntoView();
  }, deck.id);

  if (!list.data) return <Loading of={list} />;
  if (!deck.id && !deck.items.length) return empty;
  const news = deck.news && <News deck={deck} />;
  const tools = (
    <fieldset class="pager" disabled={held || deck.items.length < (deck.place < 0 ? 1 : 2)}>
      {deck.place >= 0 &&
        `${number(deck.place + 1)} of ${number(Math.max(total ?? 0, deck.items.length))}`}
      <Button
        tone="quiet"
        icon={ChevronLeft}
        aria-label="Back"
        aria-keyshortcuts="b"
        repeats
        disabled={deck.place === 0 && Boolean(list.showMore)}
        onClick={() => deck.move(-1)}
      />
      <Button tone="quiet" icon={ChevronRight} hotkey="k" repeats onClick={() => deck.move(1)}>
        Skip
      </Button>
    </fieldset>
  );
  return (
    <div class={alone ? undefined : "desk"}>
      <div ref={top}>
        {deck.current
          ? children(deck.current, { tools, news, busy: deck.busy })
          : news || <Loading of={list} />}
      </div>
      {!alone && <Index deck={deck} list={list} line={line} />}
      <p class="unseen" aria-live="polite">
        {spoken && `In focus. ${spoken.group ?? ""}: ${spoken.text}`}
      </p>
    </div>
  );
}

function Index<T>({ deck, list, line }: Pick<Props<T>, "deck" | "list" | "line">) {
  const side = useRef<HTMLElement>(null);
  const lines = deck.items.map(line);
  useEffect(() => {
    const entry = side.current?.querySelector<HTMLElement>("[aria-current]");
    side.current?.scrollTo({ top: (entry?.offsetTop ?? 0) - side.current.clientHeight / 2 });
  }, [deck.id]);

  return (
    <nav class="desk-list" aria-label="All cards" ref={side}>
      <ol>
        {deck.items.map((item, place) => (
          <li key={deck.idOf(item)}>
            {lines[place]?.group !== lines[place - 1]?.group && (
              <p class="eyebrow">{lines[place]?.group}</p>
            )}
            <button
              type="button"
              aria-current={place === deck.place || undefined}
              disabled={deck.busy || deck.editing}
              onClick={() => deck.focus(deck.idOf(item))}
            >
              <span class="words" dir="auto">
                {lines[place]?.text}
              </span>
              <span class="meta">{lines[place]?.note}</span>
            </button>
          </li>
        ))}
      </ol>
      <More of={list} />
    </nav>
  );
}

const NEWS = {
  changed: ["This changed while you were reading it.", "Show it as it is now"],
  gone: ["This has been settled, and no longer waits here.", "Go on"],
};

function News<T>({ deck }: { deck: Deck<T> }) {
  const [what, next] = NEWS[deck.news ?? "gone"];
  const action = (
    <Button tone="primary" hotkey="g" onClick={deck.catchUp}>
      {next}
    </Button>
  );
  return (
    <Callout tone="medium" actions={action}>
      <span role="alert">{what}</span>
    </Callout>
  );
}
