import { useState } from "preact/hooks";
import { attempt } from "../state/actions";
import { theme } from "../state/preferences";
import { signOut, workspace, workspaceLink } from "../state/session";
import { Button } from "../ui/Button";
import { Command } from "../ui/Command";
import { Form, Switch, TextField } from "../ui/fields";
import { PageHeader, Panel } from "../ui/Page";
import { Views } from "../ui/Views";
import { DataPanel } from "./DataPanel";
import { MirrorPanel } from "./MirrorPanel";
import { PausePanel } from "./PausePanel";
import { configure, PolicyChoice } from "./PolicyChoice";
import { Tokens } from "./Tokens";

const VIEWS = [
  { path: "", title: "Workspace" },
  { path: "agents", title: "Agents and tokens" },
];

export function SettingsPage({ path }: { path: string[] }) {
  const at = path[0] === "agents" ? "agents" : "";
  return (
    <>
      <PageHeader
        title="Settings"
        lead={
          <>
            For the workspace <bdi>{workspace}</bdi>.
          </>
        }
      />
      <Views page="settings" views={VIEWS} at={at} />
      <div class="stack">{at ? <Agents /> : <General />}</div>
    </>
  );
}

function General() {
  const [name, setName] = useState("");
  const create = async () => {
    if (await attempt({ verb: "make it" }, configure({}, name.trim()))) {
      location.assign(`${workspaceLink(name.trim())}#/review/welcome`);
    }
  };
  return (
    <>
      <Panel
        title="Policy"
        lead="It applies from now on. Under every policy, high-risk claims and imports wait for you."
      >
        <PolicyChoice />
      </Panel>
      <PausePanel />
      <MirrorPanel />
      <DataPanel />
      <Panel title="New workspace" lead="Workspaces never see each other’s memories.">
        <Form class="inline-form" onSubmit={create}>
          <TextField label="Name" required value={name} onChange={setName} />
          <Button type="submit">Open it</Button>
        </Form>
      </Panel>
      <Panel title="This browser">
        <div class="actions">
          <Switch
            label="Theme"
            options={{ system: "As the system", light: "Light", dark: "Dark" }}
            value={theme.value}
            onChange={(chosen) => {
              theme.value = chosen;
            }}
          />
          <span class="spring" />
          <a class="button quiet" href="static/licenses.txt">
            Licences
          </a>
          <Button onClick={() => signOut()}>Sign out</Button>
        </div>
      </Panel>
    </>
  );
}

/** As one word for a POSIX shell. */
const quoted = (word: string) =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`;

function Agents() {
  const isDefault = workspace === "default";
  const where = isDefault ? "" : ` --workspace ${quoted(workspace)}`;
  const address = new URL(isDefault ? "mcp" : `mcp${workspaceLink(workspace)}`, location.href);
  return (
    <>
      <Panel
        title="Connect an agent"
        lead="An agent can recall and propose. What it proposes passes the gate like anything else."
      >
        <p>In a terminal, name your client:</p>
        <Command text={`memwarden connect claude-code${where}`} />
        <p>Any other MCP client can use this address, with an agent’s token as its bearer token:</p>
        <Command text={address.href} />
      </Panel>
      <Panel
        title="Tokens"
        lead="Give each agent or app its own, so that you can tell who said what."
      >
        <Tokens />
      </Panel>
    </>
  );
}
