import { useState } from "preact/hooks";
import { call } from "../api/http";
import type { AffectedClaim, ErasePreview, Erasure } from "../api/types";
import { useGet } from "../hooks/useGet";
import { attempt } from "../state/actions";
import { Button } from "../ui/Button";
import { Cited } from "../ui/Citations";
import { Dialog } from "../ui/Dialog";
import { count } from "../ui/format";

interface Props {
  /** Of what is to be erased. */
  path: string;
  onDone?: () => void;
}

export function Erase(props: Props) {
  const [asking, setAsking] = useState(false);
  return (
    <>
      <Button tone="quiet" onClick={() => setAsking(true)}>
        Erase…
      </Button>
      {asking && <EraseDialog {...props} onClose={() => setAsking(false)} />}
    </>
  );
}

/** It asks first, because it cannot be undone. */
export function EraseDialog({ onDone, onClose, ...props }: Props & { onClose: () => void }) {
  const path = `${props.path}/erase`;
  const { data, error } = useGet<{ preview: ErasePreview }>(path);
  const [erased, setErased] = useState<{ erasure: Erasure; kept: AffectedClaim[] }>();
  const preview = data?.preview;
  const erase = async ({ confirm, kept }: ErasePreview) => {
    const sent = call<{ erasure: Erasure }>("POST", path, { query: { confirm } });
    const answer = await attempt({ verb: "erase" }, sent);
    setErased(answer && { ...answer, kept });
  };
  if (erased) {
    return (
      <Dialog title="Erased" onClose={onDone ?? onClose}>
        <Left kept={erased.kept} places={erased.erasure.remains_in} />
        <Listed heading="An erase cannot reach" lines={erased.erasure.out_of_reach} />
        <Button tone="primary" onClick={onDone ?? onClose}>
          Done
        </Button>
      </Dialog>
    );
  }
  return (
    <Dialog
      title={preview?.kind === "workspace" ? "Erase the whole workspace?" : "Erase for good?"}
      onClose={onClose}
    >
      <p>
        This destroys it, with its versions, its duplicates, and its words in every source. It
        cannot be undone.
        {path.startsWith("memories") && " To only take it out of recall, archive it."}
      </p>
      {error && <p class="warning">{error}</p>}
      {preview && (
        <>
          <Listed heading="This goes" lines={[...texts(preview.claims), ...unlisted(preview)]} />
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
        <Button tone="danger" disabled={!preview} onClick={() => preview && erase(preview)}>
          Erase for good
        </Button>
        <Button onClick={onClose}>Keep it</Button>
      </div>
    </Dialog>
  );
}

const texts = (claims: AffectedClaim[]) => [...new Map(claims.map((c) => [c.text, c])).values()];

function unlisted({ claim_count: all, claims, also_erased: others }: ErasePreview): string[] {
  const more = all - claims.length - others.length;
  return more > 0 ? [`And ${count(more, "more claim")}.`] : [];
}

const Left = ({ kept, places }: { kept: AffectedClaim[]; places: string[] }) => (
  <>
    <Listed warn heading="These hold the same words, and stay" lines={texts(kept)} />
    <Listed warn heading="These are not erased, and keep the words" lines={places} />
  </>
);

function Listed(props: { heading: string; lines: (string | AffectedClaim)[]; warn?: boolean }) {
  const { heading, lines, warn } = props;
  if (!lines.length) return null;
  return (
    <>
      <p class={warn ? "warning" : undefined}>{heading}:</p>
      <ul class="reasons">
        {lines.map((line, place) => (
          <li key={place}>{typeof line === "string" ? line : <Cited {...line} />}</li>
        ))}
      </ul>
    </>
  );
}
