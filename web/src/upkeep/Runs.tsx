import { post } from "../api/http";
import type { HistoryEntry, Report } from "../api/types";
import { useGet } from "../hooks/useGet";
import { useList } from "../hooks/useList";
import { attempt, undo } from "../state/actions";
import { link } from "../state/route";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { Citations } from "../ui/Citations";
import { actor, count, label } from "../ui/format";
import { Listing } from "../ui/Loading";
import { Panel } from "../ui/Page";
import { Time } from "../ui/Time";

const CHORES = {
  hygiene: {
    route: "upkeep/hygiene",
    button: "Tidy now",
    lead: "Archives faded trivia and merges exact repeats. The rest it only lists, or proposes.",
  },
  reflection: {
    route: "upkeep/reflect",
    button: "Reflect now",
    lead: "Reads what is new for patterns and habits. All that it finds waits for your review.",
  },
};

export function Runs({ kind }: { kind: Report["kind"] }) {
  const { route, button, lead } = CHORES[kind];
  const runs = useList<Report>("upkeep/runs", { kind }, { step: 10 });
  const start = (dry_run: boolean) => () => attempt({ verb: "start it" }, post(route, { dry_run }));
  const tools = (
    <div class="row">
      <Button onClick={start(true)}>Dry run</Button>
      <Button tone="primary" onClick={start(false)}>
        {button}
      </Button>
    </div>
  );
  return (
    <Panel title={label(kind)} lead={lead} tools={tools}>
      <Listing of={runs} empty={<p class="muted">It has not run yet.</p>}>
        {(reports) => (
          <ul class="rows runs">
            {reports.map((report, place) => (
              <Run key={report.id} report={report} open={place === 0} />
            ))}
          </ul>
        )}
      </Listing>
    </Panel>
  );
}

function Run({ report, open }: { report: Report; open: boolean }) {
  const { findings, violations, batch_id: batch } = report;
  const entry = useGet<HistoryEntry>(`mrq/history/${batch}`, {}, { enabled: Boolean(batch) }).data;
  const wasUndone = (kind: string) => entry?.undone && ["archived", "merged"].includes(kind);
  return (
    <li>
      <div>
        <strong>{entry?.undone ? <s>{report.summary}</s> : report.summary}</strong>
        <p class="meta">
          <Time at={report.requested_at} />
          <span>{actor(report.actor)}</span>
        </p>
        {findings.length + violations.length > 0 && (
          <details open={open}>
            <summary>{count(findings.length + violations.length, "finding")}</summary>
            <ul class="stack findings">
              {findings.map(
                ({ kind, memories, proposal_id: id, proposal_text: text, outcome }, place) => (
                  <li key={place}>
                    <p class="meta">
                      <Badge>{wasUndone(kind) ? "Brought back" : label(kind)}</Badge>
                      {outcome === "PENDING" ? (
                        <a href={link("review", id ?? "")}>Waits for you</a>
                      ) : (
                        outcome && label(outcome)
                      )}
                    </p>
                    {text && (
                      <p class="words" dir="auto">
                        {text}
                      </p>
                    )}
                    <Citations of={memories} />
                  </li>
                ),
              )}
              {violations.map(({ message }) => (
                <li key={message}>{message}</li>
              ))}
            </ul>
          </details>
        )}
      </div>
      {entry?.undone && <span class="muted">Undone</span>}
      {entry?.undone === false && <Button onClick={() => undo(entry)}>Undo</Button>}
    </li>
  );
}
