import { useContext } from "preact/hooks";
import type { Source } from "../api/types";
import { Callout } from "./Callout";
import { Links } from "./Citations";
import { Time } from "./Time";

const SHOWN_AT_ONCE = 2;
const ORIGINS = {
  user: "You",
  agent: "An agent",
  import: "Imported",
  tool: "A tool",
  system: "The system",
};

export function Evidence({ sources }: { sources: Source[] }) {
  const quotes = sources.map((source) => <Quote key={source.proposal_id} source={source} />);
  return (
    <div class="evidence">
      {quotes.slice(0, SHOWN_AT_ONCE)}
      {quotes.length > SHOWN_AT_ONCE && (
        <details>
          <summary>{quotes.length - SHOWN_AT_ONCE} more</summary>
          {quotes.slice(SHOWN_AT_ONCE)}
        </details>
      )}
    </div>
  );
}

export const originOf = (source: Source) =>
  source.agent_id ?? source.speaker ?? ORIGINS[source.kind];

export function Marked({ excerpt, span: [start, end] }: Pick<Source, "excerpt" | "span">) {
  // Spans count code points, whereas a string's own indices count UTF-16 units.
  const points = Array.from(excerpt);
  return (
    <blockquote dir="auto">
      {points.slice(0, start).join("")}
      {end > start && <mark>{points.slice(start, end).join("")}</mark>}
      {points.slice(end).join("")}
    </blockquote>
  );
}

function Quote({ source }: { source: Source }) {
  const { quote } = source;
  const whole = useContext(Links)(source.submission_id);
  const place = source.title ? `in “${source.title}”` : source.ref;
  return (
    <>
      <figure class="quote">
        <Marked {...source} />
        <figcaption class="meta">
          <bdi>{originOf(source)}</bdi>
          {source.said_at ? <Time at={source.said_at} /> : <span>undated</span>}
          {place && <bdi title={source.ref ?? undefined}>{place}</bdi>}
          {whole && source.kind !== "system" && <a href={whole}>In context</a>}
        </figcaption>
      </figure>
      {quote?.typed && (
        <figure class="quote">
          <Marked {...quote} />
          <figcaption class="meta">You typed this</figcaption>
        </figure>
      )}
      {quote?.typed === false && (
        <Callout tone="medium">It quotes words that you are not known to have typed.</Callout>
      )}
    </>
  );
}
