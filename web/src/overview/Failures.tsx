import { useState } from "preact/hooks";
import { call, post } from "../api/http";
import { plainly } from "../api/messages";
import type { DeadLetter, Ingest } from "../api/types";
import { useAutofocus } from "../hooks/useAutofocus";
import { useList } from "../hooks/useList";
import { EraseDialog } from "../memory/EraseDialog";
import { attempt } from "../state/actions";
import { link } from "../state/route";
import { workspace } from "../state/session";
import { Button, Cancel } from "../ui/Button";
import { Form, TextField } from "../ui/fields";
import { Listing, More } from "../ui/Loading";
import { Panel } from "../ui/Page";
import { Time } from "../ui/Time";

const EXCERPT = 240;

/** What was sent, and could not be read or was not taken in. */
export function Failures() {
  const failed = useList<Ingest>("ingests", { status: "failed", refused: false });
  const letters = useList<DeadLetter>("dead-letters", undefined, { step: 10 });
  const [erasing, setErasing] = useState<string>();
  const unread = failed.data ?? [];
  const retry = (id: string) =>
    attempt({ verb: "retry", done: "Trying again" }, post(`ingests/${id}/retry`));
  const lead = unread.length
    ? "These submissions are safely stored, but could not be read."
    : "None. If a submission cannot be read, it is kept and listed here.";
  return (
    <>
      <Panel title="Failed work" lead={lead}>
        {unread.length > 0 && (
          <ul class="rows">
            {unread.map(({ id, error, created_at }) => (
              <li key={id}>
                <div>
                  <p>{error}</p>
                  <p class="meta">
                    <Time at={created_at} />
                    <a href={link("memory", "said", id)}>What was sent</a>
                  </p>
                </div>
                <Button onClick={() => retry(id)}>Retry</Button>
              </li>
            ))}
          </ul>
        )}
        <More of={failed} />
      </Panel>
      {Boolean(letters.data?.length) && (
        <Panel
          title="Refused messages"
          lead="Programs sent these over NATS in a form that is not valid. Nothing of them was read."
        >
          <Listing of={letters} empty={null}>
            {(all) => (
              <ul class="rows turns">
                {all.map((each) => (
                  <Letter key={each.id} letter={each} onErase={() => setErasing(each.id)} />
                ))}
              </ul>
            )}
          </Listing>
        </Panel>
      )}
      {erasing && (
        <EraseDialog path={`dead-letters/${erasing}`} onClose={() => setErasing(undefined)} />
      )}
    </>
  );
}

function Letter({ letter, onErase }: { letter: DeadLetter; onErase: () => void }) {
  const [editing, setEditing] = useState(false);
  const { body, reason, subject } = letter;
  const text = typeof body === "string" ? body : JSON.stringify(body);
  return (
    <li>
      <div>
        <p>{reason ? plainly(reason) : "It has been corrected."}</p>
        <p class="meta">
          <Time at={letter.created_at} />
          <code>{subject}</code>
        </p>
        {editing ? (
          <Correction letter={letter} onClose={() => setEditing(false)} />
        ) : (
          <code>{text.length > EXCERPT ? `${text.slice(0, EXCERPT)}…` : text}</code>
        )}
      </div>
      {!editing && (
        <div class="row">
          <Button onClick={() => setEditing(true)}>Correct</Button>
          <Button tone="quiet" onClick={onErase}>
            Erase…
          </Button>
        </div>
      )}
    </li>
  );
}

function objectIn(text: string): object | undefined {
  try {
    const parsed = JSON.parse(text);
    return parsed?.constructor === Object ? parsed : undefined;
  } catch {
    return undefined;
  }
}

function Correction({
  letter: { id, body },
  onClose,
}: {
  letter: DeadLetter;
  onClose: () => void;
}) {
  const [text, setText] = useState(typeof body === "string" ? body : JSON.stringify(body, null, 2));
  const [into, setInto] = useState(workspace);
  const corrected = objectIn(text);
  const send = () =>
    attempt(
      { verb: "take it in", done: "Taken in" },
      call("POST", `dead-letters/${id}/replay`, { body: corrected, query: { into } }),
    );
  return (
    <Form class="editor" onSubmit={() => corrected && send()} onCancel={onClose}>
      <textarea
        ref={useAutofocus<HTMLTextAreaElement>()}
        class="code"
        aria-label="The message, as JSON"
        spellcheck={false}
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
        // Here, Enter breaks the line.
        onKeyDown={(event) => event.key === "Enter" && event.stopPropagation()}
      />
      {!corrected && (
        <p class="meta">
          <span class="warning">This is not a JSON object.</span>
          <Button tone="link" onClick={() => setText(JSON.stringify({ text }, null, 2))}>
            Take it as plain text
          </Button>
        </p>
      )}
      <div class="inline-form">
        <TextField label="Into the workspace" required value={into} onChange={setInto} />
        <Button tone="primary" type="submit" disabled={!corrected}>
          Take it in
        </Button>
        <Cancel onClick={onClose} />
      </div>
    </Form>
  );
}
