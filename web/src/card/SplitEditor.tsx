import { useState } from "preact/hooks";
import { useAutofocus } from "../hooks/useAutofocus";
import { Button, Cancel } from "../ui/Button";
import { Form } from "../ui/fields";

interface Props {
  parts: string[];
  onSave: (parts: string[]) => unknown;
  onCancel: () => void;
}

export function SplitEditor(props: Props) {
  const [parts, setParts] = useState(props.parts);
  const first = useAutofocus<HTMLInputElement>();
  const filled = parts.flatMap((part) => part.trim() || []);
  return (
    <Form
      class="editor"
      onSubmit={() => filled.length > 1 && props.onSave(filled)}
      onCancel={props.onCancel}
    >
      <p class="muted">
        Each part comes back as a proposal of its own.{filled.length < 2 && " Write at least two."}
      </p>
      {parts.map((part, place) => (
        <input
          key={place}
          ref={place ? undefined : first}
          type="text"
          class="words"
          aria-label={`Part ${place + 1}`}
          dir="auto"
          maxLength={2000}
          value={part}
          onInput={(event) => setParts(parts.with(place, event.currentTarget.value))}
        />
      ))}
      <div class="actions">
        <Button tone="primary" type="submit" disabled={filled.length < 2}>
          Split into {Math.max(filled.length, 2)}
        </Button>
        <Button disabled={parts.length >= 20} onClick={() => setParts([...parts, ""])}>
          Add a part
        </Button>
        <Cancel onClick={props.onCancel} />
      </div>
    </Form>
  );
}
