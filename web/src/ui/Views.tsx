import { link } from "../state/route";
import { number } from "./format";

export interface View {
  path: string;
  title: string;
  count?: number;
}

/** Links to the views of one page. */
export const Views = ({ page, views, at }: { page: string; views: View[]; at: string }) => (
  <nav class="tabs" aria-label="Views">
    {views.map(({ path, title, count }) => (
      <a key={path} href={link(page, path)} aria-current={path === at ? "page" : undefined}>
        {title}
        {Boolean(count) && <span class="count">{number(count ?? 0)}</span>}
      </a>
    ))}
  </nav>
);
