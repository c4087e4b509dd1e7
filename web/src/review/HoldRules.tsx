import { useState } from "preact/hooks";
import { call, type Page, post, remove } from "../api/http";
import type { HoldRequest, HoldResult, HoldRule } from "../api/types";
import { useGet } from "../hooks/useGet";
import { useList } from "../hooks/useList";
import { useLoad } from "../hooks/useLoad";
import { useMayDecide } from "../hooks/useWorkspace";
import { attempt } from "../state/actions";
import { bound, draft, filled } from "../state/drafts";
import { Badge, RiskBadge, StateBadge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { Cited } from "../ui/Citations";
import { Form, optionsOf, Select, TextField, termsOf } from "../ui/fields";
import { count, label, number } from "../ui/format";
import { Listing, Loading } from "../ui/Loading";
import { Facts, Panel, Part } from "../ui/Page";

const PATH = "mrq/hold-rules";
const RISKS = { "": "High", MEDIUM: "Medium" };

const typed = draft<Record<string, string>>("hold", {});

const conditionsOf = (rule: HoldRule) => ({
  words: rule.words.join(", "),
  themes: rule.themes.join(", "),
  tags: rule.tags.join(", "),
  sources: rule.sources.join(", "),
  labels: Object.entries(rule.labels)
    .map((pair) => pair.join(":"))
    .join(", "),
});

function drafted(): HoldRequest {
  const { words, themes, tags, sources, labels, risk, reason } = filled(typed);
  const pairs = termsOf(labels).map((each) => each.split(/:(.*)/s, 2));
  return {
    words: termsOf(words),
    themes: termsOf(themes),
    tags: termsOf(tags),
    sources: termsOf(sources),
    labels: Object.fromEntries(pairs.map(([key, value = ""]) => [key?.trim(), value.trim()])),
    risk_level: risk ? "MEDIUM" : "HIGH",
    reason,
  };
}

export function HoldRules() {
  const mayDecide = useMayDecide();
  return (
    <Panel title="Always ask" lead="A hold rule makes claims wait for you. It can only raise risk.">
      <Listing of={useList<HoldRule>(PATH)} empty={!mayDecide && <p class="muted">None.</p>}>
        {(rules) => (
          <ul class="rows">
            {rules.map((rule) => (
              <Row key={rule.id} rule={rule} mayDecide={mayDecide} />
            ))}
          </ul>
        )}
      </Listing>
      {mayDecide && (
        <Part title="New rule">
          <NewRule />
        </Part>
      )}
    </Panel>
  );
}

function Row({ rule, mayDecide }: { rule: HoldRule; mayDecide: boolean }) {
  const conditions = conditionsOf(rule);
  // A removal is no decision, and has no undo. So the form is left ready to make the rule again.
  const takeOut = async () => {
    const words = { verb: "remove the rule", done: "Removed", subject: "It is in the form below." };
    if (!(await attempt(words, remove(`${PATH}/${rule.id}`)))) return;
    const risk = rule.risk_level === "HIGH" ? "" : rule.risk_level;
    typed.value = { ...conditions, risk, reason: rule.reason ?? "" };
  };
  return (
    <li>
      <div>
        <p class="meta">
          <RiskBadge risk={rule.risk_level} />
          <bdi>{rule.reason}</bdi>
        </p>
        <Facts of={Object.fromEntries(Object.entries(conditions).map(([k, v]) => [label(k), v]))} />
      </div>
      {mayDecide && (
        <Button tone="quiet" onClick={takeOut}>
          Remove
        </Button>
      )}
    </li>
  );
}

function NewRule() {
  const themes = useGet<Page<string>>(`${PATH}/themes`, {}, { constant: true }).data?.items ?? [];
  const [tried, setTried] = useState<string>();
  const rule = drafted();
  const { risk, reason, ...conditions } = filled(typed);
  const isBlank = !Object.keys(conditions).length;
  const add = async () => {
    if (await attempt({ verb: "add the rule", done: "Rule added" }, post(PATH, rule))) {
      typed.value = {};
    }
  };
  return (
    <Form class="stack" onSubmit={() => setTried(JSON.stringify(rule))}>
      <div class="form-grid">
        <TextField label="Words" placeholder="salary, invoice" {...bound(typed, "words")} />
        <Select<string>
          label="Theme"
          options={{ "": "Any", ...optionsOf([conditions.themes ?? [], themes].flat(), label) }}
          {...bound(typed, "themes")}
        />
        <TextField label="Tags" {...bound(typed, "tags")} />
        <TextField label="Sources" placeholder="agent, slack:*" {...bound(typed, "sources")} />
        <TextField label="Labels" placeholder="key:value" {...bound(typed, "labels")} />
        <Select<string> label="Hold it as" options={RISKS} {...bound(typed, "risk")} />
        <TextField label="Reason, for its cards" maxLength={500} {...bound(typed, "reason")} />
      </div>
      <div class="actions">
        <Button type="submit" disabled={isBlank}>
          Dry run
        </Button>
        <Button tone="primary" disabled={isBlank} onClick={add}>
          Add the rule
        </Button>
        <span class="meta">Each field that you fill must match, by any one of its values.</span>
      </div>
      {tried === JSON.stringify(rule) && <DryRun rule={rule} />}
    </Form>
  );
}

function DryRun({ rule }: { rule: HoldRequest }) {
  const loaded = useLoad([PATH, rule], () =>
    call<HoldResult>("POST", PATH, { body: rule, query: { dry_run: true } }),
  );
  if (!loaded.data) return <Loading of={loaded} />;
  const { matched, automatic, items } = loaded.data;
  return (
    <Part title="Dry run">
      <p role="status">
        It matches {count(matched, "claim")} so far.
        {automatic > 0 &&
          ` Of those, ${number(automatic)} went into memory unasked, and would stay.`}
        {items.length < matched && ` These are the newest ${number(items.length)}.`}
      </p>
      <ul class="reasons">
        {items.map(({ proposal_id: id, claim_text: text, state, automatic: unasked }) => (
          <li key={id} class="meta">
            {unasked ? <Badge tone="medium">Unasked</Badge> : <StateBadge state={state} />}
            <Cited
              id={["live", "past"].includes(state) ? id.replace("prop", "mem") : id}
              text={text}
            />
          </li>
        ))}
      </ul>
    </Part>
  );
}
