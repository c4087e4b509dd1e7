import { useState } from "preact/hooks";
import { type Page, post } from "../api/http";
import type { BatchResult, Group, MemoryProposal } from "../api/types";
import type { Action } from "../card/Actions";
import type { ViewName } from "../card/proposals";
import { useBusy } from "../hooks/useBusy";
import { useGet } from "../hooks/useGet";
import { perform } from "../state/actions";
import { fail } from "../state/notices";
import { loaded } from "../state/queries";
import { link, route } from "../state/route";
import { RiskBadge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { Checkbox, shareOf } from "../ui/Checkbox";
import { Confidence } from "../ui/Confidence";
import { originOf } from "../ui/Evidence";
import { count, label, number } from "../ui/format";
import { Loading, More } from "../ui/Loading";
import { Time } from "../ui/Time";
import type { Shared } from "./Proposals";

const KEYS: Partial<Record<Action, string>> = {
  approve: "a",
  reject: "r",
  defer: "d",
  dismiss: "x",
};
const LOOK_OVER: Action[] = ["approve", "reject", "dismiss"];
const ACTIONS: Record<ViewName, Action[]> = {
  pending: ["approve", "reject", "defer", "dismiss"],
  deferred: LOOK_OVER,
  "low-confidence": LOOK_OVER,
  unreviewed: LOOK_OVER,
  dismissed: ["restore"],
};
const LARGEST_BATCH = 1000;
const NAMED = 5;

type Seen = [id: string, version: number];

/** Selects from the outline of the whole view, of which only the first rows are shown. */
export function Bulk({ view, wanted, list, empty }: Shared) {
  const outline = useGet<Page<Group>>("mrq/outline", { ...wanted, view, versions: true });
  // A tick holds for the version that was ticked: a row that changes loses it.
  const [ticked, setTicked] = useState<Record<string, number | undefined>>({});
  const [sent, setSent] = useState(0);
  const [busy, run] = useBusy();
  if (!outline.data || !list.data) return <Loading of={list.data ? outline : list} />;
  const groups = outline.data.items;
  if (!groups.length) return empty;

  const isTicked = ([id, version]: Seen) => ticked[id] === version;
  const chosen = groups.flatMap(({ versions }) => Object.entries(versions).filter(isTicked));
  const tick = (rows: Seen[], on: boolean) => {
    const versions = rows.map(([id, version]) => [id, on ? version : undefined]);
    setTicked({ ...ticked, ...Object.fromEntries(versions) });
  };
  const act = (action: Action) =>
    run(async () => {
      setSent(chosen.length);
      if (await decideAll(action, chosen)) setTicked({});
      await loaded();
    });
  // Of the rows that are not shown, nothing is known.
  const clear = list.data.filter((row) => !row.conflicts.length && isTicked(seenOf(row)));
  const mayConflict = view !== "dismissed" && chosen.length > clear.length;

  return (
    <fieldset class="sheet" disabled={busy || outline.outdated}>
      {groups.map(({ risk_level: risk, size, versions }) => {
        const [name, all] = [`${label(risk)} risk`, Object.entries(versions)];
        const rows = list.data?.filter((row) => row.risk_level === risk) ?? [];
        return (
          <section key={risk} class="bulk">
            <header>
              <Checkbox
                label={`Select all: ${name}`}
                checked={shareOf(all.filter(isTicked).length, size)}
                onChange={(on) => tick(all, on)}
              />
              <h2 class="eyebrow">
                {name} · {number(size)}
              </h2>
              {rows.length < size && <span class="meta">{number(rows.length)} shown</span>}
            </header>
            <ul>
              {rows.map((row) => (
                <li key={row.id}>
                  <Checkbox
                    label={row.claim_text}
                    checked={isTicked(seenOf(row))}
                    onChange={(on) => tick([seenOf(row)], on)}
                  />
                  <Row proposal={row} />
                </li>
              ))}
            </ul>
          </section>
        );
      })}
      <More of={list} />
      <footer class="actions">
        <span class="muted" role="status">
          {busy
            ? `Deciding ${number(sent)}: ${number(chosen.length)} to go…`
            : `${number(chosen.length)} selected`}
          {!busy && mayConflict && ". Approving keeps both sides of any conflict."}
        </span>
        <span class="spring" />
        {ACTIONS[view].map((action, place) => (
          <Button
            key={action}
            tone={place ? "plain" : "primary"}
            hotkey={KEYS[action]}
            disabled={!chosen.length}
            onClick={() => act(action)}
          >
            {label(action)} {chosen.length ? number(chosen.length) : ""}
          </Button>
        ))}
      </footer>
    </fieldset>
  );
}

const seenOf = ({ id, version }: MemoryProposal): Seen => [id, version];

function Row({ proposal }: { proposal: MemoryProposal }) {
  const { id, conflicts, sources } = proposal;
  const view = route.value.slice(1, 2).filter((part) => !part.startsWith("prop_"));
  return (
    <>
      <a href={link("review", ...view, id)}>
        <span class="words" dir="auto">
          {proposal.claim_text}
        </span>
        <span class="meta">
          {sources[0] && <bdi>{originOf(sources[0])}</bdi>}
          <Time at={proposal.created_at} />
          {conflicts[0] && (
            <span class="warning">
              Conflicts with <q dir="auto">{conflicts[0].text}</q>
            </span>
          )}
        </span>
      </a>
      <Confidence value={proposal.confidence} />
      <RiskBadge risk={proposal.risk_level} />
    </>
  );
}

/** However many requests it takes, their key makes them one batch with one undo. */
async function decideAll(action: Action, chosen: Seen[]): Promise<boolean> {
  const key = crypto.getRandomValues(new Uint32Array(4)).join("-");
  const refused: BatchResult["results"] = [];
  const send = async () => {
    for (let start = 0; start < chosen.length; start += LARGEST_BATCH) {
      const versions = Object.fromEntries(chosen.slice(start, start + LARGEST_BATCH));
      const body = { decision: action.toUpperCase(), proposal_ids: Object.keys(versions) };
      const { results } = await post<BatchResult>("mrq/batch", { ...body, versions, key });
      refused.push(...results.filter(({ success }) => !success));
    }
    return refused;
  };
  const saved = await perform(action, send());
  if (saved && refused.length) {
    const ids = refused.slice(0, NAMED).map((each) => each.proposal_id);
    const more = refused.length > NAMED ? ` and ${number(refused.length - NAMED)} more` : "";
    const why = refused.every(({ status }) => status === 409)
      ? "These changed meanwhile, and need a decision of their own:"
      : refused[0]?.error;
    const share = `${number(refused.length)} of ${count(chosen.length, "claim")}`;
    fail(`Could not ${action} ${share}`, `${why} ${ids.join(", ")}${more}.`);
  }
  return saved;
}
