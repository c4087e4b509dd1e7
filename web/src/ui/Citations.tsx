import type { Citation } from "../api/types";
import { link } from "../state/route";

export const Citations = ({ of }: { of: Citation[] }) => (
  <ul class="citations">
    {of.map(({ id, text }) => (
      <li key={id} class="words" dir="auto">
        <a href={link("memory", "item", id)}>{text}</a>
      </li>
    ))}
  </ul>
);
