import { useState } from "preact/hooks";
import type { DecisionOptions, Metadata } from "../api/types";
import { useAutofocus } from "../hooks/useAutofocus";
import { Button, Cancel } from "./Button";
import { DayField, Form, Select, TextField, termsOf } from "./fields";
import { endOf, lastDay, number, percent } from "./format";

const SUBTYPES = {
  fact: "Fact",
  decision: "Decision",
  pattern: "Pattern",
  convention: "Convention",
  insight: "Insight",
};
export const LONGEST = 2000;
const TERMS = { tags: "Tags", keywords: "Keywords", themes: "Themes" };

interface Props {
  text: string;
  confidence?: number;
  metadata?: Metadata;
  /** Null if it has none. Left out, it is not asked for. */
  end?: string | null;
  suggested?: string | null;
  showDetails?: boolean;
  /** The ways to save, by the value that `onSave` gets. Enter takes the first. */
  submit: Record<string, string>;
  /** Gets only what was changed. */
  onSave: (edit: DecisionOptions, choice: string) => Promise<unknown>;
  onCancel: () => void;
}

export function ClaimEditor(props: Props) {
  const [text, setText] = useState(props.text);
  const [confidence, setConfidence] = useState<number>();
  const [metadata, setMetadata] = useState<Partial<Metadata>>();
  const [chosenDay, setChosenDay] = useState<string>();
  const field = useAutofocus<HTMLTextAreaElement>();
  const shownConfidence = confidence ?? props.confidence;
  // New words bring an end of their own.
  const statedDay = props.end && text === props.text ? lastDay(props.end) : "";
  const fault = faultOf(text);

  const save = (choice: string) => {
    const edit = {
      ...(text.trim() !== props.text && { new_text: text.trim() }),
      ...(confidence !== undefined && { new_confidence: confidence }),
      ...(metadata && { metadata }),
      ...(chosenDay !== undefined && { valid_until: endOf(chosenDay) ?? "never" }),
    };
    return !fault && props.onSave(edit, choice);
  };

  return (
    <Form class="editor" onSubmit={save} onCancel={props.onCancel}>
      <h2 class="unseen">Edit the claim</h2>
      <textarea
        ref={field}
        class="words"
        aria-label="Claim"
        dir="auto"
        required
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
      />
      {fault && (
        <p class="warning" role="alert">
          {fault}
        </p>
      )}
      {props.suggested && props.suggested !== text && (
        <Button tone="link" onClick={() => setText(props.suggested ?? text)}>
          Use the suggestion: <bdi>{props.suggested}</bdi>
        </Button>
      )}
      {props.end !== undefined && (
        <DayField
          label="Last day that it holds"
          value={chosenDay ?? statedDay}
          onChange={setChosenDay}
        />
      )}
      {props.metadata && (
        <Details
          open={props.showDetails}
          metadata={props.metadata}
          onChange={(change) => setMetadata({ ...metadata, ...change })}
        />
      )}
      <div class="actions">
        {Object.entries(props.submit).map(([choice, words], place) => (
          <Button key={choice} tone={place ? "plain" : "primary"} type="submit" value={choice}>
            {words}
          </Button>
        ))}
        <Cancel onClick={props.onCancel} />
        <span class="spring" />
        {shownConfidence !== undefined && (
          <label class="slider">
            Confidence
            <input
              type="range"
              value={Math.round(shownConfidence * 100)}
              onInput={(event) => setConfidence(event.currentTarget.valueAsNumber / 100)}
            />
            <span aria-hidden="true">{percent(shownConfidence)}</span>
          </label>
        )}
      </div>
    </Form>
  );
}

function faultOf(text: string): string | undefined {
  const over = Array.from(text.trim()).length - LONGEST;
  if (over > 0) return `A claim holds up to ${number(LONGEST)} characters. Cut ${number(over)}.`;
  return text.trim() ? undefined : "Write what should be remembered, or cancel.";
}

interface DetailsProps {
  open?: boolean;
  metadata: Metadata;
  onChange: (change: Partial<Metadata>) => void;
}

function Details(props: DetailsProps) {
  const [typed, setTyped] = useState<Record<string, string>>({});
  const bound = (name: keyof Metadata, parse = (text: string): unknown => text) => ({
    value: typed[name] ?? [props.metadata[name] ?? ""].flat().join(", "),
    onChange(text: string) {
      setTyped({ ...typed, [name]: text });
      props.onChange({ [name]: parse(text) });
    },
  });
  return (
    <details open={props.open}>
      <summary>Title, type and tags</summary>
      <div class="form-grid">
        <TextField
          label="Title"
          maxLength={80}
          {...bound("title", (text) => text.trim() || undefined)}
        />
        <Select<string> label="Type" options={SUBTYPES} {...bound("subtype")} />
        <TextField label="Repository" {...bound("repo")} />
        {Object.entries(TERMS).map(([name, title]) => (
          <TextField key={name} label={title} {...bound(name as keyof typeof TERMS, termsOf)} />
        ))}
      </div>
    </details>
  );
}
