import { post } from "../api/http";
import type { Import } from "../api/types";
import { attempt } from "../state/actions";
import { Button } from "../ui/Button";
import { duration, label, number } from "../ui/format";
import { PageHeader, Panel } from "../ui/Page";
import { Steps } from "../ui/Steps";

const PREVIEWING = ["reading", "extracting", "sorting"];

export function Underway({ of }: { of: Import }) {
  const { phase, done, total, share, seconds_left: left } = of.progress;
  const step = PREVIEWING.indexOf(phase);
  const cancel = () =>
    attempt({ verb: "stop it", done: "Stopped" }, post(`harvest/imports/${of.id}/cancel`));
  return (
    <>
      <PageHeader title="Import" lead={<bdi>{of.name}</bdi>} />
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
