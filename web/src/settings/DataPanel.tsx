import { useState } from "preact/hooks";
import { request } from "../api/http";
import type { WorkspaceChange } from "../api/types";
import { useWorkspace } from "../hooks/useWorkspace";
import { Erase } from "../memory/EraseDialog";
import { attempt } from "../state/actions";
import { workspace } from "../state/session";
import { Button } from "../ui/Button";
import { Form, optionsOf, Select } from "../ui/fields";
import { Panel } from "../ui/Page";
import { configure } from "./PolicyChoice";

const FORMATS = {
  jsonl: "Everything, to restore from",
  markdown: "Current memories, as Markdown",
  csv: "Current memories, as CSV",
  mcp: "Current memories, for the MCP memory server",
};
const KEPT_DAYS = ["7", "30", "365"];

async function download(format: string): Promise<boolean> {
  // With a signal of its own, so that a large export is given all the time that it needs.
  const { signal } = new AbortController();
  const response = await request("GET", "export", { query: { format }, signal });
  const link = document.createElement("a");
  link.download = response.headers.get("Content-Disposition")?.split('"')[1] ?? "memwarden";
  link.href = URL.createObjectURL(await response.blob());
  link.click();
  URL.revokeObjectURL(link.href);
  return true;
}

export function DataPanel() {
  const now = useWorkspace();
  const [format, setFormat] = useState<keyof typeof FORMATS>("jsonl");
  const [change, setChange] = useState<WorkspaceChange>();
  const shown = { ...now, ...change };
  const [zone, days] = [shown.time_zone ?? "", `${shown.keep_turns_days ?? ""}`];
  const zones = [zone, ...Intl.supportedValuesOf("timeZone")];
  const save = async () => {
    if (await attempt({ verb: "save it", done: "Saved" }, configure({ ...change })))
      setChange(undefined);
  };
  const path = `workspaces/${encodeURIComponent(workspace)}`;
  return (
    <Panel title="Its data" tools={now && <Erase path={path} onDone={() => location.reload()} />}>
      <Form class="inline-form" onSubmit={save}>
        <Select<string>
          label="“Today” and “tomorrow” are read in"
          options={{ ...optionsOf(zones), "": "The zone of the service’s machine" }}
          value={zone}
          onChange={(chosen) => setChange({ ...change, time_zone: chosen || null })}
        />
        <Select<string>
          label="Turns that gave no claim are kept"
          options={{ ...optionsOf([days, ...KEPT_DAYS], (n) => `For ${n} days`), "": "For good" }}
          value={days}
          onChange={(chosen) =>
            setChange({ ...change, keep_turns_days: chosen ? Number(chosen) : null })
          }
        />
        <Button type="submit" disabled={!change}>
          Save
        </Button>
      </Form>
      <Form class="inline-form" onSubmit={() => attempt({ verb: "export" }, download(format))}>
        <Select label="Export" options={FORMATS} value={format} onChange={setFormat} />
        <Button type="submit">Download</Button>
      </Form>
    </Panel>
  );
}
