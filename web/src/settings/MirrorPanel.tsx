import { useState } from "preact/hooks";
import { call, remove } from "../api/http";
import type { Mirror } from "../api/types";
import { useGet } from "../hooks/useGet";
import { useCaller } from "../hooks/useWorkspace";
import { attempt } from "../state/actions";
import { Button } from "../ui/Button";
import { Callout } from "../ui/Callout";
import { Command } from "../ui/Command";
import { Check, Form, TextField } from "../ui/fields";
import { Panel } from "../ui/Page";

export function MirrorPanel() {
  const mirror = useGet<{ mirror: Mirror }>("mirror", undefined, { everyMs: 5000 }).data?.mirror;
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
        mirror && <Start earlier={mirror} />
      )}
    </Panel>
  );
}

/** The service goes back to the earlier folder unless it is given another, so the form shows it. */
function Start({ earlier }: { earlier: Mirror }) {
  const [path, setPath] = useState(earlier.path ?? "");
  const [git, setGit] = useState(earlier.git);
  const isConfined = Boolean(useCaller()?.workspaces);
  const start = () =>
    attempt(
      { verb: "turn it on", done: "The mirror is on" },
      call("PUT", "mirror", {
        body: { path: (!isConfined && path.trim()) || null, git },
        query: { wait: 10 },
      }),
    );
  return (
    <Form class="stack" onSubmit={start}>
      <div class="inline-form">
        <TextField
          label="Folder"
          placeholder={earlier.path ?? "In the data folder"}
          disabled={isConfined}
          value={path}
          onChange={setPath}
        />
        <Button type="submit">Turn on</Button>
      </div>
      <Check label="Make a git commit of each decision" value={git} onChange={setGit} />
    </Form>
  );
}
