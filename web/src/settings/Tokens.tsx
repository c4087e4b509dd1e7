import { useState } from "preact/hooks";
import { post, remove } from "../api/http";
import type { IssuedToken, Role, Token } from "../api/types";
import { useList } from "../hooks/useList";
import { useCaller } from "../hooks/useWorkspace";
import { attempt } from "../state/actions";
import { workspace } from "../state/session";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { Callout } from "../ui/Callout";
import { Command } from "../ui/Command";
import { Dialog } from "../ui/Dialog";
import { Form, Select, TextField } from "../ui/fields";
import { moment, secondsSince } from "../ui/format";
import { Listing } from "../ui/Loading";
import { Time } from "../ui/Time";

const ROLES: Record<Role, string> = {
  agent: "Agent: reads and proposes",
  "main-agent": "Main agent: needs no second agent",
  app: "App: relays your own words",
  viewer: "Viewer: sees the queue, decides nothing",
  reviewer: "Reviewer: decides everything",
};

const LIVES = { "": "Never", "3600": "In an hour", "86400": "In a day", "2592000": "In 30 days" };
const OWNER = "tok_owner";

const hasExpired = ({ expires_at: end }: Token) => end !== null && secondsSince(end) >= 0;

export function Tokens() {
  const list = useList<Token>("tokens");
  const [revoking, setRevoking] = useState<Token>();
  const [issued, setIssued] = useState<IssuedToken>();
  const isRevoked = list.data?.some(({ id, revoked_at }) => id === issued?.id && revoked_at);
  const revoke = ({ id, name }: Token) => {
    setRevoking(undefined);
    void attempt(
      { verb: "revoke the token", done: "Revoked", subject: name },
      remove(`tokens/${id}`),
    );
  };
  return (
    <>
      <NewToken onIssued={setIssued} />
      {issued && !isRevoked && (
        <Callout tone="good">
          <p>
            Copy the token of <bdi>{issued.name}</bdi> now. It is shown only once.
          </p>
          <Command text={issued.token} />
        </Callout>
      )}
      <Listing of={list} empty={null}>
        {(tokens) => (
          <ul class="rows">
            {tokens.map((token) => (
              <li key={token.id}>
                <div>
                  <strong dir="auto">{token.name}</strong>
                  <p class="meta">
                    <Badge>{token.role}</Badge>
                    <bdi>{token.workspaces?.join(", ") ?? "every workspace"}</bdi>
                    <Time at={token.created_at} />
                    {token.expires_at && <span>until {moment(token.expires_at)}</span>}
                  </p>
                </div>
                {token.revoked_at || hasExpired(token) || token.id === OWNER ? (
                  <span class="muted">
                    {token.revoked_at
                      ? "Revoked"
                      : token.id === OWNER
                        ? "Cannot be revoked"
                        : "Expired"}
                  </span>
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

function NewToken({ onIssued }: { onIssued: (issued: IssuedToken) => void }) {
  const [name, setName] = useState("");
  const [role, setRole] = useState<Role>("agent");
  const [scope, setScope] = useState<"here" | "all">("here");
  const [life, setLife] = useState<keyof typeof LIVES>("");
  const scopes = {
    here: "This workspace",
    ...(!useCaller()?.workspaces && { all: "Every workspace" }),
  };

  const create = async () => {
    const workspaces = scope === "here" ? [workspace] : undefined;
    const issued = await attempt(
      { verb: "create the token", done: "Token created", subject: name },
      post<IssuedToken>("tokens", {
        name,
        role,
        workspaces,
        expires_in: Number(life) || undefined,
      }),
    );
    if (!issued) return;
    onIssued(issued);
    setName("");
  };

  return (
    <Form class="inline-form" onSubmit={create}>
      <TextField label="Token name" required maxLength={200} value={name} onChange={setName} />
      <Select label="Role" options={ROLES} value={role} onChange={setRole} />
      <Select label="May use" options={scopes} value={scope} onChange={setScope} />
      <Select label="Expires" options={LIVES} value={life} onChange={setLife} />
      <Button type="submit">Create token</Button>
    </Form>
  );
}
