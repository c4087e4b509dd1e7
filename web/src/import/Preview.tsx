import { useState } from "preact/hooks";
import { call, request } from "../api/http";
import type { Import, ItemFilter } from "../api/types";
import { useSettled } from "../hooks/useSettled";
import { attempt } from "../state/actions";
import { go, link } from "../state/route";
import { Button } from "../ui/Button";
import { Callout } from "../ui/Callout";
import { count, number } from "../ui/format";
import { PageHeader } from "../ui/Page";
import { Filters } from "./Filters";
import { HowRead } from "./HowRead";
import { ItemTable } from "./ItemTable";
import { Failures, Imported } from "./Outcomes";
import { Rail } from "./Rail";
import { useSelection } from "./useSelection";
import { CATEGORIES } from "./wording";

export function Preview({ of }: { of: Import }) {
  const [filter, setFilter] = useState<ItemFilter>({});
  const asked = { ...filter, q: useSettled(filter.q) || undefined };
  const selection = useSelection(of.id);
  const doubtful = of.bands.low ?? 0;
  const privateOnes = of.cautions.private ?? 0;
  const selectPrivate = () => selection.select([], true, { caution: "private" });
  const commit = async () => {
    await selection.saved();
    const options = { body: { import_id: of.id }, query: { wait: 1 } };
    await attempt({ verb: "import", done: "" }, call("POST", "harvest/commit", options));
  };
  const discard = async () => {
    const words = { verb: "discard it", done: "Discarded", subject: of.name };
    go("import");
    await attempt(words, request("DELETE", `harvest/imports/${of.id}`, {}));
  };
  return (
    <>
      <PageHeader title="Review before importing" lead={of.name} />
      <div class="stack">
        {of.committed_count > 0 && <Imported of={of} />}
        {of.error_count > 0 && <Failures of={of} />}
        <HowRead of={of} />
        {privateOnes > 0 && (
          <Callout
            actions={
              <>
                <Button onClick={() => setFilter({ caution: "private" })}>
                  Show private items
                </Button>
                <Button onClick={selectPrivate}>Select private items</Button>
              </>
            }
          >
            {count(privateOnes, "item is", "items are")} private. Those start unselected.
          </Callout>
        )}
        {doubtful > 0 && !of.committed_count && (
          <Callout
            actions={<Button onClick={() => setFilter({ band: "low" })}>Look at them</Button>}
          >
            {count(doubtful, "item has", "items have")} low confidence. Those start unselected.
          </Callout>
        )}
        <div class="tiles">
          {CATEGORIES.map((category) => (
            <button
              key={category}
              type="button"
              class="tile"
              aria-pressed={filter.category === category}
              onClick={() =>
                setFilter({
                  ...filter,
                  category: filter.category === category ? undefined : category,
                })
              }
            >
              <span>{category}</span>
              <strong>{number(of.types[category] ?? 0)}</strong>
            </button>
          ))}
        </div>
        <div class="with-rail">
          <section class="sheet items" aria-label="Items">
            <Filters of={of} filter={filter} onChange={setFilter} />
            <ItemTable key={JSON.stringify(asked)} of={of} filter={asked} selection={selection} />
            <footer class="actions">
              <a class="button quiet" href={link("import")}>
                Back
              </a>
              <a class="button quiet" href={link("review", "queue")}>
                Skip for now
              </a>
              <span class="spring" />
              <Button tone="primary" disabled={!of.selected_count} onClick={commit}>
                Approve & import {number(of.selected_count)}
              </Button>
            </footer>
          </section>
          <Rail of={of} onDiscard={discard} />
        </div>
      </div>
    </>
  );
}
