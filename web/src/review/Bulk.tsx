import { useState } from "preact/hooks";
import { post } from "../api/http";
import type { BatchResult, MemoryProposal } from "../api/types";
import type { List } from "../hooks/useList";
import { perform } from "../state/actions";
import { fail } from "../state/notices";
import { layout } from "../state/preferences";
import { RiskBadge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { Checkbox, shareOf } from "../ui/Checkbox";
import { Confidence } from "../ui/Confidence";
import { originOf } from "../ui/Evidence";
import { count, label, number } from "../ui/format";
import { More } from "../ui/Loading";
import { Time } from "../ui/Time";
import { groupOf, isWaiting } from "./groups";
import type { Deck } from "./useDeck";
import { type Action, wordsFor } from "./wording";

const KEYS = { approve: "a", reject: "r", defer: "d", dismiss: "x" } as const;

export function Bulk({ deck, list }: { deck: Deck<MemoryProposal>; list: List<MemoryProposal> }) {
  // A tick holds for the version that was ticked: a row that changes loses it.
  const [ticked, setTicked] = useState<Record<string, number | undefined>>({});
  const isTicked = ({ id, version }: MemoryProposal) => ticked[id] === version;
  const chosen = deck.items.filter(isTicked);
  const groups = [...new Set(deck.items.map(groupOf))];

  const tick = (rows: MemoryProposal[], on: boolean) => {
    const versions = rows.map(({ id, version }) => [id, on ? version : undefined]);
    setTicked({ ...ticked, ...Object.fromEntries(versions) });
  };
  const act = async (action: Action) => {
    const decision = decideAll(action, chosen);
    void deck.takeOut(chosen, decision);
    if (await decision) setTicked({});
  };

  return (
    <div class="sheet">
      {groups.map((group) => {
        const rows = deck.items.filter((each) => groupOf(each) === group);
        return (
          <section key={group} class="bulk">
            <header>
              <Checkbox
                label={`Select all: ${group}`}
                checked={shareOf(rows.filter(isTicked).length, rows.length)}
                onChange={(on) => tick(rows, on)}
              />
              <h2 class="eyebrow">
                {group} · {number(rows.length)}
              </h2>
            </header>
            <ul>
              {rows.map((row) => (
                <li key={row.id}>
                  <Checkbox
                    label={row.claim_text}
                    checked={isTicked(row)}
                    onChange={(on) => tick([row], on)}
                  />
                  <Row proposal={row} onOpen={() => deck.focus(row)} />
                </li>
              ))}
            </ul>
          </section>
        );
      })}
      <More of={list} />
      <footer class="actions">
        <span class="muted">{number(chosen.length)} selected</span>
        <span class="spring" />
        {Object.entries(KEYS)
          .filter(([action]) => action !== "defer" || deck.items.some(isWaiting))
          .map(([action, key]) => (
            <Button
              key={action}
              tone={action === "approve" ? "primary" : "plain"}
              hotkey={key}
              disabled={!chosen.length}
              onClick={() => act(action as Action)}
            >
              {label(action)} {chosen.length ? number(chosen.length) : ""}
            </Button>
          ))}
      </footer>
    </div>
  );
}

function Row({ proposal, onOpen }: { proposal: MemoryProposal; onOpen: () => void }) {
  const { conflicts, sources } = proposal;
  const open = () => {
    onOpen();
    layout.value = "focus";
  };
  return (
    <>
      <button type="button" onClick={open}>
        <span class="words" dir="auto">
          {proposal.claim_text}
        </span>
        <span class="meta">
          {sources[0] && <span>{originOf(sources[0])}</span>}
          <Time at={proposal.created_at} />
          {conflicts[0] && <span class="warning">Conflicts with “{conflicts[0].text}”</span>}
        </span>
      </button>
      <Confidence value={proposal.confidence} />
      <RiskBadge risk={proposal.risk_level} />
    </>
  );
}

async function decideAll(action: Action, proposals: MemoryProposal[]): Promise<boolean> {
  const words = wordsFor(action, count(proposals.length, "proposal"));
  let refused: BatchResult["results"] = [];
  const sent = post<BatchResult>("mrq/batch", {
    decision: action.toUpperCase(),
    proposal_ids: proposals.map(({ id }) => id),
    versions: Object.fromEntries(proposals.map(({ id, version }) => [id, version])),
  }).then(({ batch_id, results }) => {
    refused = results.filter(({ success }) => !success);
    if (refused.length === results.length) throw new Error(refused[0]?.error ?? "");
    return batch_id;
  });
  const succeeded = await perform(words, sent);
  if (succeeded && refused.length) {
    fail(`Could not ${action} ${refused.length} of ${words.subject}`, refused[0]?.error);
  }
  return succeeded;
}
