import { useState } from "preact/hooks";
import { put, remove } from "../api/http";
import type { Pause } from "../api/types";
import { useGet } from "../hooks/useGet";
import { useCaller } from "../hooks/useWorkspace";
import { attempt } from "../state/actions";
import { Button } from "../ui/Button";
import { Callout } from "../ui/Callout";
import { Form, Select } from "../ui/fields";
import { fromNow, moment } from "../ui/format";
import { Panel } from "../ui/Page";

const SPANS = { "3600": "An hour", "14400": "Four hours", "86400": "A day", "": "Until I resume" };
const PLACES = { here: "This workspace", everywhere: "Every workspace" };

/** A pause can begin in a terminal, and ends by itself. Neither makes an event. */
const usePause = () => useGet<Pause>("pause", undefined, { everyMs: 15_000 }).data;

export function PausePanel() {
  const [seconds, setSeconds] = useState<keyof typeof SPANS>("3600");
  const [place, setPlace] = useState<keyof typeof PLACES>("here");
  const pause = () =>
    attempt(
      { verb: "pause" },
      put("pause", { until: fromNow(Number(seconds)), everywhere: place === "everywhere" }),
    );
  return (
    <Panel title="Pause" lead="Agents, hooks and apps can then recall, but store nothing.">
      <Form class="inline-form" onSubmit={pause}>
        <Select label="For" options={SPANS} value={seconds} onChange={setSeconds} />
        {!useCaller()?.workspaces && (
          <Select label="In" options={PLACES} value={place} onChange={setPlace} />
        )}
        <Button type="submit">Pause</Button>
      </Form>
    </Panel>
  );
}

/** On every page, so that a pause is not forgotten. */
export function Paused() {
  const pause = usePause();
  if (!pause?.paused) return null;
  const { everywhere, until } = pause;
  const resume = () =>
    attempt({ verb: "resume", done: "Resumed" }, remove("pause", { everywhere }));
  return (
    <Callout tone="medium" actions={<Button onClick={resume}>Resume</Button>}>
      <strong>
        Paused{everywhere && " in every workspace"}
        {until && ` until ${moment(until)}`}.
      </strong>{" "}
      Agents, hooks and apps store nothing.
    </Callout>
  );
}
