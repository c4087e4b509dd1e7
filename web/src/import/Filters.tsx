import type { Caution, Import, ItemFilter } from "../api/types";
import { optionsOf, SearchField, Select } from "../ui/fields";
import { CATEGORIES, CAUTIONS, formatName } from "./wording";

const BANDS = { "": "Any confidence", high: "High", medium: "Medium", low: "Low" };
const SHOWN = { "": "All items", selected: "Selected", unselected: "Not selected", ...CAUTIONS };

interface Props {
  of: Import;
  filter: ItemFilter;
  onChange: (filter: ItemFilter) => void;
}

export function Filters({ of, filter, onChange }: Props) {
  const set = (name: keyof ItemFilter) => (value?: string) =>
    onChange({ ...filter, [name]: value || undefined });
  const sources = Object.keys(of.sources);
  const ticked = filter.selected === undefined ? "" : filter.selected ? "selected" : "unselected";
  const show = (what: string) =>
    onChange({
      ...filter,
      caution: what in CAUTIONS ? (what as Caution) : undefined,
      selected: what.endsWith("selected") ? what === "selected" : undefined,
    });
  return (
    <header>
      <fieldset class="tabs" aria-label="Category">
        {[undefined, ...CATEGORIES].map((category) => (
          <button
            key={category}
            type="button"
            aria-pressed={filter.category === category}
            onClick={() => set("category")(category)}
          >
            {category ?? "All"}
          </button>
        ))}
      </fieldset>
      <div class="toolbar">
        <SearchField label="Search items" value={filter.q ?? ""} onChange={set("q")} />
        {sources.length > 1 && (
          <Select<string>
            bare
            label="Source"
            options={{ "": "Any source", ...optionsOf(sources, formatName) }}
            value={filter.source ?? ""}
            onChange={set("source")}
          />
        )}
        <Select<string>
          bare
          label="Confidence"
          options={BANDS}
          value={filter.band ?? ""}
          onChange={set("band")}
        />
        <Select<string>
          bare
          label="Show"
          options={SHOWN}
          value={filter.caution ?? ticked}
          onChange={show}
        />
      </div>
    </header>
  );
}
