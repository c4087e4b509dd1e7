import { Check, ChevronRight } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { patch } from "../api/http";
import type { DecisionOptions, ImportItem } from "../api/types";
import { Conflicts } from "../card/Grounds";
import { attempt, decide } from "../state/actions";
import { link } from "../state/route";
import { Badge, Ends } from "../ui/Badge";
import { Button } from "../ui/Button";
import { Checkbox } from "../ui/Checkbox";
import { ClaimEditor } from "../ui/ClaimEditor";
import { Confidence } from "../ui/Confidence";
import { Evidence } from "../ui/Evidence";
import { optionsOf, Select } from "../ui/fields";
import { CATEGORIES, CAUTIONS, formatName } from "./wording";

/** The one item whose editor is open. Nothing can be imported past it. */
export interface Editing {
  editing?: string;
  onEdit: (id?: string) => void;
}

interface Props extends Editing {
  importId: string;
  item: ImportItem;
  selected: boolean;
  onSelect: (selected: boolean) => void;
}

export function ItemRow(props: Props) {
  const { item, selected, onSelect } = props;
  const [expanded, setExpanded] = useState(false);
  const notes = item.cautions.filter((each) => each !== "low_confidence");
  return (
    <tbody>
      <tr>
        <td>
          {item.state === "committed" ? (
            <span class="tick" role="img" aria-label="Imported">
              <Check aria-hidden />
            </span>
          ) : (
            <Checkbox
              label={`Select: ${item.claim_text}`}
              checked={selected && item.state === "open"}
              disabled={item.state !== "open"}
              onChange={onSelect}
            />
          )}
        </td>
        <td>
          <button
            type="button"
            disabled={props.editing === item.id}
            aria-expanded={expanded}
            onClick={() => setExpanded(!expanded)}
          >
            <ChevronRight aria-hidden />
            <span class="words" dir="auto">
              {item.claim_text}
            </span>
          </button>
          <p class="meta">
            {item.speaker && (
              <span>
                Said by <bdi>{item.speaker}</bdi>
              </span>
            )}
            {item.details && <span dir="auto">{item.details}</span>}
            {item.state === "rejected" && <Badge tone="high">Rejected</Badge>}
            {item.state === "open" && item.duplicate_of && (
              <Badge>
                {item.duplicate_of.startsWith("mem_") ? "Already known" : "Already waiting"}
              </Badge>
            )}
            {!item.original_text && <Ends at={item.valid_until} />}
            {notes.map((each) => (
              <Badge key={each} tone="medium">
                {CAUTIONS[each]}
              </Badge>
            ))}
          </p>
        </td>
        <td>{item.category}</td>
        <td>{formatName(item.source)}</td>
        <td>
          <Confidence value={item.confidence} />
        </td>
      </tr>
      {expanded && (
        <tr class="detail">
          <td />
          <td colSpan={4}>
            <Detail {...props} />
          </td>
        </tr>
      )}
    </tbody>
  );
}

function Detail({ importId, item, selected, editing, onEdit }: Props) {
  const path = `harvest/imports/${importId}`;
  const [seen, setSeen] = useState(item);
  const isOpen = item.state === "open";
  const isEditing = editing === item.id && isOpen;
  useEffect(() => (isEditing ? onEdit : undefined), [isEditing]);
  const edit = () => {
    setSeen(item);
    onEdit(item.id);
  };
  // The service would select an item that is edited, unless it is told how the tick stands.
  const save = (change: object) =>
    attempt(
      { verb: "save the item", done: "Saved" },
      patch(`${path}/items/${item.id}`, { ...change, selected }),
    );
  const reword = async ({ new_text: text, new_confidence: confidence }: DecisionOptions) => {
    if (await save({ text, confidence, seen_text: seen.claim_text })) onEdit();
  };
  const reject = () => decide("reject", `${path}/reject`, { ids: [item.id] });
  return (
    <div class="stack">
      {isEditing && (
        <ClaimEditor
          text={seen.claim_text}
          confidence={seen.confidence}
          submit={{ save: "Save" }}
          onSave={reword}
          onCancel={() => onEdit()}
        />
      )}
      <Evidence sources={item.sources} />
      <Conflicts proposal={item} isPast={item.history_of !== null} />
      <p class="muted">
        {item.reasoning} From {item.title ? `“${item.title}” in ` : ""}
        {item.origin}.
      </p>
      {item.state === "rejected" && (
        <a href={link("review", "history")}>To take the rejection back, undo it in History.</a>
      )}
      {isOpen && !editing && (
        <div class="actions">
          <Button onClick={edit}>Edit</Button>
          <Button onClick={reject}>Reject</Button>
          <Select<string>
            bare
            label="Type"
            options={optionsOf(CATEGORIES)}
            value={item.category}
            onChange={(category) => save({ category })}
          />
        </div>
      )}
    </div>
  );
}
