import { useState } from "preact/hooks";
import type { Import } from "../api/types";
import { Button } from "../ui/Button";
import { optionsOf, Select } from "../ui/fields";
import { DropZone, lastSent, upload } from "./DropZone";

type Options = Import["options"];

const ROLES: Record<Import["columns"][string], string> = {
  text: "The text",
  about: "Who it is about",
  speaker: "Who said it",
  date: "The date",
  expires: "When it expires",
  tags: "Tags",
  user: "Whose memory it is",
  other: "Other: shown beside it",
  ignore: "Ignore",
};
const ENCODINGS = [
  ...[
    "UTF-8",
    "UTF-16",
    "ISO-8859-2",
    "KOI8-R",
    "Mac-Roman",
    "GB18030",
    "Big5",
    "Shift_JIS",
    "EUC-KR",
  ],
  ...[0, 1, 2, 3, 4, 5, 6, 7].map((last) => `Windows-125${last}`),
];
const flag = (value: string) => (value ? value === "true" : null);

/** The guesses that went into a preview. Changing one reads the files again. */
export function HowRead({ of }: { of: Import }) {
  const [changes, setChanges] = useState<Partial<Options>>();
  const options = { ...of.options, ...changes };
  const change = (more: Partial<Options>) => setChanges({ ...changes, ...more });
  const columns = Object.entries({ ...of.columns, ...changes?.columns });
  const people = [...(of.options.me ?? []), ...Object.keys(of.speakers)];
  const guessed = Object.keys(of.encodings);
  const unsure = Object.keys(of.skipped).some((reason) => /ambiguous|encoding/.test(reason));
  const asksOwner = people.length > 0 && !of.options.me?.length;
  const files = lastSent?.importId === of.id ? lastSent.files : undefined;
  const target = { replace: of.id, options };
  if (!of.conversations && !columns.length) return null;
  return (
    <details
      class="sheet how-read"
      open={asksOwner || unsure || columns.length + guessed.length > 0}
    >
      <summary>How it was read</summary>
      <div class="choices">
        {people.length > 0 && (
          <Select<string>
            label="Which speaker is you?"
            options={{ "": "None of them", ...optionsOf(people) }}
            value={options.me?.[0] ?? ""}
            onChange={(name) => change({ me: name ? [name] : [] })}
          />
        )}
        {columns.map(([name, role]) => (
          <Select
            key={name}
            label={`Column ${name}`}
            options={ROLES}
            value={role}
            onChange={(chosen) => change({ columns: { ...options.columns, [name]: chosen } })}
          />
        ))}
        {columns.length > 0 && (
          <Select<string>
            label="Header row"
            options={{ "": "Detected", true: "It has one", false: "It has none" }}
            value={`${options.header ?? ""}`}
            onChange={(value) => change({ header: flag(value), columns: {} })}
          />
        )}
        <Select<string>
          label="01/02/2024 means"
          options={{ "": "As its other dates show", true: "1 February", false: "January 2" }}
          value={`${options.day_first ?? ""}`}
          onChange={(value) => change({ day_first: flag(value) })}
        />
        <Select<string>
          label="Encoding"
          options={{
            "": of.options.encoding ? "Detect it" : `Detected: ${guessed.join(", ") || "UTF-8"}`,
            ...optionsOf([...guessed, ...ENCODINGS]),
          }}
          value={options.encoding ?? ""}
          onChange={(encoding) => change({ encoding: encoding || null })}
        />
      </div>
      {changes && (
        <div class="stack">
          <p class="muted">Your ticks and edits in this preview will be lost.</p>
          {files ? (
            <div class="actions">
              <Button tone="primary" onClick={() => upload(files, target)}>
                Read it again
              </Button>
            </div>
          ) : (
            <DropZone {...target} />
          )}
        </div>
      )}
    </details>
  );
}
