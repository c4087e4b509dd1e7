import { useState } from "preact/hooks";
import type { DecisionOptions, Metadata } from "../api/types";
import { useAutofocus } from "../hooks/useAutofocus";
import { Button } from "./Button";
import { Form, Select, TextField } from "./fields";
import { lastMoment, percent } from "./format";

const SUBTYPES = {
  fact: "Fact",
  decision: "Decision",
  pattern: "Pattern",
  convention: "Convention",
  insight: "Insight",
};
const TERMS = { tags: "Tags", keywords: "Keywords", themes: "Themes" };

interface Props {
  text: string;
  confidence?: number;
  metadata?: Metadata;
  /** Null if it has none. Left out, it is not asked for. */
  end?: string | null;
  suggested?: string | null;
  submit: string;
  /** Gets only what was changed. */
  onSave: (edit: DecisionOptions) => Promise<unknown>;
  onCancel: () => void;
}

export function ClaimEditor(props: Props) {
  const [text, setText] = useState(props.text);
  const [confidence, setConfidence] = useState<number>();
  const [metadata, setMetadata] = useState<Partial<Metadata>>();
  const [lastDay, setLastDay] = useState<string>();
  const [saving, setSaving] = useState(false);
  const field = useAutofocus<HTMLTextAreaElement>();
  const shownConfidence = confidence ?? props.confidence;
  // Swedish dates are written as the field wants them. New words bring an end of their own.
  const statedDay =
    props.end && text === props.text ? lastMoment(props.end).toLocaleDateString("sv") : "";

  const save = async () => {
    if (saving || !text.trim()) return;
    setSaving(true);
    await props.onSave({
      ...(text.trim() !== props.text && { new_text: text.trim() }),
      ...(confidence !== undefined && { new_confidence: confidence }),
      ...(metadata && { metadata }),
      ...(lastDay !== undefined && {
        valid_until: lastDay ? new Date(`${lastDay}T24:00`).toISOString() : "never",
      }),
    });
    setSaving(false);
  };

  return (
    <Form class="editor" onSubmit={save} onCancel={props.onCancel}>
      <textarea
        ref={field}
        class="words"
        aria-label="Claim"
        dir="auto"
        required
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
      />
      {props.suggested && props.suggested !== text && (
        <Button tone="link" onClick={() => setText(props.suggested ?? text)}>
          Use the suggestion: {props.suggested}
        </Button>
      )}
      {props.end !== undefined && (
        <label class="field">
          <span>Last day that it holds</span>
          <input
            type="date"
            value={lastDay ?? statedDay}
            onInput={(event) => setLastDay(event.currentTarget.value)}
          />
        </label>
      )}
      {props.metadata && (
        <Details
          metadata={props.metadata}
          onChange={(change) => setMetadata({ ...metadata, ...change })}
        />
      )}
      <div class="actions">
        <Button tone="primary" type="submit" aria-busy={saving}>
          {props.submit}
        </Button>
        <Button tone="quiet" onClick={props.onCancel}>
          Cancel
        </Button>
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

function Details(props: { metadata: Metadata; onChange: (change: Partial<Metadata>) => void }) {
  const [typed, setTyped] = useState<Record<string, string>>({});
  const bound = (name: keyof Metadata, parse = (text: string): unknown => text) => ({
    value: typed[name] ?? [props.metadata[name] ?? ""].flat().join(", "),
    onChange(text: string) {
      setTyped({ ...typed, [name]: text });
      props.onChange({ [name]: parse(text) });
    },
  });
  const terms = (text: string) => text.split(",").flatMap((term) => term.trim() || []);
  return (
    <details>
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
          <TextField key={name} label={title} {...bound(name as keyof typeof TERMS, terms)} />
        ))}
      </div>
    </details>
  );
}
