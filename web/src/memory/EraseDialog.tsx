import { useState } from "preact/hooks";
import { call } from "../api/http";
import type { AffectedClaim, ErasePreview, Erasure, Memory } from "../api/types";
import { useGet } from "../hooks/useLoad";
import { attempt } from "../state/actions";
import { go } from "../state/route";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";

/** The one action that asks first, because it is the one that cannot be undone. */
export function EraseDialog({ memory, onClose }: { memory: Memory; onClose: () => void }) {
  const path = `memories/${memory.id}/erase`;
  const { data, error } = useGet<{ preview: ErasePreview }>(path);
  const [erased, setErased] = useState<{ erasure: Erasure; kept: AffectedClaim[] }>();
  const [busy, setBusy] = useState(false);
  const preview = data?.preview;
  const erase = async ({ confirm, kept }: ErasePreview) => {
    setBusy(true);
    const sent = call<{ erasure: Erasure }>("POST", path, { query: { confirm } });
    const answer = await attempt({ verb: "erase", done: "" }, sent);
    setErased(answer && { ...answer, kept });
    setBusy(false);
  };
  if (erased) {
    return (
      <Dialog title="Erased" onClose={() => go("memory")}>
        <Left kept={erased.kept} places={erased.erasure.remains_in} />
        <Listed heading="An erase cannot reach" lines={erased.erasure.out_of_reach} />
        <Button tone="primary" onClick={() => go("memory")}>
          Done
        </Button>
      </Dialog>
    );
  }
  return (
    <Dialog title="Erase for good?" onClose={onClose}>
      <p>
        This destroys the memory, its versions, its duplicates, and its words in every source. It
        cannot be undone. To only take it out of recall, archive it.
      </p>
      {error && <p class="warning">{error}</p>}
      {preview && (
        <>
          <Listed heading="This goes" lines={texts(preview.claims)} />
          <Listed
            warn
            heading="These memories repeat it, and go too"
            lines={texts(preview.also_erased)}
          />
          <Listed
            warn
            heading="The only copy of a replaced ledger goes too, unless you move it away"
            lines={preview.replaced_ledgers}
          />
          <Left kept={preview.kept} places={preview.remains_in} />
        </>
      )}
      <div class="actions">
        <Button tone="danger" disabled={busy || !preview} onClick={() => preview && erase(preview)}>
          Erase for good
        </Button>
        <Button onClick={onClose}>Keep it</Button>
      </div>
    </Dialog>
  );
}

const texts = (claims: AffectedClaim[]) => [...new Set(claims.map(({ text }) => text))];

const Left = ({ kept, places }: { kept: AffectedClaim[]; places: string[] }) => (
  <>
    <Listed warn heading="These hold the same words, and stay" lines={texts(kept)} />
    <Listed warn heading="These are not erased, and keep the words" lines={places} />
  </>
);

function Listed({ heading, lines, warn }: { heading: string; lines: string[]; warn?: boolean }) {
  if (!lines.length) return null;
  return (
    <>
      <p class={warn ? "warning" : undefined}>{heading}:</p>
      <ul class="reasons">
        {lines.map((line) => (
          <li key={line} dir="auto">
            {line}
          </li>
        ))}
      </ul>
    </>
  );
}
