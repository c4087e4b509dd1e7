import { useState } from "preact/hooks";
import { call, remove } from "../api/http";
import type { Mirror } from "../api/types";
import { useGet } from "../hooks/useLoad";
import { attempt } from "../state/actions";
import { Button } from "../ui/Button";
import { Callout } from "../ui/Callout";
import { Command } from "../ui/Command";
import { Form, TextField } from "../ui/fields";
import { Panel } from "../ui/Page";

export function MirrorPanel() {
  const mirror = useGet<{ mirror: Mirror }>("mirror").data?.mirror;
  const stop = () => attempt({ verb: "turn it off", done: "The mirror is off" }, remove("mirror"));
  return (
    <Panel
      title="Markdown mirror"
      lead="A readable copy for Obsidian or git. What you edit there comes back as a proposal."
      tools={mirror?.active && <Button onClick={stop}>Turn off</Button>}
    >
      {mirror?.active ? (
        <>
          <Command text={mirror.path ?? ""} />
          {mirror.error && <Callout tone="high">{mirror.error}</Callout>}
          {mirror.edited.length > 0 && <p>Edited, and left alone: {mirror.edited.join(", ")}.</p>}
        </>
      ) : (
        <Start />
      )}
    </Panel>
  );
}

function Start() {
  const [path, setPath] = useState("");
  const [git, setGit] = useState(false);
  const start = () =>
    attempt(
      { verb: "turn it on", done: "The mirror is on" },
      call("PUT", "mirror", { body: { path: path.trim() || null, git }, query: { wait: 10 } }),
    );
  return (
    <Form class="stack" onSubmit={start}>
      <div class="inline-form">
        <TextField
          label="Folder"
          placeholder="In the data folder"
          value={path}
          onChange={setPath}
        />
        <Button type="submit">Turn on</Button>
      </div>
      <label class="check">
        <input type="checkbox" checked={git} onChange={() => setGit(!git)} />
        Make a git commit of each decision
      </label>
    </Form>
  );
}
