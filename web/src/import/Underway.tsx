import { createParser } from "eventsource-parser";
import { useEffect, useState } from "preact/hooks";
import { post, request } from "../api/http";
import type { Import, Progress } from "../api/types";
import { attempt } from "../state/actions";
import { connected, refresh } from "../state/live";
import { Button } from "../ui/Button";
import { duration, label, number } from "../ui/format";
import { PageHeader, Panel } from "../ui/Page";
import { Steps } from "../ui/Steps";

const PREVIEWING = ["reading", "extracting", "sorting"];

export function Underway({ of }: { of: Import }) {
  const { phase, done, total, share, seconds_left: left } = useProgress(of);
  const step = PREVIEWING.indexOf(phase);
  const cancel = () =>
    attempt({ verb: "stop it", done: "Stopped" }, post(`harvest/imports/${of.id}/cancel`));
  return (
    <>
      <PageHeader title="Import" lead={of.name} />
      <Panel
        title={phase === "committing" ? "Importing what you approved" : label(phase)}
        lead="You can leave this page. It goes on, even after a restart."
        tools={<Button onClick={cancel}>Stop here</Button>}
      >
        {step >= 0 && <Steps names={["Read", "Find claims", "Sort"]} at={step} />}
        <progress aria-label="Progress" value={share} />
        <p class="meta">
          <span>
            {number(done)}
            {total !== null && ` of ${number(total)}`}{" "}
            {step === 0 || step === 1 ? "messages" : "items"}
          </span>
          {left !== null && <span>{duration(left)} left</span>}
        </p>
      </Panel>
    </>
  );
}

function useProgress({ id, progress: first }: Import): Progress {
  const [progress, setProgress] = useState(first);
  useEffect(() => {
    const line = new AbortController();
    const parser = createParser({
      onEvent({ data }) {
        const now: Progress = JSON.parse(data);
        if (now.phase === "idle") refresh();
        else setProgress(now);
      },
    });
    const options = { query: { import_id: id }, signal: line.signal };
    request("GET", "harvest/progress", options)
      .then(({ body }) =>
        body
          ?.pipeThrough(new TextDecoderStream())
          .pipeTo(new WritableStream({ write: (chunk) => parser.feed(chunk) })),
      )
      // The banner tells of a lost connection, and its return opens this stream again.
      .catch(() => undefined);
    return () => line.abort();
  }, [id, connected.value]);
  return progress;
}
