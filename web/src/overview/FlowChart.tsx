import { useState } from "preact/hooks";
import type { Page } from "../api/http";
import type { FlowStep } from "../api/types";
import { useGet } from "../hooks/useGet";
import { Switch } from "../ui/fields";
import { count, number } from "../ui/format";
import { Loading } from "../ui/Loading";
import { Panel } from "../ui/Page";

const SERIES = [
  ["approved", "Approved"],
  ["automatic", "Flowed through"],
  ["declined", "Declined"],
  ["waiting", "Waiting"],
] as const;

const RANGES = {
  day: { hours: 1, steps: 24, format: { hour: "numeric" } },
  month: { hours: 24, steps: 30, format: { month: "short", day: "numeric" } },
} as const;
type Range = keyof typeof RANGES;

/** Steps begin on the local hour or at local midnight, and the last one holds the present. */
function startOf(range: Range): string {
  const { hours, steps } = RANGES[range];
  const now = new Date();
  now.setHours(hours === 1 ? now.getHours() : 0, 0, 0, 0);
  return new Date(now.getTime() - (steps - 1) * hours * 3_600_000).toISOString();
}

const total = (step: FlowStep) => SERIES.reduce((sum, [name]) => sum + step[name], 0);

/** The next even number that has one significant digit, so that the middle line is round too. */
function ceiling(most: number): number {
  const unit = 2 * 10 ** Math.floor(Math.log10(Math.max(most / 2, 1)));
  return Math.max(Math.ceil(most / unit) * unit, 4);
}

export function FlowChart() {
  const [range, setRange] = useState<Range>("month");
  const { hours, steps, format } = RANGES[range];
  const flow = useGet<Page<FlowStep>>("mrq/flow", { since: startOf(range), hours, steps });
  const name = (step: FlowStep) => new Date(step.start).toLocaleString(undefined, format);
  const ranges = (
    <Switch
      label="Period"
      options={{ day: "24 hours", month: "30 days" }}
      value={range}
      onChange={setRange}
    />
  );
  return (
    <Panel
      title="Through the gate"
      lead="Claims by when they arrived, and what became of them."
      tools={ranges}
    >
      {flow.data ? <Chart steps={flow.data.items} name={name} /> : <Loading of={flow} />}
    </Panel>
  );
}

function Chart({ steps, name }: { steps: FlowStep[]; name: (step: FlowStep) => string }) {
  const top = ceiling(Math.max(...steps.map(total)));
  const described = (step: FlowStep) =>
    `${name(step)}: ${count(total(step), "claim")}. ` +
    SERIES.map(([series, title]) => `${title} ${number(step[series])}`).join(", ");
  return (
    <>
      <div class="chart">
        <div class="scale" aria-hidden="true">
          {[top, top / 2, 0].map((value) => (
            <span key={value}>{number(value)}</span>
          ))}
        </div>
        <ol>
          {steps.map((step, place) => (
            <li key={step.start} title={described(step)} aria-hidden={!total(step)}>
              <span class="unseen">{described(step)}</span>
              {SERIES.filter(([series]) => step[series]).map(([series]) => (
                <i
                  key={series}
                  class={series}
                  style={{ height: `${(100 * step[series]) / top}%` }}
                />
              ))}
              {(steps.length - place) % 6 === 1 && <small aria-hidden="true">{name(step)}</small>}
            </li>
          ))}
        </ol>
      </div>
      <ul class="legend">
        {SERIES.map(([series, title]) => (
          <li key={series}>
            <i class={series} />
            {title} <strong>{number(steps.reduce((sum, step) => sum + step[series], 0))}</strong>
          </li>
        ))}
      </ul>
    </>
  );
}
