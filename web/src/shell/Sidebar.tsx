import { Keyboard, Undo2 } from "lucide-preact";
import { useRef, useState } from "preact/hooks";
import { useMayDecide, useWaiting } from "../hooks/useWorkspace";
import { underWay, undoLatest, useLatest } from "../state/actions";
import { link } from "../state/route";
import { Button } from "../ui/Button";
import { number } from "../ui/format";
import { Logo } from "../ui/Logo";
import { Summary } from "../ui/Summary";
import { Help } from "./Help";
import type { AppPage } from "./pages";
import { Workspaces } from "./Workspaces";

interface Props {
  pages: AppPage[];
  page: AppPage;
  onSkip: () => void;
}

export function Sidebar({ pages, page, onSkip }: Props) {
  const [helping, setHelping] = useState(false);
  const pending = useWaiting()?.due ?? 0;
  return (
    <header class="sidebar">
      <button type="button" class="button primary skip" onClick={onSkip}>
        Go to the content
      </button>
      <p class="brand">
        <Logo />
        <span>memwarden</span>
      </p>
      <nav class="pages" aria-label="Pages">
        {pages.map(({ name, title, Icon }, place) => (
          <a
            key={name}
            href={link(name)}
            aria-current={name === page.name ? "page" : undefined}
            aria-keyshortcuts={`${place + 1}`}
          >
            <Icon aria-hidden />
            {title}
            {name === "review" && pending > 0 && <span class="count">{number(pending)}</span>}
          </a>
        ))}
      </nav>
      <Workspaces />
      <div class="tools">
        {useMayDecide() && <Undo />}
        <Button tone="quiet" icon={Keyboard} hotkey="?" onClick={() => setHelping(true)}>
          Keys
        </Button>
      </div>
      {helping && <Help onClose={() => setHelping(false)} />}
    </header>
  );
}

function Undo() {
  const latest = useLatest();
  const named = useRef<HTMLParagraphElement>(null);
  return (
    <>
      <Button
        tone="quiet"
        icon={Undo2}
        hotkey="u"
        aria-label="Undo the latest action"
        aria-describedby="latest"
        disabled={!latest && !underWay.value}
        onClick={() => undoLatest(latest, Boolean(named.current?.offsetParent))}
      >
        Undo
      </Button>
      <p id="latest" ref={named}>
        {latest && <Summary of={latest} />}
      </p>
    </>
  );
}
