import { useState } from "preact/hooks";
import { post, remove } from "../api/http";
import type { Role, Token } from "../api/types";
import { useList } from "../hooks/useList";
import { attempt } from "../state/actions";
import { workspace } from "../state/session";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { Callout } from "../ui/Callout";
import { Command } from "../ui/Command";
import { Dialog } from "../ui/Dialog";
import { Form, Select, TextField } from "../ui/fields";
import { Listing } from "../ui/Loading";
import { Time } from "../ui/Time";

const ROLES: Record<Role, string> = {
  agent: "Agent: reads and proposes",
  "main-agent": "Main agent: needs no second agent",
  app: "App: relays your own words",
  reviewer: "Reviewer: decides everything",
};

export function Tokens() {
  const list = useList<Token>("tokens");
  const [revoking, setRevoking] = useState<Token>();
  const revoke = ({ id, name }: Token) => {
    setRevoking(undefined);
    void attempt(
      { verb: "revoke the token", done: "Revoked", subject: name },
      remove(`tokens/${id}`),
    );
  };
  return (
    <>
      <NewToken />
      <Listing of={list} empty={null}>
        {(tokens) => (
          <ul class="rows">
            {tokens.map((token) => (
              <li key={token.id}>
                <div>
                  <strong>{token.name}</strong>
                  <p class="meta">
                    <Badge>{token.role}</Badge>
                    <span>{token.workspaces?.join(", ") ?? "every workspace"}</span>
                    <Time at={token.created_at} />
                  </p>
                </div>
                {token.revoked_at ? (
                  <span class="muted">Revoked</span>
                ) : (
                  <Button
                    tone="quiet"
                    aria-label={`Revoke ${token.name}`}
                    onClick={() => setRevoking(token)}
                  >
                    Revoke
                  </Button>
                )}
              </li>
            ))}
          </ul>
        )}
      </Listing>
      {revoking && (
        <Dialog title={`Revoke ${revoking.name}?`} onClose={() => setRevoking(undefined)}>
          <p>Whatever uses this token loses access at once. This cannot be undone.</p>
          <div class="actions">
            <Button tone="danger" onClick={() => revoke(revoking)}>
              Revoke the token
            </Button>
          </div>
        </Dialog>
      )}
    </>
  );
}

function NewToken() {
  const [name, setName] = useState("");
  const [role, setRole] = useState<Role>("agent");
  const [scope, setScope] = useState<"here" | "all">("here");
  const [secret, setSecret] = useState<string>();

  const create = async () => {
    const workspaces = scope === "here" ? [workspace] : undefined;
    const issued = await attempt(
      { verb: "create the token", done: "Token created", subject: name },
      post<{ token: string }>("tokens", { name, role, workspaces }),
    );
    setSecret(issued?.token);
    if (issued) setName("");
  };

  return (
    <>
      <Form class="inline-form" onSubmit={create}>
        <TextField label="Token name" required maxLength={200} value={name} onChange={setName} />
        <Select label="Role" options={ROLES} value={role} onChange={setRole} />
        <Select
          label="May use"
          options={{ here: "This workspace", all: "Every workspace" }}
          value={scope}
          onChange={setScope}
        />
        <Button type="submit">Create token</Button>
      </Form>
      {secret && (
        <Callout tone="good">
          <p>Copy it now. It is shown only once.</p>
          <Command text={secret} />
        </Callout>
      )}
    </>
  );
}
