import { Check, ChevronRight } from "lucide-preact";
import { useState } from "preact/hooks";
import { patch, post } from "../api/http";
import type { ImportItem } from "../api/types";
import { Conflicts } from "../review/Grounds";
import { attempt } from "../state/actions";
import { Badge, Ends } from "../ui/Badge";
import { Button } from "../ui/Button";
import { Checkbox } from "../ui/Checkbox";
import { ClaimEditor } from "../ui/ClaimEditor";
import { Confidence } from "../ui/Confidence";
import { Evidence } from "../ui/Evidence";
import { Select } from "../ui/fields";
import { CATEGORIES, CAUTIONS, formatName } from "./wording";

interface Props {
  importId: string;
  item: ImportItem;
  selected: boolean;
  onSelect: (selected: boolean) => void;
}

export function ItemRow({ importId, item, selected, onSelect }: Props) {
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
          <button type="button" aria-expanded={expanded} onClick={() => setExpanded(!expanded)}>
            <ChevronRight aria-hidden />
            <span class="words" dir="auto">
              {item.claim_text}
            </span>
          </button>
          <p class="meta">
            {item.speaker && <span dir="auto">Said by {item.speaker}</span>}
            {item.details && <span dir="auto">{item.details}</span>}
            {item.state === "rejected" && <Badge tone="high">Rejected</Badge>}
            {item.state === "open" && item.duplicate_of && <Badge>Already known</Badge>}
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
            <Detail path={`harvest/imports/${importId}`} item={item} />
          </td>
        </tr>
      )}
    </tbody>
  );
}

function Detail({ path, item }: { path: string; item: ImportItem }) {
  const [editing, setEditing] = useState(false);
  const save = async (edit: object) => {
    const words = { verb: "save the item", done: "Saved" };
    if (await attempt(words, patch(`${path}/items/${item.id}`, edit))) setEditing(false);
  };
  const reject = () =>
    attempt(
      { verb: "reject", done: "Rejected", subject: item.claim_text },
      post(`${path}/reject`, { ids: [item.id] }),
    );
  return (
    <div class="stack">
      {editing && (
        <ClaimEditor
          text={item.claim_text}
          confidence={item.confidence}
          submit="Save"
          onSave={(edit) => save({ text: edit.new_text, confidence: edit.new_confidence })}
          onCancel={() => setEditing(false)}
        />
      )}
      <Evidence sources={item.sources} />
      <Conflicts proposal={item} />
      <p class="muted">
        {item.reasoning} From {item.title ? `“${item.title}” in ` : ""}
        {item.origin}.
      </p>
      {item.state === "open" && (
        <div class="actions">
          <Button onClick={() => setEditing(true)}>Edit</Button>
          <Button onClick={reject}>Reject</Button>
          <Select<string>
            bare
            label="Type"
            options={Object.fromEntries(CATEGORIES.map((each) => [each, each]))}
            value={item.category}
            onChange={(category) => save({ category })}
          />
        </div>
      )}
    </div>
  );
}
