import { type ArrayChange, diffArrays } from "diff";
import { Time } from "./Time";

interface Version {
  title: string;
  text: string;
  said_at: string | null;
}

/** The browser knows where words end in every script, also in those that have no spaces. */
const segmenter = new Intl.Segmenter(undefined, { granularity: "word" });
const wordsOf = (text: string) => Array.from(segmenter.segment(text), ({ segment }) => segment);

/** Two claims side by side. Their differing words are marked, but neither is struck out. */
export function Comparison({ old, fresh }: { old: Version; fresh: Version }) {
  const changes = diffArrays(wordsOf(old.text), wordsOf(fresh.text));
  return (
    <div class="comparison">
      <Half version={old} changes={changes.filter((change) => !change.added)} Mark="del" />
      <Half version={fresh} changes={changes.filter((change) => !change.removed)} Mark="ins" />
    </div>
  );
}

function Half(props: { version: Version; changes: ArrayChange<string>[]; Mark: "ins" | "del" }) {
  const { version, changes, Mark } = props;
  return (
    <div>
      <p class="meta">
        <strong>{version.title}</strong>
        {version.said_at && <Time at={version.said_at} />}
      </p>
      <p class="words" dir="auto">
        {runs(changes).map(({ text, differs, at }) =>
          differs ? <Mark key={at}>{text}</Mark> : text,
        )}
      </p>
    </div>
  );
}

/** Joins differing words across the spaces between them, so that a phrase is marked as one. */
function runs(changes: ArrayChange<string>[]) {
  const joined: { text: string; differs: boolean; at: number }[] = [];
  const differsAt = (at: number) => Boolean(changes[at]?.added || changes[at]?.removed);
  changes.forEach(({ value }, at) => {
    const text = value.join("");
    const differs = differsAt(at) || (!text.trim() && differsAt(at - 1) && differsAt(at + 1));
    const last = joined.at(-1);
    if (last?.differs === differs) last.text += text;
    else joined.push({ text, differs, at });
  });
  return joined;
}
