import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";
import type { ForgetRequest, Rule } from "../api/types";
import { useList } from "../hooks/useList";
import { useWaiting } from "../hooks/useWorkspace";
import { decide } from "../state/actions";
import { Button } from "../ui/Button";
import { Callout } from "../ui/Callout";
import { Cited } from "../ui/Citations";
import { actor, count } from "../ui/format";
import { RuleActions } from "./Rules";

/**
 * What waits for an answer besides proposals: requests to forget, and offered rules. They stand
 * above the queue, except those that arrive later and would push the card in focus down.
 */
export function Requests({ children }: { children: ComponentChildren }) {
  const requests = useList<ForgetRequest>("mrq/forget-requests").data;
  const offers = useList<Rule>("mrq/rules").data?.filter(({ status }) => status === "offered");
  const all = [
    ...(requests ?? []).map((each) => <Forgetting key={each.id} request={each} />),
    ...(offers ?? []).map((each) => <Offer key={each.id} rule={each} />),
  ];
  const early = useRef<unknown[]>(null);
  if (requests && offers) early.current ??= all.map(({ key }) => key);
  const due = useWaiting()?.due;
  const isAbove = (key: unknown) => !due || early.current?.includes(key);
  return (
    <>
      <div class="requests">{all.filter(({ key }) => isAbove(key))}</div>
      {children}
      <div class="requests late">{early.current && all.filter(({ key }) => !isAbove(key))}</div>
    </>
  );
}

const Offer = ({ rule }: { rule: Rule }) => (
  <Callout tone="good" actions={<RuleActions rule={rule} />}>
    <strong>You approved {count(rule.approvals, "claim")} of one kind in a row.</strong>{" "}
    {rule.description}
  </Callout>
);

function Forgetting({ request }: { request: ForgetRequest }) {
  const answer = (route: string, verb: string) => () =>
    decide(verb, `mrq/forget-requests/${request.id}/${route}`);
  const actions = (
    <>
      <Button onClick={answer("confirm", "forget it")}>Forget</Button>
      <Button onClick={answer("decline", "keep it")}>Keep</Button>
    </>
  );
  return (
    <Callout actions={actions}>
      <p>
        <strong>{actor(request.requested_by)}</strong> asks to forget{" "}
        <q class="words">
          <Cited id={request.memory_id} text={request.text} />
        </q>
      </p>
      {request.reason && (
        <p class="muted" dir="auto">
          {request.reason}
        </p>
      )}
    </Callout>
  );
}
