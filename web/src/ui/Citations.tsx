import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Citation } from "../api/types";

export type Named = Pick<Citation, "id" | "text">;

/** Where the thing with an id can be seen. On a page that gives none, nothing is a link. */
export const Links = createContext<(id: string) => string | undefined>(() => undefined);

/** Something in the person's own words, as a link to it. */
export function Cited({ id, text }: Named) {
  const href = useContext(Links)(id);
  return href ? (
    <a href={href} dir="auto">
      {text}
    </a>
  ) : (
    <bdi>{text}</bdi>
  );
}

export const Citations = ({ of }: { of: Named[] }) => (
  <ul class="citations">
    {of.map(({ id, text }) => (
      <li key={id} class="words">
        <Cited id={id} text={text} />
      </li>
    ))}
  </ul>
);
