import { ChevronLeft, ChevronRight } from "lucide-preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Page } from "../api/http";
import type { Import, ImportItem, ItemFilter } from "../api/types";
import { useGet } from "../hooks/useGet";
import { useOnChange } from "../hooks/useOnChange";
import { Button } from "../ui/Button";
import { Checkbox, shareOf } from "../ui/Checkbox";
import { number } from "../ui/format";
import { Loading } from "../ui/Loading";
import { type Editing, ItemRow } from "./ItemRow";
import type { Selection } from "./useSelection";

/** The server filters and selects, so the browser holds one page however large the import is. */
const PAGE = 50;

type Items = Page<ImportItem> & { total: number };

interface Props extends Editing {
  of: Import;
  filter: ItemFilter;
  selection: Selection;
}

export function ItemTable({ of, filter, selection, editing, onEdit }: Props) {
  const [offset, setOffset] = useState(0);
  const path = `harvest/imports/${of.id}/items`;
  const loaded = useGet<Items>(path, { ...filter, offset, limit: PAGE });
  const { items = [], total = 0 } = loaded.data ?? {};
  useEffect(() => {
    if (offset && offset >= total) setOffset(0);
  }, [offset, total]);
  const table = useRef<HTMLTableElement>(null);
  useOnChange(() => table.current?.scrollIntoView(), offset);
  const isSelected = (item: ImportItem) => selection.isSelected(item, loaded.revision);
  const open = items.filter(({ state }) => state === "open");
  // "Select all" is of every page, so where this one is all alike, the others are asked after.
  const onPage = shareOf(open.filter(isSelected).length, open.length);
  const enabled = total > PAGE && onPage !== "mixed" && filter.selected === undefined;
  const opposite = { ...filter, state: "open", selected: !onPage, limit: 1 };
  const unlike = useGet<Items>(path, opposite, { enabled });
  const differs = enabled && selection.settled && !unlike.outdated && unlike.data?.total;
  if (!loaded.data) return <Loading of={loaded} />;
  if (!total) return <p class="none muted">No item matches.</p>;
  return (
    <>
      <table ref={table}>
        <thead>
          <tr>
            <th scope="col">
              <span class="unseen">Selected</span>
              <Checkbox
                label={`Select all ${number(total)} that match`}
                checked={differs ? "mixed" : onPage}
                disabled={!of.open_count}
                onChange={(selected) => selection.select(open, selected, filter)}
              />
            </th>
            <th scope="col">Content</th>
            <th scope="col">Type</th>
            <th scope="col">Source</th>
            <th scope="col">Confidence</th>
          </tr>
        </thead>
        {items.map((item) => (
          <ItemRow
            key={item.id}
            importId={of.id}
            item={item}
            editing={editing}
            onEdit={onEdit}
            selected={isSelected(item)}
            onSelect={(selected) => selection.select([item], selected)}
          />
        ))}
      </table>
      {total > PAGE && (
        <nav class="pager" aria-label="Pages of items">
          {number(offset + 1)}–{number(Math.min(offset + PAGE, total))} of {number(total)}
          <Button
            tone="quiet"
            icon={ChevronLeft}
            aria-label="Previous page"
            aria-keyshortcuts="b"
            repeats
            disabled={!offset || Boolean(editing)}
            onClick={() => setOffset(offset - PAGE)}
          />
          <Button
            tone="quiet"
            icon={ChevronRight}
            aria-label="Next page"
            aria-keyshortcuts="k"
            repeats
            disabled={offset + PAGE >= total || Boolean(editing)}
            onClick={() => setOffset(offset + PAGE)}
          />
        </nav>
      )}
    </>
  );
}
