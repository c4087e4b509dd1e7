import { useState } from "preact/hooks";
import { post } from "../api/http";
import type { Import } from "../api/types";
import { attempt } from "../state/actions";
import { link } from "../state/route";
import { Button } from "../ui/Button";
import { Callout } from "../ui/Callout";
import { Empty } from "../ui/Empty";
import { Select } from "../ui/fields";
import { count, number, skips } from "../ui/format";
import { PageHeader } from "../ui/Page";
import { DropZone, lastSent, upload } from "./DropZone";
import { HowRead } from "./HowRead";

export function NothingFound({ of }: { of: Import }) {
  const back = (
    <a class="button plain" href={link("import")}>
      Back
    </a>
  );
  return (
    <>
      <PageHeader title="Import" lead={of.name}>
        {of.error_count > 0 && back}
      </PageHeader>
      {of.error_count > 0 ? (
        <Failures of={of} />
      ) : (
        <Empty title="Nothing to review" actions={back}>
          {of.known ? `${count(of.known, "message")} had been imported before. ` : ""}
          {skips(of.skipped) ? `Passed over: ${skips(of.skipped)}.` : "No new claim was found."}
        </Empty>
      )}
      <HowRead of={of} />
    </>
  );
}

function Whose({ of, users }: { of: Import; users: Record<string, number> }) {
  const [user, setUser] = useState("");
  const options = Object.entries(users).map(([name, n]) => [name, `${name} (${count(n, "item")})`]);
  const files = lastSent?.importId === of.id ? lastSent.files : undefined;
  const actions = files && (
    <Button
      tone="primary"
      disabled={!user}
      onClick={() => upload(files, { retry: of.id, options: { user } })}
    >
      Read theirs
    </Button>
  );
  return (
    <Callout tone="medium" actions={actions}>
      <div class="stack">
        <strong>This holds the memories of several users. None of them has been read yet.</strong>
        <Select<string>
          label="Whose memories to take"
          options={{ "": "Choose a user", ...Object.fromEntries(options) }}
          value={user}
          onChange={setUser}
        />
        {user && !files && <DropZone retry={of.id} options={{ user }} />}
      </div>
    </Callout>
  );
}

export function Failures({ of }: { of: Import }) {
  const asked = of.errors.find(({ users }) => Object.keys(users).length);
  if (asked) return <Whose of={of} users={asked.users} />;
  const retry = () =>
    attempt({ verb: "retry", done: "Trying again" }, post(`harvest/imports/${of.id}/retry`));
  const causes = (
    <div class="stack">
      <ul class="reasons">
        {of.errors.map(({ origin, conversation, cause }, place) => (
          <li key={place}>
            {origin}
            {conversation && `, “${conversation}”`}: {cause}
          </li>
        ))}
      </ul>
      <DropZone retry={of.id} />
    </div>
  );
  return (
    <Callout
      tone={of.item_count ? "medium" : "high"}
      actions={of.retryable && <Button onClick={retry}>Retry source</Button>}
    >
      <strong>
        {of.item_count
          ? `Partly read: ${count(of.error_count, "part")} failed, and the rest is below.`
          : "This source could not be read."}
      </strong>
      {of.item_count ? (
        <details>
          <summary>What failed, and how to retry</summary>
          {causes}
        </details>
      ) : (
        causes
      )}
    </Callout>
  );
}

export function Imported({ of }: { of: Import }) {
  const words = { verb: "undo the import", done: "The import was undone" };
  const actions = (
    <>
      <a class="button plain" href={link("memory")}>
        See your memories
      </a>
      <Button onClick={() => attempt(words, post(`harvest/imports/${of.id}/undo`))}>
        Undo the import
      </Button>
    </>
  );
  return (
    <Callout tone="good" actions={actions}>
      <strong>{count(of.committed_count, "item")} imported.</strong>{" "}
      {of.open_count > 0 && `What you left out (${number(of.open_count)}) stays here for later.`}
    </Callout>
  );
}
