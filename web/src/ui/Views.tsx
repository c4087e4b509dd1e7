import { useEffect, useRef } from "preact/hooks";
import { link } from "../state/route";
import { number } from "./format";

export interface View {
  path: string;
  title: string;
  count?: number;
}

/** Links to the views of one page. On a phone they scroll sideways. */
export function Views({ page, views, at }: { page: string; views: View[]; at: string }) {
  const row = useRef<HTMLElement>(null);
  useEffect(() => {
    const current = row.current?.querySelector<HTMLElement>("[aria-current]");
    row.current?.scrollTo({ left: (current?.offsetLeft ?? 0) - row.current.clientWidth / 3 });
  }, [at]);
  return (
    <nav class="tabs" aria-label="Views" ref={row}>
      {views.map(({ path, title, count }) => (
        <a key={path} href={link(page, path)} aria-current={path === at ? "page" : undefined}>
          {title}
          {Boolean(count) && <span class="count">{number(count ?? 0)}</span>}
        </a>
      ))}
    </nav>
  );
}
