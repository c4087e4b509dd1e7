import { useState } from "preact/hooks";
import { post, remove } from "../api/http";
import type { Import } from "../api/types";
import { Named } from "../shell/Notices";
import { attempt } from "../state/actions";
import { go, link } from "../state/route";
import { Button } from "../ui/Button";
import { Callout } from "../ui/Callout";
import { Empty } from "../ui/Empty";
import { Select } from "../ui/fields";
import { count, number, skips } from "../ui/format";
import { PageHeader } from "../ui/Page";
import { DropZone, lastSent, upload } from "./DropZone";
import { Earlier, Users } from "./Earlier";
import { HowRead } from "./HowRead";
import { plainCause, wasStopped } from "./wording";

export async function discard(of: Import): Promise<void> {
  const words = { verb: "discard it", done: "Discarded", subject: of.name };
  if (await attempt(words, remove(`harvest/imports/${of.id}`))) go("import");
}

export const NothingFound = ({ of }: { of: Import }) => (
  <>
    <PageHeader title="Import" lead={<bdi>{of.name}</bdi>}>
      <a class="button plain" href={link("import")}>
        Back
      </a>
      <Button onClick={() => discard(of)}>Discard</Button>
    </PageHeader>
    <div class="stack">
      <Earlier of={of} />
      <Users of={of} />
      {of.error_count > 0 && <Failures of={of} />}
      {of.error_count + of.user_count === 0 && (
        <>
          <Empty title="Nothing to review">
            {of.known
              ? `${count(of.known, "message was", "messages were")} seen in an earlier import. `
              : ""}
            {skips(of.skipped) ? `Passed over: ${skips(of.skipped)}.` : "No new claim was found."}
          </Empty>
          <DropZone replace={of.id} />
        </>
      )}
      <HowRead of={of} />
    </div>
  </>
);

/** No user has this id, since ids are trimmed. */
const EACH = " ";

function Whose({ of, users }: { of: Import; users: Record<string, number> }) {
  const [user, setUser] = useState("");
  const options = Object.entries(users).map(([name, n]) => [name, `${name} (${count(n, "item")})`]);
  const files = lastSent?.importId === of.id ? lastSent.files : undefined;
  const target =
    user === EACH
      ? { replace: of.id, options: { per_user: true } }
      : { retry: of.id, options: { user } };
  const actions = files && (
    <Button tone="primary" disabled={!user} onClick={() => upload(files, target)}>
      Read theirs
    </Button>
  );
  return (
    <Callout tone="medium" actions={actions}>
      <div class="stack">
        <strong>This holds the memories of several users. None of them has been read yet.</strong>
        <Select<string>
          label="Whose memories to take"
          options={{
            "": "Choose a user",
            [EACH]: "Everyone’s, each into a workspace of their own",
            ...Object.fromEntries(options),
          }}
          value={user}
          onChange={setUser}
        />
        {user && !files && <DropZone {...target} />}
      </div>
    </Callout>
  );
}

export function Failures({ of }: { of: Import }) {
  const asked = of.errors.find(({ users }) => Object.keys(users).length);
  if (asked) return <Whose of={of} users={asked.users} />;
  if (wasStopped(of)) {
    return (
      <Callout tone="medium">
        <div class="stack">
          <strong>
            You stopped it before all was read. Drop the same file to go on from there.
          </strong>
          <DropZone retry={of.id} options={of.options} />
        </div>
      </Callout>
    );
  }
  const retry = () =>
    attempt({ verb: "retry", done: "Trying again" }, post(`harvest/imports/${of.id}/retry`));
  const causes = (
    <div class="stack">
      <ul class="reasons">
        {of.errors.map(({ origin, conversation, cause }, place) => (
          <li key={place}>
            <bdi>{origin}</bdi>
            {conversation && (
              <>
                , <q dir="auto">{conversation}</q>
              </>
            )}
            : <Named text={plainCause(cause)} />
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
