import { FileUp } from "lucide-preact";
import { useState } from "preact/hooks";
import { call, request } from "../api/http";
import type { Import } from "../api/types";
import { attempt } from "../state/actions";
import { go } from "../state/route";

interface Target {
  /** The files join this import, in place of those that failed. */
  retry?: string;
  /** The files are read anew, and this import is discarded. */
  replace?: string;
  options?: Partial<Import["options"]>;
}

/** The server keeps no upload, so the latest stays here in case it is to be read in another way. */
export let lastSent: { importId: string; files: File[] } | undefined;

export async function upload(files: File[], { retry, replace, options }: Target): Promise<void> {
  const body = new FormData();
  for (const file of files) body.append("file", file);
  const { columns = {}, ...rest } = options ?? {};
  const column = Object.entries(columns).map((pair) => pair.join("="));
  const query = { retry, column, ...rest };
  const sent = call<{ import: Import }>("POST", "harvest/preview", { body, query });
  const answer = await attempt({ verb: "read that" }, sent);
  if (!answer) return;
  lastSent = { importId: answer.import.id, files };
  go("import", answer.import.id);
  if (!replace) return;
  const discarded = request("DELETE", `harvest/imports/${replace}`, {});
  await attempt({ verb: "discard the earlier preview" }, discarded);
}

export function DropZone(target: Target) {
  const { retry, replace, options } = target;
  const [state, setState] = useState<"over" | "sending">();
  const send = async (files: File[]) => {
    if (!files.length) return setState(undefined);
    setState("sending");
    await upload(files, target);
    setState(undefined);
  };
  const invitation = `Drop ${options ? "the file again" : retry ? "a mended file" : replace ? "another file" : "an export"} here`;
  return (
    <label
      class={`drop ${state ?? ""} ${retry || replace ? "small" : ""}`}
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
      {!(retry || replace) && (
        <span>
          ChatGPT, Claude, Gemini, Notion, WhatsApp, Telegram or Slack, as downloaded. Also Word,
          Excel, Markdown, text, CSV, mem0 and memwarden. Zip a folder first.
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
