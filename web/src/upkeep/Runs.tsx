import { post } from "../api/http";
import type { Report } from "../api/types";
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
  const runs = useList<Report>("upkeep/runs", { kind }, 10);
  const start = (dry_run: boolean) => () =>
    attempt({ verb: "start it", done: "" }, post(route, { dry_run }));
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
  return (
    <li>
      <div>
        <strong>{report.summary}</strong>
        <p class="meta">
          <Time at={report.requested_at} />
          <span>{actor(report.actor)}</span>
        </p>
        {findings.length + violations.length > 0 && (
          <details open={open}>
            <summary>{count(findings.length + violations.length, "finding")}</summary>
            <ul class="stack findings">
              {findings.map(({ kind, memories, proposal_text: text, outcome }, place) => (
                <li key={place}>
                  <p class="meta">
                    <Badge>{label(kind)}</Badge>
                    {outcome === "PENDING" ? (
                      <a href={link("review")}>Waits for you</a>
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
              ))}
              {violations.map(({ message }) => (
                <li key={message}>{message}</li>
              ))}
            </ul>
          </details>
        )}
      </div>
      {batch && <Button onClick={() => undo(batch)}>Undo</Button>}
    </li>
  );
}
