import { useState } from "preact/hooks";
import { call } from "../api/http";
import type { Import, ItemFilter } from "../api/types";
import { useSettled } from "../hooks/useSettled";
import { perform } from "../state/actions";
import { link } from "../state/route";
import { Button } from "../ui/Button";
import { Callout } from "../ui/Callout";
import { count, number } from "../ui/format";
import { PageHeader } from "../ui/Page";
import { Earlier, Users } from "./Earlier";
import { Filters } from "./Filters";
import { HowRead } from "./HowRead";
import { ItemTable } from "./ItemTable";
import { discard, Failures, Imported } from "./Outcomes";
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
  const [editing, setEditing] = useState<string>();
  const commit = () => {
    const body = { import_id: of.id, count: of.selected_count };
    return perform("import", call("POST", "harvest/commit", { body, query: { wait: 1 } }));
  };
  return (
    <>
      <PageHeader
        title={of.open_count && !of.committed_count ? "Review before importing" : "Import"}
        lead={<bdi>{of.name}</bdi>}
      />
      <div class="stack">
        <Earlier of={of} />
        <Users of={of} />
        {of.committed_count > 0 && <Imported of={of} />}
        {of.error_count > 0 && <Failures of={of} />}
        <HowRead of={of} />
        {privateOnes > 0 && (
          <Callout
            actions={
              <>
                <Button
                  disabled={Boolean(editing)}
                  onClick={() => setFilter({ caution: "private" })}
                >
                  Show private items
                </Button>
                <Button onClick={selectPrivate}>Select private items</Button>
              </>
            }
          >
            {count(privateOnes, "item is", "items are")} private, and so unselected at first.
          </Callout>
        )}
        {doubtful > 0 && !of.committed_count && (
          <Callout
            actions={
              <Button disabled={Boolean(editing)} onClick={() => setFilter({ band: "low" })}>
                Look at them
              </Button>
            }
          >
            {count(doubtful, "item has", "items have")} low confidence, and so{" "}
            {doubtful > 1 ? "start" : "starts"} unselected.
          </Callout>
        )}
        <div class="tiles">
          {CATEGORIES.map((category) => (
            <button
              key={category}
              type="button"
              class="tile"
              disabled={Boolean(editing)}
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
            <fieldset disabled={Boolean(editing)}>
              <Filters of={of} filter={filter} onChange={setFilter} />
            </fieldset>
            <ItemTable
              key={JSON.stringify(asked)}
              of={of}
              filter={asked}
              selection={selection}
              editing={editing}
              onEdit={setEditing}
            />
            <footer class="actions">
              <a class="button quiet" href={link("import")}>
                Back
              </a>
              <a class="button quiet" href={link("review", "queue")}>
                Skip for now
              </a>
              <span class="spring" />
              {editing && <span class="muted">Save or cancel your edit first.</span>}
              <Button
                tone="primary"
                disabled={!of.selected_count || !selection.settled || Boolean(editing)}
                onClick={commit}
              >
                Approve & import {number(of.selected_count)}
              </Button>
            </footer>
          </section>
          <Rail of={of} onDiscard={() => discard(of)} />
        </div>
      </div>
    </>
  );
}
