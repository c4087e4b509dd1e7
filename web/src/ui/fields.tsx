import { Search } from "lucide-preact";
import type { ComponentChildren, Ref } from "preact";
import { useId } from "preact/hooks";
import { useBusy } from "../hooks/useBusy";
import { Key } from "./Button";

interface Controlled<T> {
  label: string;
  value: T;
  onChange: (value: T) => void;
}

interface ChoiceProps<T extends string> extends Controlled<T> {
  options: Partial<Record<T, string>>;
}

const entries = <T extends string>(options: Partial<Record<T, string>>) =>
  Object.entries(options) as [T, string][];

export function Select<T extends string>(props: ChoiceProps<T> & { bare?: boolean }) {
  const id = useId();
  return (
    <div class="field">
      <label for={id} class={props.bare ? "unseen" : undefined}>
        {props.label}
      </label>
      <select
        id={id}
        value={props.value}
        onChange={(e) => props.onChange(e.currentTarget.value as T)}
      >
        {entries(props.options).map(([value, text]) => (
          <option key={value} value={value}>
            {text}
          </option>
        ))}
      </select>
    </div>
  );
}

/** A few options side by side. The key, if any, goes to the first that is not chosen. */
export function Switch<T extends string>(props: ChoiceProps<T> & { hotkey?: string }) {
  const options = entries(props.options);
  const other = options.find(([value]) => value !== props.value)?.[0];
  return (
    <fieldset class="switch" aria-label={props.label}>
      {options.map(([value, text]) => (
        <button
          key={value}
          type="button"
          aria-pressed={value === props.value}
          aria-keyshortcuts={value === other ? props.hotkey : undefined}
          onClick={() => props.onChange(value)}
        >
          {text}
        </button>
      ))}
    </fieldset>
  );
}

interface TextProps extends Controlled<string> {
  placeholder?: string;
  required?: boolean;
  maxLength?: number;
  disabled?: boolean;
  suggestions?: string[];
}

export function TextField({ label, onChange, suggestions, ...rest }: TextProps) {
  const id = useId();
  return (
    <label class="field">
      <span>{label}</span>
      <input
        type="text"
        dir="auto"
        autocomplete="off"
        list={suggestions && id}
        onInput={(e) => onChange(e.currentTarget.value)}
        {...rest}
      />
      {suggestions && (
        <datalist id={id}>
          {suggestions.map((each) => (
            <option key={each} value={each} />
          ))}
        </datalist>
      )}
    </label>
  );
}

/** What was typed with commas between. */
export const termsOf = (text = "") => text.split(/[,，、،]/).flatMap((term) => term.trim() || []);

/** Options that are shown as they are named. */
export const optionsOf = (names: string[], shown = (name: string) => name) =>
  Object.fromEntries(names.map((name) => [name, shown(name)]));

export const DayField = ({ label, value, onChange }: Controlled<string>) => (
  <label class="field">
    <span>{label}</span>
    <input type="date" value={value} onInput={(e) => onChange(e.currentTarget.value)} />
  </label>
);

export const Check = ({ label, value, onChange }: Controlled<boolean>) => (
  <label class="check">
    <input type="checkbox" checked={value} onChange={() => onChange(!value)} />
    <bdi>{label}</bdi>
  </label>
);

interface SearchProps extends Controlled<string> {
  field?: Ref<HTMLInputElement>;
}

/** Enter leaves the field, so that the keys work again. */
export const SearchField = ({ label, field, value, onChange }: SearchProps) => (
  <label class="search">
    <Search aria-hidden />
    <input
      ref={field}
      type="search"
      dir="auto"
      aria-label={label}
      aria-keyshortcuts="/"
      placeholder={label}
      value={value}
      onInput={(e) => onChange(e.currentTarget.value)}
      onKeyDown={(e) => e.key === "Enter" && !e.isComposing && e.currentTarget.blur()}
    />
    <Key name="/" />
  </label>
);

interface FormProps {
  class?: string;
  /** Gets the value of the button. If it returns a promise, the form waits for that. */
  onSubmit: (choice: string) => unknown;
  onCancel?: () => void;
  children: ComponentChildren;
}

/** Enter submits, also from a text area, where Shift+Enter breaks the line. Escape cancels. */
export function Form({ onSubmit, onCancel, ...rest }: FormProps) {
  const [busy, run] = useBusy();
  return (
    <form
      {...rest}
      aria-busy={busy || undefined}
      onSubmit={(event) => {
        event.preventDefault();
        void run(() => onSubmit(event.submitter?.getAttribute("value") ?? ""));
      }}
      onKeyDown={(event) => {
        const { key, shiftKey, isComposing, target, currentTarget: form } = event;
        if (isComposing) return;
        if (key === "Escape") onCancel?.();
        if (key === "Enter" && !shiftKey && target instanceof HTMLTextAreaElement) {
          event.preventDefault();
          form.requestSubmit(form.querySelector<HTMLElement>("[type=submit]"));
        }
      }}
    />
  );
}
