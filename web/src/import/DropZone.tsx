import { FileUp } from "lucide-preact";
import { useState } from "preact/hooks";
import { call } from "../api/http";
import type { Import } from "../api/types";
import { attempt } from "../state/actions";
import { go } from "../state/route";

interface Target {
  /** The files join this import, in place of those that failed. */
  retry?: string;
  user?: string;
}

/** The server keeps no upload, so the latest stays here in case it asks whose memories to take. */
export let lastSent: { importId: string; files: File[] } | undefined;

export async function upload(files: File[], target: Target): Promise<void> {
  const body = new FormData();
  for (const file of files) body.append("file", file);
  const sent = call<{ import: Import }>("POST", "harvest/preview", { body, query: { ...target } });
  const answer = await attempt({ verb: "read that", done: "" }, sent);
  if (!answer) return;
  lastSent = { importId: answer.import.id, files };
  go("import", answer.import.id);
}

export function DropZone({ retry, user }: Target) {
  const [state, setState] = useState<"over" | "sending">();
  const send = async (files: File[]) => {
    if (!files.length) return setState(undefined);
    setState("sending");
    await upload(files, { retry, user });
    setState(undefined);
  };
  const invitation = `Drop ${user ? "the file again" : retry ? "a mended file" : "an export"} here`;
  return (
    <label
      class={`drop ${state ?? ""} ${retry ? "small" : ""}`}
      onDragOver={(event) => {
        event.preventDefault();
        setState("over");
      }}
      onDragLeave={() => setState(undefined)}
      onDrop={(event) => {
        event.preventDefault();
        void send([...(event.dataTransfer?.files ?? [])]);
      }}
    >
      <FileUp aria-hidden />
      <strong>{state === "sending" ? "Sending…" : `${invitation}, or choose one`}</strong>
      {!retry && (
        <span>
          ChatGPT, Claude, Gemini, Notion or Google Docs, as downloaded. Also Markdown, text, CSV,
          mem0 and memwarden. Zip a folder first.
        </span>
      )}
      <input
        type="file"
        class="unseen"
        multiple
        disabled={state === "sending"}
        onChange={({ currentTarget }) => {
          const files = [...(currentTarget.files ?? [])];
          currentTarget.value = "";
          void send(files);
        }}
      />
    </label>
  );
}
